"""Per-instance results, and the score that derives from them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from emphasis_scorer.rules import Rules
from emphasis_scorer.split import Floats, Ints

METRIC_VERSION = 1


@dataclass(frozen=True)
class SliceScore:
    """Match_m by cutoff, and RANK, over some instances. An undefined value is None."""

    name: str
    instances: int
    rank: float | None
    match: dict[int, float | None]

    def as_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "instances": self.instances,
            "rank": self.rank,
            "match": {str(cutoff): value for cutoff, value in self.match.items()},
        }


@dataclass(frozen=True)
class Score:
    """Match_m by cutoff and RANK, over all instances and by length. An undefined value is None."""

    instances: int
    rank: float | None
    match: dict[int, float | None]
    slices: tuple[SliceScore, ...]
    signature: str

    def as_dict(self) -> dict[str, Any]:
        """The score as the command's `--json` and the site's API give it."""
        return {
            "instances": self.instances,
            "rank": self.rank,
            "match": {str(cutoff): value for cutoff, value in self.match.items()},
            "slices": [part.as_dict() for part in self.slices],
            "signature": self.signature,
        }


@dataclass(frozen=True, eq=False)
class Results:
    """`matches[i, j]` is instance i's Match at the j-th cutoff, or NaN where it is left out."""

    rules: Rules
    lengths: Ints
    matches: Floats
    gold_digest: str

    @property
    def signature(self) -> str:
        """Two scores are comparable when their signatures are equal."""
        cutoffs = ",".join(map(str, self.rules.cutoffs))
        edges = ",".join(map(str, self.rules.length_edges)) or "none"
        return (
            f"cutoffs:{cutoffs}|ties:expected|edges:{edges}"
            f"|gold:{self.gold_digest[:12]}|version:{METRIC_VERSION}"
        )

    def score(self) -> Score:
        membership = np.searchsorted(self.rules.length_edges, self.lengths)
        slices = tuple(
            self._summarize(part.name, self.matches[membership == index])
            for index, part in enumerate(self.rules.slices)
        )
        overall = self._summarize("all", self.matches)
        return Score(overall.instances, overall.rank, overall.match, slices, self.signature)

    def _summarize(self, name: str, matches: Floats) -> SliceScore:
        counts = (~np.isnan(matches)).sum(axis=0)
        means = np.nansum(matches, axis=0) / np.maximum(counts, 1)
        match = {
            cutoff: float(mean) if count else None
            for cutoff, mean, count in zip(self.rules.cutoffs, means, counts, strict=True)
        }
        return SliceScore(name, len(matches), float(means.mean()) if counts.all() else None, match)
