"""The model for a user who does not want to choose."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.kernel_approximation import RBFSampler

from tumorboard.models.composite import CompositeClassifier
from tumorboard.models.evidence import likeliest_ridges, ridge
from tumorboard.models.normal_scores import NormalScores
from tumorboard.models.prepare import Preparer
from tumorboard.models.training import Training
from tumorboard.models.weighting import fit_learner

# Divided by the number of columns, so that the prior spread of the margin does not depend on it.
_INVERSE_PENALTIES = (1, 10, 100)
# A softmax has a slope for each class, and fewer rows for each, so it overfits sooner.
_INVERSE_PENALTIES_OF_SOFTMAX = (1, 3, 10)
_WIDE = 200
# From here on, the kernel's features would be too few to stand even for the columns themselves.
_MANY_COLUMNS = 100
# From here on, rows are too alike for their likelihood to say how much they know.
_ROWS_A_PATIENT = 1.5
_FEWEST_PATIENTS_FOR_BOOSTING = 1000
# With more rows, boosting finds what the kernel and the forest would, in a fraction of their time.
_LARGE = 10_000
# The Gaussian kernel's gamma, times the number of columns, and the features that stand for it.
_KERNEL_GAMMA, _WAVES = 0.25, 200
# Two standardised rows are about the root of twice the number of columns apart.
_VARIANCE_OF_WAVES = 1 - np.exp(-2 * _KERNEL_GAMMA)


class RecommendedClassifier(CompositeClassifier):
    """Ridge logistic regressions, averaged with trees. The patients of a class count equally.

    One regression is on the columns and, on a narrow table, another is on random Fourier features.
    Skewed columns become normal scores first, so that a user need not take logarithms.
    The trees are extremely randomised ones and, with enough patients, gradient boosting too.
    Many wide rows for each patient are images' embeddings, and get the linear model alone.
    """

    # A model of format 1 has none of these.
    normal_scores_: NormalScores | None = None
    waves_: RBFSampler | None = None
    boosting_: HistGradientBoostingClassifier | None = None
    share_of_trees_ = 1 / 2

    def __init__(self, random_state: Any = None) -> None:
        self.random_state = random_state

    def learners(self) -> Sequence[Any]:
        """None of its own makes a demand on the rows."""
        return []

    def _fit(self, training: Training) -> None:
        self.preparer_ = Preparer("standard")
        values = self.preparer_.fit_transform(training.X)
        rows, columns = values.shape
        patients = rows if training.groups is None else len(np.unique(training.groups))
        is_wide, is_repeated = columns >= _WIDE, rows >= _ROWS_A_PATIENT * patients
        self.normal_scores_ = self.waves_ = self.trees_ = self.boosting_ = None
        if not (is_wide and is_repeated):
            self.normal_scores_ = NormalScores().fit(values)
            values = self.normal_scores_.replace_in(values)
        training = replace(training, X=values)
        self.basis_ = _row_basis(values) if is_wide and columns > rows else None
        self.ridges_ = self._ridges(training, self._projected(values), columns, is_repeated)
        if is_wide and is_repeated:
            return
        if rows <= _LARGE:
            if columns < _MANY_COLUMNS:
                self._fit_kernel_model(training, is_repeated)
            forest = ExtraTreesClassifier(100, min_samples_leaf=3, random_state=self.random_state)
            self.trees_ = fit_learner(forest, training, weight_patients=True)
        if rows > _LARGE or patients >= _FEWEST_PATIENTS_FOR_BOOSTING:
            boosting = _boosting(rows, columns, self.random_state)
            self.boosting_ = fit_learner(boosting, training, weight_patients=True)
        self.share_of_trees_ = self._share_of_trees(columns)

    def _fit_kernel_model(self, training: Training, is_repeated: bool) -> None:
        gamma = _KERNEL_GAMMA / training.X.shape[1]
        self.waves_ = RBFSampler(gamma=gamma, n_components=_WAVES, random_state=self.random_state)
        waves = self.waves_.fit_transform(training.X)
        self.wave_means_ = waves.mean(axis=0)
        waves -= self.wave_means_
        self.smooth_ = self._ridges(training, waves, _VARIANCE_OF_WAVES, is_repeated)

    def _ridges(
        self, training: Training, values: np.ndarray, total_variance: float, is_repeated: bool
    ) -> list[Any]:
        training = replace(training, X=values)
        if not is_repeated:
            return likeliest_ridges(training, total_variance)
        inverses = _INVERSE_PENALTIES if len(self.classes_) == 2 else _INVERSE_PENALTIES_OF_SOFTMAX
        return [ridge(training, inverse / total_variance) for inverse in inverses]

    def _projected(self, values: np.ndarray) -> np.ndarray:
        return values if self.basis_ is None else values @ self.basis_

    def _probabilities(self, X: Any) -> np.ndarray:
        values = self.preparer_.transform(self._as_table(X, reset=False))
        if self.normal_scores_ is not None:
            values = self.normal_scores_.replace_in(values)
        found = _mean_of(self.ridges_, self._projected(values))
        if self.waves_ is not None:
            waves = self.waves_.transform(values) - self.wave_means_
            found = (found + _mean_of(self.smooth_, waves)) / 2
        if trees := [own for own in (self.trees_, self.boosting_) if own is not None]:
            share = self.share_of_trees_
            found = (1 - share) * found + share * _mean_of(trees, values)
        return found

    def _share_of_trees(self, columns: int) -> float:
        if columns >= _MANY_COLUMNS:
            # A forest alone sees little of a signal that is spread over many columns.
            return 1 / 3 if self.boosting_ is None else 1 / 2
        # On a large table, boosting needs little steadying.
        return 3 / 4 if self.trees_ is None else 1 / 2


def _boosting(rows: int, columns: int, seed: Any) -> HistGradientBoostingClassifier:
    return HistGradientBoostingClassifier(
        learning_rate=0.1 if rows > _LARGE else 0.07,
        max_leaf_nodes=int(np.clip(rows // 200, 6, 31)),
        max_features=min(3 / columns**0.5, 0.7),
        max_bins=32 if columns >= _WIDE else 255,
        l2_regularization=1,
        # It would split the rows without regard to patients.
        early_stopping=False,
        random_state=seed,
    )


def _mean_of(models: list[Any], values: np.ndarray) -> np.ndarray:
    return np.mean([model.predict_proba(values) for model in models], axis=0)


def _row_basis(values: np.ndarray) -> np.ndarray:
    """Axes of the rows' span, where a ridge solution lies: the same fit, in fewer columns."""
    strengths, mixtures = np.linalg.eigh((values @ values.T).astype(float))
    kept = strengths >= strengths[-1] * 1e-6
    return values.T @ (mixtures[:, kept] / np.sqrt(np.maximum(strengths[kept], 1e-12))).astype(
        values.dtype
    )
