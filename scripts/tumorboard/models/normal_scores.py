"""Draws in the long tails of columns such as counts and concentrations.

scikit-learn's QuantileTransformer would put a tied extreme, such as all zeros, five deviations out.
"""

from typing import Self

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata
from sklearn.base import BaseEstimator

_MOST_SKEWNESS, _KNOTS = 1, 64


class NormalScores(BaseEstimator):
    """Replaces each skewed column of a standardised table by the normal quantiles of its ranks.

    Attributes
    ----------
    columns_ : their positions.
    knots_, scores_ : for each, some of its training values in order, and what they become.
    """

    def fit(self, values: np.ndarray) -> Self:
        """Every column has a mean of 0, and a variance of 1 or 0."""
        skewness = np.einsum("ij,ij,ij->j", values, values, values) / len(values)
        skewed = np.flatnonzero(np.abs(skewness) > _MOST_SKEWNESS)
        places = np.linspace(0, len(values) - 1, min(len(values), _KNOTS)).round().astype(int)
        knots = np.sort(values.T[skewed], axis=1)[:, places]
        # A column of two values, such as a rare category, has no tail.
        has_tail = np.count_nonzero(np.diff(knots), axis=1) > 1
        self.columns_, self.knots_ = skewed[has_tail], knots[has_tail]
        scores = ndtri((rankdata(self.knots_, axis=1) - 0.5) / len(places))
        scores -= scores.mean(axis=1, keepdims=True)
        self.scores_ = (scores / scores.std(axis=1, keepdims=True)).astype(values.dtype)
        return self

    def replace_in(self, values: np.ndarray) -> np.ndarray:
        """In place. A value beyond the training rows' range counts as its end."""
        for column, knots, scores in zip(self.columns_, self.knots_, self.scores_, strict=True):
            values[:, column] = np.interp(values[:, column], knots, scores)
        return values
