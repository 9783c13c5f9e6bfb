"""A stored score, read once. A new score on a board of a thousand then costs one decoding."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast

from emphasis_site.submissions.counting import merit

ALL = "all"  # stands for every instance, wherever a slice is named
Part = dict[str, Any]  # the figures over one slice: `rank`, `match`, `interval` and `instances`


@dataclass(frozen=True, eq=False)
class StoredScore:
    text: str
    parts: dict[str, Part]
    merits: dict[str, tuple[float, ...]]  # by slice: of RANK, and then of each Match_m


def score_text(field: str) -> Cast:
    """Selects a score as the text that `read_score` takes."""
    return Cast(field, TextField())


@lru_cache(maxsize=4096)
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
