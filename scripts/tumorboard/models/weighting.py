"""Lets each patient count the same, however many samples they have."""

from typing import Any

import numpy as np

from tumorboard.models.base import SharingClassifier, fit_takes, fit_with_groups, take_rows


def patient_weights(y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Equal weights for the patients of a class. Each class keeps its share of the samples.

    Otherwise the probabilities would lean to the class whose patients have fewer samples each.
    """
    lesion = 2 * np.unique(groups, return_inverse=True)[1] + y
    weights = 1 / np.bincount(lesion)[lesion]
    return weights * (np.bincount(y) / np.bincount(y, weights))[y]


def fit_by_patient(estimator: Any, X: Any, y: np.ndarray, groups: Any, weighted: bool) -> Any:
    """Fit, with the patients weighted equally if asked."""
    weights = patient_weights(y, groups) if weighted and groups is not None else np.ones(1)
    if np.ptp(weights) < 1e-9:
        return fit_with_groups(estimator, X, y, groups)
    if isinstance(estimator, SharingClassifier):
        seed = getattr(estimator, "random_state", None)
        return estimator.fit_members(X, y, weights[None], [seed], groups)
    if fit_takes(type(estimator), "sample_weight"):
        return fit_with_groups(estimator, X, y, groups, sample_weight=weights)
    # Evenly spaced draws, patient by patient, give each their share of the rows.
    order = np.lexsort((y, np.unique(groups, return_inverse=True)[1]))
    rows = order[np.searchsorted(weights[order].cumsum(), np.arange(len(y)) + 0.5)]
    return fit_with_groups(estimator, take_rows(X, rows), y[rows], np.asarray(groups)[rows])
