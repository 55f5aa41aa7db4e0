"""EUSBoost (Galar, Fernández, Barrenechea and Herrera, 2013)."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tumorboard.errors import InputError
from tumorboard.models.boosting import BoostedClassifier
from tumorboard.models.chc import search
from tumorboard.models.columns import level_counts
from tumorboard.models.eus_bits import Fitness, unpacked
from tumorboard.models.prepare import Preparer
from tumorboard.models.samplers import minority_of, under

MOST_ROWS = 50_000


class EUSBoostClassifier(BoostedClassifier):
    """Boosting in which an evolutionary search picks the majority rows of each round.

    The search looks for a subset that is about as large as the minority, classifies the training
    rows well by 1-NN, and differs from those of the earlier rounds.

    Parameters
    ----------
    estimator, rounds, random_state : as in BoostedClassifier.
    population, evaluations : of each round's CHC search.

    Attributes
    ----------
    minority_class_ : the class that is kept whole.
    sample_indices_ : the training rows of each round.
    history_ : for each round, arrays over its generations: `evaluations`, the `best` and `worst`
        fitness, and the incest `threshold`.
    """

    def __init__(
        self,
        estimator: Any = None,
        rounds: int = 10,
        population: int = 50,
        evaluations: int = 10_000,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.rounds = rounds
        self.population = population
        self.evaluations = evaluations
        self.random_state = random_state

    def _sampler(
        self, X: Any, y: np.ndarray, groups: Any, rng: np.random.Generator
    ) -> Callable[[], np.ndarray]:
        if len(y) > MOST_ROWS:
            raise InputError(
                f"EUSBoost takes at most {MOST_ROWS:,} training rows, and there are {len(y):,}. "
                "Use 'rusboost'."
            )
        if self.population < 2:
            raise ValueError("population must be at least 2.")
        is_minority = minority_of(y)
        self.minority_class_ = self.classes_[y[is_minority][0]]
        self.history_: list[Any] = []
        fitness = Fitness(_coordinates(X), is_minority, groups)
        winners = np.zeros((self.rounds, -(-fitness.genes // 64)), dtype=np.uint64)

        def draw() -> np.ndarray:
            done = len(self.history_)
            evaluate = partial(fitness, winners=winners[:done], rounds=self.rounds)
            winners[done], logbook = search(
                evaluate, fitness.genes, self.population, self.evaluations, rng
            )
            self.history_.append({name: np.array(logbook.select(name)) for name in logbook.header})
            counts = is_minority.astype(int)
            counts[~is_minority] = unpacked(winners[done], fitness.genes)
            return counts if winners[done].any() else under(y, rng)

        return draw


def _coordinates(X: Any) -> np.ndarray:
    """Numbers from 0 to 1, and categories such that two different ones are 1 apart."""
    preparer = Preparer("range")
    values = preparer.fit_transform(X)
    return values * np.where(level_counts(preparer)[preparer.source_columns()] > 2, 0.5**0.5, 1)
