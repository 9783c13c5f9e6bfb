"""Tie-aware Match_m for every instance of a split at once."""

import numpy as np
from numpy.typing import ArrayLike

from emphasis_scorer.buckets import make_buckets, pad, tied_instances
from emphasis_scorer.errors import InputError
from emphasis_scorer.results import Results, match_means
from emphasis_scorer.rules import Rules
from emphasis_scorer.split import Floats, Split


class Scorer:
    """A gold split, prepared once to score any number of predictions."""

    def __init__(self, gold: Split, rules: Rules) -> None:
        if gold.gold is None:
            raise InputError("This is an input file: it has ids and words, but no gold values.")
        self._split = gold
        self._gold = gold.gold
        self._rules = rules
        self._cutoffs = np.array(rules.cutoffs)
        self._left_out = gold.lengths[:, None] <= self._cutoffs
        self._buckets = make_buckets(gold.lengths, self._cutoffs)
        padded = pad(gold.gold)
        self._in_gold = [np.greater_equal(*bucket.cut(padded)) for bucket in self._buckets]

    def evaluate(self, predictions: ArrayLike) -> Results:
        """Score one finite number per token, given in the gold's order."""
        matches = self._matches(self._checked(predictions))
        return Results(self._rules, self._split.lengths, matches, self._split.digest)

    def tie_warning(self, predictions: ArrayLike) -> str | None:
        """The lowest and highest score that a tie-break could give, if there are ties at a cutoff.

        This reveals something of the gold, so show it only where the gold is public.
        """
        values = self._checked(predictions)
        if not len(tied_instances(values, self._split.lengths, self._cutoffs)):
            return None
        # Gold sets are nested, so breaking ties by gold is worst or best at all cutoffs at once.
        places = (np.lexsort((sign * self._gold, values)).argsort() for sign in (-1, 1))
        low, high = (match_means(self._matches(each.astype(np.float64))) for each in places)
        names = [f"Match_{cutoff}" for cutoff in self._rules.cutoffs]
        if not np.isnan(low).any():
            names, low, high = ["RANK"], low.mean(keepdims=True), high.mean(keepdims=True)
        spans = ", and ".join(
            f"{name} from {lowest:.6f} to {highest:.6f}"
            for name, lowest, highest in zip(names, low, high, strict=True)
            if not np.isnan(lowest)
        )
        return f"Breaking the ties one way or another would give {spans}."

    def _checked(self, predictions: ArrayLike) -> Floats:
        values = np.asarray(predictions, dtype=np.float64)
        if values.shape != self._gold.shape:
            raise InputError(
                f"Give one prediction per token: {len(self._gold)} in a flat list, "
                f"not an array of shape {values.shape}."
            )
        if not np.isfinite(values).all():
            raise InputError("Every prediction must be a finite number.")
        return values

    def _matches(self, values: Floats) -> Floats:
        padded = pad(values)
        cutoffs = self._cutoffs[:, None]
        matches = np.empty(self._left_out.shape)
        for bucket, in_gold in zip(self._buckets, self._in_gold, strict=True):
            rows, threshold = bucket.cut(padded)
            above, tied = rows > threshold, rows == threshold
            tie_credit = (cutoffs - above.sum(-1)) / tied.sum(-1)
            overlap = (above & in_gold).sum(-1) + tie_credit * (tied & in_gold).sum(-1)
            matches[bucket.instances] = (overlap / cutoffs).T
        matches[self._left_out] = np.nan
        return matches
