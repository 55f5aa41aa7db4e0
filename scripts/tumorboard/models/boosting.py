"""AdaBoost.M2 (Freund and Schapire, 1996), with a sampler choosing each round's rows."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags, check_random_state, get_tags

from tumorboard.models.bagging import fit_on_counts
from tumorboard.models.base import fit_takes, seeded
from tumorboard.models.c45 import C45Classifier
from tumorboard.models.mixed import MixedClassifier
from tumorboard.models.samplers import sampler_named

_LEAST_LOSS = 1e-10


class BoostedClassifier(MixedClassifier):
    """AdaBoost with the sampler "everything", and RUSBoost (Seiffert et al., 2010) with "under".

    The probability is the members' vote, each weighted by its confidence and its strength.

    Parameters
    ----------
    estimator : the learner; C4.5 by default. One that takes no weights gets a weighted resample.
    rounds : how many members. All rounds run.
    sampler : a name from `tumorboard.models.samplers`.
    random_state : seeds the samples and the members.

    Attributes
    ----------
    estimators_, estimator_weights_ : the members, and the strength of each.
    sample_indices_ : the training rows that each member was given.
    """

    def __init__(
        self,
        estimator: Any = None,
        rounds: int = 10,
        sampler: str = "everything",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.rounds = rounds
        self.sampler = sampler
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit the members in turn. `groups` are the patients."""
        if self.rounds < 1:
            raise ValueError("rounds must be at least 1.")
        X = self._as_table(X, reset=True)
        y = self._training_labels(X, y)
        # check_random_state(None) is NumPy's global generator, which is not ours to advance.
        seed = (
            None
            if self.random_state is None
            else check_random_state(self.random_state).randint(2**31)
        )
        rng = np.random.default_rng(seed)
        draw = self._sampler(X, y, groups, rng)
        weights = np.full(len(y), 1 / len(y))
        self.estimators_, self.sample_indices_, strengths = [], [], []
        for _ in range(self.rounds):
            counts = draw()
            member = self._fit_member(X, y, counts, weights, groups, rng)
            positive = member.predict_proba(X)[:, 1]
            right = np.where(y == 1, positive, 1 - positive)
            loss = max(weights @ (1 - right), _LEAST_LOSS)
            # A member no better than chance, or one that splits nothing, gets no say.
            strengths.append(np.log((1 - loss) / loss) if loss < 0.5 and np.ptp(positive) else 0)
            weights = np.maximum(weights * np.exp(-strengths[-1] * right), 1e-100)
            weights /= weights.sum()
            self.estimators_.append(member)
            self.sample_indices_.append(np.flatnonzero(counts))
        self.estimator_weights_ = np.array(strengths if any(strengths) else [1.0] * self.rounds)
        return self

    def _sampler(
        self, X: Any, y: np.ndarray, groups: Any, rng: np.random.Generator
    ) -> Callable[[], np.ndarray]:
        return partial(sampler_named(self.sampler), y, rng)

    def _fit_member(
        self,
        X: Any,
        y: np.ndarray,
        counts: np.ndarray,
        weights: np.ndarray,
        groups: Any,
        rng: np.random.Generator,
    ) -> Any:
        member = seeded(self._learner(), int(rng.integers(2**31)))
        shares = counts * weights / (counts @ weights)
        if fit_takes(type(member), "sample_weight"):
            return fit_on_counts(member, X, y, shares * counts.sum(), groups)
        drawn = rng.multinomial(counts.sum(), shares)
        return fit_on_counts(member, X, y, drawn if 0 < drawn @ y < drawn.sum() else counts, groups)

    def _learner(self) -> Any:
        learner = C45Classifier() if self.estimator is None else clone(self.estimator)
        # A pure leaf must not claim certainty, or its rows' weights would never matter again.
        return learner.set_params(laplace=True) if isinstance(learner, C45Classifier) else learner

    def member_probabilities(self, X: Any) -> np.ndarray:
        """Each member's probability of the second class: members x rows."""
        X = self._as_table(X, reset=False)
        return np.array([member.predict_proba(X)[:, 1] for member in self.estimators_])

    def _probability(self, X: Any) -> np.ndarray:
        return self.combine(self.member_probabilities(X))

    def combine(self, positive: np.ndarray) -> np.ndarray:
        """The ensemble's probability, from its members'."""
        votes = np.where(positive > 0.5, positive, positive - 1) * (positive != 0.5)
        return (1 + np.average(votes, axis=0, weights=self.estimator_weights_)) / 2

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.estimator is not None:
            tags.input_tags.allow_nan = get_tags(self.estimator).input_tags.allow_nan
        return tags
