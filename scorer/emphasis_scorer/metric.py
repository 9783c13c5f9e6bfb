"""Tie-aware Match_m for every instance of a split at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emphasis_scorer.errors import InputError
from emphasis_scorer.results import Results
from emphasis_scorer.rules import Rules
from emphasis_scorer.split import Floats, Ints, Split


@dataclass(frozen=True)
class _Bucket:
    """Instances of similar length as one padded matrix, so that memory stays linear."""

    instances: Ints
    tokens: Ints  # (instances, width); padding points one past the split's last token
    columns: Ints  # where each cutoff's value stands in a row sorted upwards
    in_gold: NDArray[np.bool_]  # (cutoffs, instances, width)


class Scorer:
    """A gold split, prepared once to score any number of predictions."""

    def __init__(self, gold: Split, rules: Rules) -> None:
        if gold.gold is None:
            raise InputError("This is an input file: it has ids and words, but no gold values.")
        self._gold = gold
        self._rules = rules
        self._cutoffs = np.array(rules.cutoffs)
        self._left_out = gold.lengths[:, None] <= self._cutoffs
        self._buckets = _make_buckets(gold.gold, gold.lengths, self._cutoffs)

    def evaluate(self, predictions: ArrayLike) -> Results:
        """Score one finite number per token, given in the gold's order."""
        values = np.asarray(predictions, dtype=np.float64)
        if values.shape != (len(self._gold.ids),):
            raise InputError(
                f"Give one prediction per token: {len(self._gold.ids)} in a flat list, "
                f"not an array of shape {values.shape}."
            )
        if not np.isfinite(values).all():
            raise InputError("Every prediction must be a finite number.")
        padded = np.append(values, -np.inf)
        cutoffs = self._cutoffs[:, None]
        matches = np.empty(self._left_out.shape)
        for bucket in self._buckets:
            rows = padded[bucket.tokens]
            threshold = _thresholds(rows, bucket.columns)
            above, tied = rows > threshold, rows == threshold
            tie_credit = (cutoffs - above.sum(-1)) / tied.sum(-1)
            overlap = (above & bucket.in_gold).sum(-1)
            overlap = overlap + tie_credit * (tied & bucket.in_gold).sum(-1)
            matches[bucket.instances] = (overlap / cutoffs).T
        matches[self._left_out] = np.nan
        return Results(self._rules, self._gold.lengths, matches, self._gold.digest)


def _make_buckets(gold: Floats, lengths: Ints, cutoffs: Ints) -> list[_Bucket]:
    padded = np.append(gold, -np.inf)
    starts = np.cumsum(lengths) - lengths
    size_class = np.ceil(np.log2(lengths))
    buckets = []
    for size in np.unique(size_class):
        instances = np.flatnonzero(size_class == size)
        positions = np.arange(lengths[instances].max())
        tokens = np.where(
            positions < lengths[instances, None], starts[instances, None] + positions, len(gold)
        )
        columns = np.maximum(len(positions) - cutoffs, 0)
        rows = padded[tokens]
        buckets.append(_Bucket(instances, tokens, columns, rows >= _thresholds(rows, columns)))
    return buckets


def _thresholds(rows: Floats, columns: Ints) -> Floats:
    """Each row's m-th highest value, shaped (cutoffs, rows, 1)."""
    return np.sort(rows, axis=1)[:, columns].T[:, :, None]
