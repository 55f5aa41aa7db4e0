"""Bagging (Breiman, 1996) over any learner."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Tags, check_random_state, get_tags
from sklearn.utils.validation import check_is_fitted

from tumorboard.models.base import (
    Members,
    SharingClassifier,
    fit_takes,
    fit_with_groups,
    seeded,
    take_rows,
)
from tumorboard.models.mixed import MixedClassifier
from tumorboard.models.samplers import sampler_named


class BaggedClassifier(MixedClassifier):
    """Members fitted on bootstraps. The first k of a larger bag are the bag of k.

    Parameters
    ----------
    estimator : the learner; a decision tree by default.
    n_members : how many bootstraps.
    voting : "soft" averages the members' probabilities; "hard" gives their share of votes.
    random_state : seeds the bootstraps and the members.
    sampler : in place of the bootstrap, "under" (UnderBagging), "over" (OverBagging) or
        "roughly_balanced".
    n_jobs : the threads that fit the members; -1 for one per core. It changes no result.

    Attributes
    ----------
    counts_ : members x training rows, how often each member drew each row.
    """

    def __init__(
        self,
        estimator: Any = None,
        n_members: int = 9,
        voting: str = "soft",
        random_state: Any = None,
        sampler: str = "bootstrap",
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_members = n_members
        self.voting = voting
        self.random_state = random_state
        self.sampler = sampler
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit the members. `groups` are the patients, for a learner that makes inner splits."""
        if self.voting not in ("soft", "hard"):
            raise ValueError(f"voting must be 'soft' or 'hard', not {self.voting!r}.")
        X = self._as_table(X, reset=True)
        y = self._training_labels(X, y)
        seeds = check_random_state(self.random_state).randint(2**31, size=self.n_members).tolist()
        self.counts_ = np.array(
            [sampler_named(self.sampler)(y, np.random.default_rng(seed)) for seed in seeds]
        )
        learner = self._learner()
        if isinstance(learner, SharingClassifier):
            self.estimators_ = [
                clone(learner).fit_members(X, y, self.counts_, seeds, groups, self.n_jobs)
            ]
        else:
            self.estimators_ = Members(self.counts_, seeds, self.n_jobs).map(
                lambda counts, seed: fit_on_counts(
                    seeded(clone(learner), seed), X, y, counts, groups
                )
            )
        return self

    def member_probabilities(self, X: Any) -> np.ndarray:
        """Each member's probability of the second class: members x rows."""
        check_is_fitted(self)
        X = self._as_table(X, reset=False)
        if isinstance(self.estimators_[0], SharingClassifier):
            return self.estimators_[0].member_probabilities(X)
        return np.array([member.predict_proba(X)[:, 1] for member in self.estimators_])

    def combine(self, member_probabilities: np.ndarray) -> np.ndarray:
        """The probability of a bag of these members."""
        votes = member_probabilities > 0.5 if self.voting == "hard" else member_probabilities
        return votes.mean(axis=0)

    def _probability(self, X: Any) -> np.ndarray:
        return self.combine(self.member_probabilities(X))

    def _learner(self) -> Any:
        return DecisionTreeClassifier() if self.estimator is None else self.estimator

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = get_tags(self._learner()).input_tags.allow_nan
        return tags


def fit_on_counts(learner: Any, X: Any, y: np.ndarray, counts: np.ndarray, groups: Any) -> Any:
    """Fit on a resample: as weights if the learner takes them, which is faster, or as copies."""
    if fit_takes(type(learner), "sample_weight"):
        rows = np.flatnonzero(counts)
        extras = {"sample_weight": counts[rows].astype(float)}
    else:
        rows, extras = np.repeat(np.arange(len(y)), counts), {}
    patients = rows if groups is None else np.asarray(groups)[rows]
    return fit_with_groups(learner, take_rows(X, rows), y[rows], patients, **extras)
