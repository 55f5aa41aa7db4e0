"""A model with the steps that come before it."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone

from tumorboard.models.mixed import MixedClassifier
from tumorboard.models.prepare import Preparer
from tumorboard.models.weighting import fit_by_patient


class PreparedClassifier(MixedClassifier):
    """Selects columns, prepares them, and fits an estimator, all on the same rows.

    Unlike a Pipeline, it hands `groups` on to an estimator that makes inner splits.

    Parameters
    ----------
    estimator : the classifier.
    scale : as in Preparer, or None for an estimator that takes the table as it is.
    selector : a Selector, or None to keep every column.
    weight_patients : let each of the `groups` count the same in the estimator's fit.
    """

    def __init__(
        self,
        estimator: Any,
        scale: str | None = "standard",
        selector: Any = None,
        weight_patients: bool = False,
    ) -> None:
        self.estimator = estimator
        self.scale = scale
        self.selector = selector
        self.weight_patients = weight_patients

    def fit(self, X: Any, y: Any, groups: Any = None, prepare_on: Any = None) -> Self:
        """Fit. Other rows and labels in `prepare_on` are a leak that a study has asked for."""
        X = self._as_table(X, reset=True)
        y = self._training_labels(X, y)
        steps = [self.selector and clone(self.selector), self.scale and Preparer(self.scale)]
        self.steps_ = [step for step in steps if step]
        seen, labels = prepare_on or (X, y)
        for step in self.steps_:
            seen = step.fit_transform(seen, labels)
        prepared = self.prepared(X) if prepare_on else seen
        self.estimator_ = fit_by_patient(
            clone(self.estimator), prepared, y, groups, self.weight_patients
        )
        return self

    def prepared(self, X: Any) -> Any:
        """X as the estimator sees it."""
        X = self._as_table(X, reset=False)
        for step in self.steps_:
            X = step.transform(X)
        return X

    def _probability(self, X: Any) -> np.ndarray:
        return self.estimator_.predict_proba(self.prepared(X))[:, 1]
