"""Chooses a model's settings on inner folds of whole patients."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.utils import Tags, check_random_state, get_tags

from tumorboard.data.folds import inner_kfold
from tumorboard.models.base import take_rows
from tumorboard.models.mixed import MixedClassifier
from tumorboard.models.weighting import fit_by_patient, patient_weights


class TunedClassifier(MixedClassifier):
    """Tries each combination of settings, and keeps the one with the least Brier score.

    Parameters
    ----------
    estimator : the classifier.
    grid : the values to try, by setting. The first combination wins a tie.
    weight_patients : let each patient count the same, in fitting and in scoring.
    inner_folds, random_state : of the inner folds, which keep `groups` whole.

    Attributes
    ----------
    best_params_, estimator_ : the chosen settings, and the model with them on all rows.
    """

    def __init__(
        self,
        estimator: Any,
        grid: dict[str, list[Any]],
        weight_patients: bool = False,
        inner_folds: int = 5,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.grid = grid
        self.weight_patients = weight_patients
        self.inner_folds = inner_folds
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose, then fit on all rows."""
        X = self._as_table(X, reset=True)
        y = self._training_labels(X, y)
        groups = np.arange(len(y)) if groups is None else np.asarray(groups)

        def fitted(model: Any, rows: np.ndarray) -> Any:
            return fit_by_patient(
                model, take_rows(X, rows), y[rows], groups[rows], self.weight_patients
            )

        candidates = list(ParameterGrid(self.grid))
        errors = np.zeros((len(candidates), len(y)))
        if len(candidates) > 1:
            rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
            fold_of = inner_kfold(y, groups, self.inner_folds, rng)
            for fold in np.unique(fold_of):
                train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
                model = clone(self.estimator)
                for number, settings in enumerate(candidates):
                    # One model throughout, so that one with `warm_start` follows its path.
                    probability = fitted(model.set_params(**settings), train).predict_proba(
                        take_rows(X, test)
                    )
                    errors[number, test] = np.square(probability[:, 1] - y[test])
        weights = patient_weights(y, groups) if self.weight_patients else np.ones(len(y))
        self.best_params_ = candidates[(errors @ weights).argmin()]
        self.estimator_ = fitted(
            clone(self.estimator).set_params(**self.best_params_), np.arange(len(y))
        )
        return self

    def _probability(self, X: Any) -> np.ndarray:
        return self.estimator_.predict_proba(self._as_table(X, reset=False))[:, 1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = get_tags(self.estimator).input_tags.allow_nan
        return tags
