"""A paired comparison of two runs."""

from dataclasses import dataclass
from typing import Any

from emphasis_scorer.resampling import Interval, bootstrap_interval
from emphasis_scorer.results import Results, defined, match_means
from emphasis_scorer.significance import pairwise_p_values, require_comparable
from emphasis_scorer.split import Floats


@dataclass(frozen=True)
class SliceComparison:
    """A's RANK minus B's over some instances. An undefined value is None."""

    name: str
    instances: int
    difference: float | None
    interval: Interval | None
    p_value: float | None

    def as_dict(self) -> dict[str, Any]:
        return {"name": self.name, **_figures(self)}


@dataclass(frozen=True)
class Comparison:
    """A's RANK minus B's, with its paired 95% interval and two-sided p-value, also by length.

    An undefined value is None. The slices' p-values are not adjusted for there being several.
    """

    instances: int
    difference: float | None
    interval: Interval | None
    p_value: float | None
    slices: tuple[SliceComparison, ...]
    signature: str

    def as_dict(self) -> dict[str, Any]:
        slices = [part.as_dict() for part in self.slices]
        return {**_figures(self), "slices": slices, "signature": self.signature}


def compare(a: Results, b: Results) -> Comparison:
    """Test A against B, by a paired bootstrap and a paired permutation test."""
    require_comparable([a, b])

    def summarize(name: str | None, gaps: Floats) -> SliceComparison:
        difference = defined(match_means(gaps).mean())
        p_value = pairwise_p_values([a, b], name)[0][1]
        interval = bootstrap_interval(gaps)
        return SliceComparison(name or "all", len(gaps), difference, interval, p_value)

    gaps = a.matches - b.matches
    slices = tuple(summarize(part.name, gaps[part.holds(a.lengths)]) for part in a.rules.slices)
    whole = summarize(None, gaps)
    return Comparison(
        whole.instances, whole.difference, whole.interval, whole.p_value, slices, a.signature
    )


def _figures(comparison: Comparison | SliceComparison) -> dict[str, Any]:
    return {
        "instances": comparison.instances,
        "difference": comparison.difference,
        "interval": comparison.interval and list(comparison.interval),
        "p_value": comparison.p_value,
    }
