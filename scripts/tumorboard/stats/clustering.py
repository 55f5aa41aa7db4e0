"""The Scott-Knott test (Scott and Knott, 1974)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri


def scott_knott(
    scores: ArrayLike,
    alpha: float = 0.05,
    design: str = "oneway",
    test_train_ratio: float | None = None,
) -> np.ndarray:
    """Cluster models whose mean scores cannot be told apart. Returns numbers from 1, the highest.

    Parameters
    ----------
    scores : folds x models, higher being better.
    alpha : the level of each split's test.
    design : "oneway" treats the folds as independent replicates, "block" pairs the models by fold,
        and "corrected" also allows for training sets that overlap, so that more repeats do not
        manufacture significance.
    test_train_ratio : test rows per training row, which "corrected" needs. 1/(k-1) for k folds.

    >>> scott_knott([[0.90, 0.70, 0.91], [0.92, 0.71, 0.90], [0.91, 0.69, 0.92]]).tolist()
    [1, 2, 1]
    """
    scores = np.asarray(scores, dtype=float)
    if scores.ndim != 2 or len(scores) < 2 or not scores.size or not np.isfinite(scores).all():
        raise ValueError("scores must be a finite folds x models array with at least two folds.")
    if not 0 < alpha < 1:
        raise ValueError("alpha must lie between 0 and 1.")
    if design not in ("oneway", "block", "corrected"):
        raise ValueError(f"design must be 'oneway', 'block' or 'corrected', not {design!r}.")
    overlap = 0.0
    if design == "corrected":
        if test_train_ratio is None or not test_train_ratio >= 0:
            raise ValueError("The corrected design needs a test_train_ratio of 0 or more.")
        overlap = test_train_ratio

    folds, models = scores.shape
    means = scores.mean(axis=0)
    residuals = scores - means
    freedom = models * (folds - 1)
    if design != "oneway":
        residuals -= residuals.mean(axis=1, keepdims=True)
        freedom -= folds - 1
    error_squares = np.square(residuals).sum() * (1 / folds + overlap)

    order = np.argsort(-means, kind="stable")
    starts_cluster = np.zeros(models, dtype=int)
    pending = [(0, models)]
    while pending:
        start, stop = pending.pop()
        if cut := _significant_cut(means[order[start:stop]], error_squares, freedom, alpha):
            starts_cluster[start + cut] = 1
            pending += [(start, start + cut), (start + cut, stop)]
    return (1 + starts_cluster.cumsum())[np.argsort(order)]


def _significant_cut(means: np.ndarray, error_squares: float, freedom: int, alpha: float) -> int:
    """How many of the sorted means go above the best cut, or 0 if it is not significant."""
    count = len(means)
    # Equal means may differ by rounding, and the statistic has no scale of its own.
    if means[0] - means[-1] <= 1e-12 * np.abs(means).max():
        return 0
    deviations = means - means.mean()
    above = np.arange(1, count)
    between = np.square(deviations.cumsum()[:-1]) * (1 / above + 1 / (count - above))
    variance = (np.square(deviations).sum() + error_squares) / (count + freedom)
    statistic = np.pi / (2 * (np.pi - 2)) * between.max() / variance
    return int(above[between.argmax()]) if statistic > chdtri(count / (np.pi - 2), alpha) else 0
