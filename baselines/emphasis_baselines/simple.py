"""References that need no model: seeded noise, and TF-IDF."""

import math
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from emphasis_scorer import Split


def random_values(target: Split, seed: int) -> NDArray[np.float64]:
    return np.random.default_rng(seed).random(len(target.words))


def tfidf_values(train: Split, target: Split) -> NDArray[np.float64]:
    """A word's count in its instance times its inverse document frequency in train."""
    documents = Counter(
        word for span in train.spans for word in {word.lower() for word in train.words[span]}
    )
    values: list[float] = []
    for span in target.spans:
        words = [word.lower() for word in target.words[span]]
        counts = Counter(words)
        values += [counts[w] * math.log((1 + len(train)) / (1 + documents[w])) for w in words]
    return np.array(values) / (max(values) or 1)
