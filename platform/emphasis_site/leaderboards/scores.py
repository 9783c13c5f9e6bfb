"""Stored scores, each read once, so that a new score on a board of a thousand costs one."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast

from emphasis_site.submissions.counting import merit
from emphasis_site.submissions.models import Evaluation
from emphasis_site.tasks.models import SplitVersion

ALL = "all"  # stands for every instance, wherever a slice is named
Part = dict[str, Any]  # the figures over one slice: `rank`, `match`, `interval` and `instances`
_MOST_KNOWN = 4096


@dataclass(frozen=True, eq=False)
class StoredScore:
    text: str
    parts: dict[str, Part]
    merits: dict[str, tuple[float, ...]]  # by slice: of RANK, and then of each Match_m


_known: dict[tuple[str, str], StoredScore] = {}


def as_text(field: str) -> Cast:
    """Selects a field without having Django decode it."""
    return Cast(field, TextField())


def scores_by_id(version: SplitVersion, runs: Mapping[int, str]) -> dict[int, StoredScore]:
    """The scores of these evaluations, each given with the id of its submission.

    They are known by the names of gold and submission, which a restored backup cannot reuse.
    """
    file = version.file
    found = {pk: score for pk, run in runs.items() if (score := _known.get((file, run)))}
    missing = Evaluation.objects.filter(pk__in=runs.keys() - found.keys())
    if len(_known) > _MOST_KNOWN:
        _known.clear()
    for pk, text in missing.values_list("pk", as_text("score")):
        found[pk] = _known[file, runs[pk]] = read_score(text)
    return found


def read_score(text: str) -> StoredScore:
    parts = parts_of(json.loads(text))
    merits = {
        name: tuple(map(merit, [part["rank"], *matches_of(part)])) for name, part in parts.items()
    }
    return StoredScore(text, parts, merits)


def parts_of(score: Part) -> dict[str, Part]:
    return {ALL: score} | {part["name"]: part for part in score["slices"]}


def matches_of(part: Part) -> list[float | None]:
    """In the order of the cutoffs, which a database need not keep in a JSON object."""
    return [part["match"][cutoff] for cutoff in sorted(part["match"], key=int)]
