"""What a reader must know before setting a baseline's score beside a team's."""

import re

from emphasis_site.submissions.models import BaselineRun

_SELECTION = re.compile(r"--select-on=([\w-]+)\.txt")
_STAND_IN = re.compile("stands in for|in place of")


def caveats_of(run: BaselineRun) -> tuple[str, ...]:
    """From the command that ran, and from the notes that it left in its record."""
    caveats = [f"selected on {split}" for split in _SELECTION.findall(run.command)]
    if any(map(_STAND_IN.search, run.record.get("notes", []))):
        caveats.append("stand-in model")
    return tuple(caveats)
