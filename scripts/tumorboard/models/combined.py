"""Ensembles of different learners, which learn from their members' out-of-fold predictions."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags, check_random_state, get_tags
from sklearn.utils.validation import check_is_fitted

from tumorboard.data.folds import inner_kfold
from tumorboard.models.base import fit_with_groups, seeded, take_rows
from tumorboard.models.mixed import MixedClassifier
from tumorboard.models.voting import choose_members, fuse


class CombinedClassifier(MixedClassifier):
    """What fusion and stacking share."""

    estimators: Sequence[Any]
    inner_folds: int
    random_state: Any

    def _start(self, X: Any, y: Any, groups: Any) -> tuple[Any, np.ndarray, np.ndarray, int]:
        X = self._as_table(X, reset=True)
        labels = self._training_labels(X, y)
        groups = np.arange(len(labels)) if groups is None else np.asarray(groups)
        return X, labels, groups, check_random_state(self.random_state).randint(2**31)

    def _out_of_fold(self, X: Any, y: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
        fold_of = inner_kfold(y, groups, self.inner_folds, np.random.default_rng(seed))
        probabilities = np.empty((len(self.estimators), len(y)))
        for fold in np.unique(fold_of):
            train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
            members = _fitted(self.estimators, take_rows(X, train), y[train], groups[train], seed)
            probabilities[:, test] = _probabilities(members, take_rows(X, test))
        return probabilities

    def member_probabilities(self, X: Any) -> np.ndarray:
        """Each fitted member's probability of the second class: members x rows."""
        check_is_fitted(self)
        return _probabilities(self.estimators_, self._as_table(X, reset=False))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = all(get_tags(e).input_tags.allow_nan for e in self.estimators)
        return tags


class FusionClassifier(CombinedClassifier):
    """Fuses learners' probabilities by a fixed rule (Kittler et al., 1998).

    Parameters
    ----------
    estimators : the learners.
    rule : "majority", "average", "product", "minimum" or "maximum".
    search : "fixed" keeps all learners; "greedy" and "all" choose among them on inner folds.
    inner_folds, random_state : of those folds, which keep `groups` whole.

    Attributes
    ----------
    members_ : the positions of the learners that were kept.
    """

    def __init__(
        self,
        estimators: Sequence[Any],
        rule: str = "average",
        search: str = "fixed",
        inner_folds: int = 5,
        random_state: Any = None,
    ) -> None:
        self.estimators = estimators
        self.rule = rule
        self.search = search
        self.inner_folds = inner_folds
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose the members, and fit them on all rows."""
        X, y, groups, seed = self._start(X, y, groups)
        self.members_ = list(range(len(self.estimators)))
        if self.search != "fixed":
            inner = self._out_of_fold(X, y, groups, seed)
            self.members_ = choose_members(inner, y, self.rule, self.search)
        self.estimators_ = _fitted([self.estimators[m] for m in self.members_], X, y, groups, seed)
        return self

    def _probability(self, X: Any) -> np.ndarray:
        return fuse(self.member_probabilities(X), self.rule)


class StackedClassifier(CombinedClassifier):
    """A meta-learner on the learners' out-of-fold probabilities (Wolpert, 1992).

    Parameters
    ----------
    estimators : the base learners.
    meta : the meta-learner, logistic regression by default; or a list of them, which share the
        base learners' fits. `predict` uses the first.
    inner_folds, random_state : of the inner folds, which keep `groups` whole.
    """

    def __init__(
        self,
        estimators: Sequence[Any],
        meta: Any = None,
        inner_folds: int = 5,
        random_state: Any = None,
    ) -> None:
        self.estimators = estimators
        self.meta = meta
        self.inner_folds = inner_folds
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit the meta-learners on inner folds, and the base learners on all rows."""
        X, y, groups, seed = self._start(X, y, groups)
        meta = LogisticRegression() if self.meta is None else self.meta
        metas = meta if isinstance(meta, list | tuple) else [meta]
        self.metas_ = _fitted(metas, self._out_of_fold(X, y, groups, seed).T, y, groups, seed)
        self.estimators_ = _fitted(self.estimators, X, y, groups, seed)
        return self

    def meta_probabilities(self, X: Any) -> np.ndarray:
        """Each meta-learner's probability of the second class: meta-learners x rows."""
        members = self.member_probabilities(X)
        return _probabilities(self.metas_, members.T)

    def _probability(self, X: Any) -> np.ndarray:
        return self.meta_probabilities(X)[0]


def _fitted(learners: Sequence[Any], X: Any, y: np.ndarray, groups: Any, seed: int) -> list[Any]:
    return [fit_with_groups(seeded(clone(learner), seed), X, y, groups) for learner in learners]


def _probabilities(members: list[Any], X: Any) -> np.ndarray:
    return np.array([member.predict_proba(X)[:, 1] for member in members])
