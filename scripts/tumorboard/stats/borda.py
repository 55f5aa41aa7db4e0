"""The Borda count."""

import numpy as np
from numpy.typing import ArrayLike


def borda(scores: ArrayLike) -> np.ndarray:
    """Each model's points, from voters x models scores in which higher is better.

    A voter gives k points to the best of k models, down to 1. Tied models share their points, and
    an undefined score comes last.

    >>> borda([[0.9, 0.8, 0.7], [0.5, 0.6, 0.6]]).tolist()
    [4.0, 4.5, 3.5]
    """
    values = np.asarray(scores, dtype=float).round(12)
    values = np.where(np.isnan(values), -np.inf, values)
    own, other = values[:, :, None], values[:, None, :]
    return ((own > other).sum(axis=2) + ((own == other).sum(axis=2) + 1) / 2).sum(axis=0)
