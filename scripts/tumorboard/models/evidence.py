"""Chooses a ridge penalty by the marginal likelihood (MacKay, 1992), which needs no inner folds."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from tumorboard.models.training import Training
from tumorboard.models.weighting import fit_learner, scoring_weights

# The prior variance of the log odds, in steps of about three.
_VARIANCES = np.logspace(-1.5, 3.5, 11)
_FIRST_TRIED = 4


def ridge(training: Training, C: float) -> LogisticRegression:
    """A ridge logistic regression in which the patients of a class count equally."""
    return fit_learner(LogisticRegression(C=C, max_iter=1000), training, weight_patients=True)


def likeliest_ridges(training: Training, total_variance: float) -> list[LogisticRegression]:
    """The one with the most evidence, and its two neighbours. The rows must be independent.

    The columns are centred, and their variances sum to `total_variance`.
    """
    X, weights = training.X, scoring_weights(training, weight_patients=True)
    squares = np.linalg.eigvalsh(X.T @ X if len(X) > X.shape[1] else X @ X.T).clip(0)
    fitted: dict[int, tuple[float, LogisticRegression]] = {}

    def evidence(step: int) -> float:
        if step not in fitted:
            model = ridge(training, _VARIANCES[step] / total_variance)
            fitted[step] = _log_evidence(model, training, weights, squares), model
        return fitted[step][0]

    best = _FIRST_TRIED
    while True:
        near = range(max(best - 1, 0), min(best + 2, len(_VARIANCES)))
        if evidence(better := max(near, key=evidence)) <= evidence(best):
            return [fitted[step][1] for step in near]
        best = better


def _log_evidence(
    model: LogisticRegression, training: Training, weights: np.ndarray, squares: np.ndarray
) -> float:
    """Laplace's approximation, with the mean of the rows' curvatures standing for each."""
    probability = model.predict_proba(training.X).astype(float)
    own = probability[np.arange(len(probability)), training.y].clip(1e-12)
    curvatures = weights @ (probability * (1 - probability)) / len(own)
    complexity = np.log1p(model.C * np.outer(curvatures[: len(model.coef_)], squares)).sum()
    return float(weights @ np.log(own) - (np.square(model.coef_).sum() / model.C + complexity) / 2)
