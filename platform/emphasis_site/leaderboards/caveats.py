"""What a reader must know before setting a baseline's score beside a team's."""

import re

from emphasis_site.submissions.models import BaselineRun

_SELECTION = re.compile(r"--select-on=([\w-]+)\.txt")
_NOTED = {
    "stand-in model": re.compile("stands in for|in place of"),
    "parts left out": re.compile("^Run without "),
}


def caveats_of(run: BaselineRun) -> tuple[str, ...]:
    """From the command that ran, and from the notes that it left in its record."""
    notes = run.record.get("notes", [])
    return (
        *(f"selected on {split}" for split in _SELECTION.findall(run.command)),
        *(caveat for caveat, sign in _NOTED.items() if any(map(sign.search, notes))),
    )
