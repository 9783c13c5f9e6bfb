"""Sign-flip permutation tests between runs on the same gold.

Runs on one gold leave out the same instances, so a difference in RANK is a sum of one term per
instance. Where two runs are equally good, each term is as likely to have the other sign.
"""

from collections.abc import Callable, Sequence

import numpy as np

from emphasis_scorer.errors import InputError
from emphasis_scorer.resampling import ALPHA, RESAMPLES, draw
from emphasis_scorer.results import Results
from emphasis_scorer.split import Floats

_ROUNDING = 1e-9  # sums that differ by less are equal


def tied_with_leader(results: Sequence[Results], slice_name: str | None = None) -> list[bool]:
    """For each run, whether its RANK cannot be told from the best one's at the 5% level.

    The leader itself is True. Where RANK is undefined there is no leader, and all are False.
    Runs are dropped from the worst upwards, while the gap to the leader is larger than the range
    of the remaining runs would be by chance. That allows for the number of runs and for the
    leader being picked from the data.
    """
    shares = _shares(results, slice_name)
    if shares is None:
        return [False] * len(results)
    ranks = shares.sum(axis=1)
    order = np.argsort(-ranks, kind="stable")
    terms = np.ascontiguousarray((shares[order] - shares[order[0]]).T)

    def ranges(signs: Floats) -> Floats:
        flipped = signs @ terms
        return np.maximum.accumulate(flipped, axis=1) - np.minimum.accumulate(flipped, axis=1)

    tied = np.empty(len(results), dtype=bool)
    tied[order] = _step_down(ranks[order[0]] - ranks[order], ranges, len(terms)) > ALPHA
    return [bool(each) for each in tied]


def pairwise_p_values(
    results: Sequence[Results], slice_name: str | None = None
) -> list[list[float | None]]:
    """Two-sided p-values for every pair of runs, adjusted for all pairs by step-down max-T.

    The matrix is symmetric with 1 on its diagonal, or all None where RANK is undefined.
    """
    shares = _shares(results, slice_name)
    if shares is None:
        return [[None] * len(results) for _ in results]
    first, second = np.triu_indices(len(shares), 1)
    spreads = np.concatenate(
        [np.linalg.norm(shares[index + 1 :] - run, axis=1) for index, run in enumerate(shares)]
    )
    scale = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > _ROUNDING)
    ranks = shares.sum(axis=1)
    observed = np.abs(ranks[first] - ranks[second]) * scale
    order = np.argsort(observed)
    first, second, scale = first[order], second[order], scale[order]

    def largest(signs: Floats) -> Floats:
        flipped = signs @ shares.T
        gaps = flipped.take(first, axis=1) - flipped.take(second, axis=1)
        return np.maximum.accumulate(np.abs(gaps) * scale, axis=1)

    matrix = np.ones((len(shares), len(shares)))
    adjusted = _step_down(observed[order], largest, shares.shape[1])
    matrix[first, second] = matrix[second, first] = adjusted
    return [list(row) for row in matrix.tolist()]


def require_comparable(results: Sequence[Results]) -> None:
    signatures = list(dict.fromkeys(each.signature for each in results))
    if len(signatures) > 1:
        raise InputError(
            "These runs were scored against different gold or by different rules, so they cannot "
            f"be compared: {signatures[0]} and {signatures[1]}."
        )


def _shares(results: Sequence[Results], slice_name: str | None) -> Floats | None:
    """Each instance's share of each run's RANK, shaped (runs, instances), if RANK is defined."""
    if not results:
        return None
    require_comparable(results)
    matches = np.stack([each.matches for each in results])
    if slice_name is not None:
        slices = {part.name: part for part in results[0].rules.slices}
        if slice_name not in slices:
            raise InputError(f"There is no slice {slice_name!r}; the slices are {list(slices)}.")
        matches = matches[:, slices[slice_name].holds(results[0].lengths)]
    counts = (~np.isnan(matches[0])).sum(axis=0)
    if not counts.all():
        return None
    shares: Floats = np.where(np.isnan(matches), 0, matches) @ (1 / (counts * len(counts)))
    return shares


def _step_down(observed: Floats, by_chance: Callable[[Floats], Floats], instances: int) -> Floats:
    """Adjusted p-values for statistics in rising order.

    Given rows of signs, `by_chance` returns the largest statistic among the first 1, 2, 3, ...
    """
    reached = np.zeros(len(observed))
    for signs in draw("signs", instances):
        reached += (by_chance(signs.astype(np.float64)) >= observed - _ROUNDING).sum(axis=0)
    return np.maximum.accumulate((reached[::-1] + 1) / (RESAMPLES + 1))[::-1]
