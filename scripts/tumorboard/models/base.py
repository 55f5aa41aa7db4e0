"""What the estimators have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data
from threadpoolctl import threadpool_limits

FLOATS = (np.float64, np.float32)

# Ensembles ask this of every member.
fit_takes: Callable[[Any, str], bool] = cache(has_fit_parameter)


@dataclass
class Members:
    """The resamples of one table: how often each drew each row, and a seed for each."""

    counts: np.ndarray
    seeds: list[Any]
    n_jobs: int | None = None

    def map(self, fit: Callable[[np.ndarray, Any], Any]) -> list[Any]:
        """`fit` of each member's counts and seed, on `n_jobs` threads."""
        if self.n_jobs in (None, 1):
            return list(map(fit, self.counts, self.seeds))
        with threadpool_limits(1):
            return Parallel(self.n_jobs, prefer="threads")(
                map(delayed(fit), self.counts, self.seeds)
            )


class BinaryClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier that is defined by its probability of the second class."""

    @abstractmethod
    def _probability(self, X: Any) -> np.ndarray: ...

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities of the two classes."""
        check_is_fitted(self)
        positive = np.asarray(self._probability(X), dtype=float)
        return np.column_stack([1 - positive, positive])

    def predict(self, X: Any) -> np.ndarray:
        """The likelier class, and the first on a tie."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def _encode_labels(self, y: Any) -> np.ndarray:
        """Set `classes_` and return the labels as 0 and 1."""
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        if type_of_target(y, input_name="y", raise_unknown=True) != "binary":
            raise ValueError("Only binary classification is supported.")
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("The training rows have only one class.")
        return labels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class SharingClassifier(BinaryClassifier):
    """A learner that fits many resamples of one table at less than the cost of each alone."""

    @abstractmethod
    def _fit_members(self, X: np.ndarray, y: np.ndarray, members: Members, groups: Any) -> None: ...

    @abstractmethod
    def _member_probabilities(self, X: np.ndarray) -> np.ndarray: ...

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit on all rows. `groups` are the patients, for any inner split."""
        return self.fit_members(X, y, None, [getattr(self, "random_state", None)], groups)

    def fit_members(
        self,
        X: Any,
        y: Any,
        counts: np.ndarray | None,
        seeds: list[Any],
        groups: Any = None,
        n_jobs: int | None = None,
    ) -> Self:
        """Fit a member for each row of `counts`, which says how often it drew each row of X."""
        X, y = validate_data(self, X, y, dtype=FLOATS, order="C")
        counts = np.ones((1, len(X)), dtype=int) if counts is None else counts
        self._fit_members(X, self._encode_labels(y), Members(counts, seeds, n_jobs), groups)
        return self

    def member_probabilities(self, X: Any) -> np.ndarray:
        """Each member's probability of the second class: members x rows."""
        return self._member_probabilities(validate_data(self, X, dtype=FLOATS, reset=False))

    def _probability(self, X: Any) -> np.ndarray:
        return self.member_probabilities(X)[0]


def seeded(estimator: Any, seed: int) -> Any:
    """The estimator, with its own and any inner `random_state` set."""
    names = [name for name in estimator.get_params() if name.split("__")[-1] == "random_state"]
    return estimator.set_params(**dict.fromkeys(names, seed))


def fit_with_groups(estimator: Any, X: Any, y: np.ndarray, groups: Any, **extras: Any) -> Any:
    """Fit, and pass the patients on if the estimator has a use for them."""
    if groups is not None and fit_takes(type(estimator), "groups"):
        extras["groups"] = groups
    return estimator.fit(X, y, **extras)


def checked_weights(sample_weight: Any, rows: int) -> np.ndarray:
    """Sample weights as a new array of floats, and ones for None."""
    weights = np.ones(rows) if sample_weight is None else np.array(sample_weight, dtype=float)
    if weights.shape != (rows,) or not np.isfinite(weights).all() or (weights < 0).any():
        raise ValueError("sample_weight must hold one finite, non-negative number for each row.")
    if not weights.any():
        raise ValueError("sample_weight is zero for all rows.")
    return weights


def take_rows(X: Any, rows: np.ndarray) -> Any:
    """Rows of an array or a data frame, by position."""
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]
