"""Feature selection that keeps whole columns, categories and missing values included."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from tumorboard.models.prepare import Preparer

# Above this many columns, a round of elimination drops a fifth of them in place of one.
_ONE_BY_ONE = 50


class Selector(TransformerMixin, BaseEstimator):
    """Keeps the best columns.

    Parameters
    ----------
    method : "rfe" drops the column with the least standardised logistic-regression weight, again
        and again (Guyon et al., 2002). "anova" ranks each column on its own.
    features : how many to keep. All are kept if there are fewer.

    Attributes
    ----------
    order_ : the columns' positions, the best first.
    """

    def __init__(self, method: str = "rfe", features: int = 4) -> None:
        self.method = method
        self.features = features

    def fit(self, X: Any, y: Any) -> Self:
        """Rank the columns."""
        if self.method not in ("rfe", "anova"):
            raise ValueError(f"method must be 'rfe' or 'anova', not {self.method!r}.")
        preparer = Preparer("standard")
        values = preparer.fit_transform(X)
        validate_data(self, X, y, skip_check_array=True)
        labels = np.unique(column_or_1d(y), return_inverse=True)[1]
        check_consistent_length(values, labels)
        sources = preparer.source_columns()
        if self.method == "rfe":
            self.order_ = self._eliminate(values, labels, sources)
        else:
            # With two classes, F rises with the correlation of a column and the label.
            strength = np.zeros(self.n_features_in_)
            np.maximum.at(strength, sources, np.abs((labels - labels.mean()) @ values))
            self.order_ = np.argsort(-strength, kind="stable")
        return self

    def _eliminate(self, values: np.ndarray, y: np.ndarray, sources: np.ndarray) -> np.ndarray:
        order, left = np.arange(self.n_features_in_), self.n_features_in_
        while left > 1:
            used = np.isin(sources, order[:left])
            weights = LogisticRegression(max_iter=1000).fit(values[:, used], y).coef_
            strength = np.bincount(sources[used], np.square(weights).sum(axis=0), len(order))
            order[:left] = order[np.argsort(-strength[order[:left]], kind="stable")]
            fewer = max(_ONE_BY_ONE, left * 4 // 5) if left > _ONE_BY_ONE else left - 1
            left = max(fewer, self.features) if left > self.features else fewer
        return order

    def transform(self, X: Any) -> Any:
        """The kept columns, in their own order."""
        check_is_fitted(self)
        is_frame, kept = hasattr(X, "iloc"), np.sort(self.order_[: self.features])
        X = validate_data(
            self, X, reset=False, skip_check_array=is_frame, ensure_all_finite="allow-nan"
        )
        return X.iloc[:, kept] if is_frame else X[:, kept]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
