"""Tests of the difference between two models that were scored on the same folds."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import fdtrc, stdtr, stdtrit


def corrected_t(
    differences: ArrayLike, test_train_ratio: float, level: float = 0.95
) -> tuple[float, float, float]:
    """Nadeau and Bengio's (2003) resampled t test: the interval of the mean, and the p-value.

    >>> np.round(corrected_t([0.02, 0.04, 0.01, 0.03, 0.05], 0.25), 4).tolist()
    [0.0006, 0.0594, 0.0474]
    """
    values = np.asarray(differences, dtype=float)
    if len(values) < 2:
        return np.nan, np.nan, np.nan
    mean, freedom = values.mean(), len(values) - 1
    error = np.sqrt((1 / len(values) + test_train_ratio) * values.var(ddof=1))
    margin = error * stdtrit(freedom, (1 + level) / 2)
    return mean - margin, mean + margin, float(2 * stdtr(freedom, -_ratio(abs(mean), error)))


def combined_f(differences: ArrayLike) -> float:
    """The p-value of Alpaydin's (1999) combined 5x2cv F test, from 5 repeats x 2 folds."""
    values = np.asarray(differences, dtype=float).reshape(5, 2)
    within = np.square(values - values.mean(axis=1, keepdims=True)).sum()
    return float(fdtrc(10, 5, _ratio(np.square(values).sum(), 2 * within)))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's (1979) correction for a family of tests. Undefined ones stay so, and do not count.

    >>> holm([0.01, 0.04, 0.03]).tolist()
    [0.03, 0.06, 0.06]
    """
    corrected = np.array(p_values, dtype=float)
    order = np.argsort(corrected)[: np.count_nonzero(~np.isnan(corrected))]
    raised = corrected[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.minimum(np.maximum.accumulate(raised), 1)
    return corrected


def _ratio(signal: float, noise: float) -> float:
    """Identical scores are no evidence of a difference."""
    return 0.0 if signal < 1e-15 else signal / max(noise, 1e-300)
