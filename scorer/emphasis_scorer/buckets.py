"""Instances of similar length as padded matrices, so that time and memory stay linear."""

from dataclasses import dataclass

import numpy as np

from emphasis_scorer.split import Floats, Ints


@dataclass(frozen=True, eq=False)
class Bucket:
    instances: Ints
    tokens: Ints  # (instances, width); padding points one past the split's last token
    columns: Ints  # where each cutoff's value stands in a row sorted upwards

    def cut(self, padded: Floats) -> tuple[Floats, Floats]:
        """The instances' values, and the m-th highest of each, shaped (cutoffs, instances, 1)."""
        rows = padded[self.tokens]
        return rows, np.sort(rows, axis=1)[:, self.columns].T[:, :, None]


def pad(values: Floats) -> Floats:
    return np.append(values, -np.inf)


def make_buckets(lengths: Ints, cutoffs: Ints) -> list[Bucket]:
    """Within a bucket, no instance is twice as long as another."""
    starts = np.cumsum(lengths) - lengths
    size_class = np.ceil(np.log2(lengths))
    buckets = []
    for size in sorted(set(size_class.tolist())):
        instances = np.flatnonzero(size_class == size)
        positions = np.arange(lengths[instances].max())
        tokens = np.where(
            positions < lengths[instances, None], starts[instances, None] + positions, lengths.sum()
        )
        buckets.append(Bucket(instances, tokens, np.maximum(len(positions) - cutoffs, 0)))
    return buckets


def tied_instances(values: Floats, lengths: Ints, cutoffs: Ints) -> Ints:
    """The instances in which equal values stand on both sides of a cutoff that counts."""
    padded = pad(values)
    tied = np.zeros(len(lengths), dtype=bool)
    for bucket in make_buckets(lengths, cutoffs):
        rows, threshold = bucket.cut(padded)
        crowded = (rows >= threshold).sum(-1) > cutoffs[:, None]
        tied[bucket.instances] = (crowded & (lengths[bucket.instances] > cutoffs[:, None])).any(0)
    return np.flatnonzero(tied)
