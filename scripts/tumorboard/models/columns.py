"""Lets estimators take data frames with categories and missing values."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import validate_data

from tumorboard.models.base import FLOATS


def model_input(columns: pd.DataFrame) -> Any:
    """A feature table's values: as an array, which is faster, unless it has categories."""
    has_categories = any(isinstance(kind, pd.CategoricalDtype) for kind in columns.dtypes)
    return columns if has_categories else np.ascontiguousarray(columns.to_numpy())


def as_codes(estimator: Any, X: Any, *, reset: bool) -> np.ndarray:
    """X as floats, with categories as their numbers, and NaN for the missing or never seen.

    With `reset`, this sets the estimator's `levels_`: the categories of each column that has any.
    """
    is_frame = isinstance(X, pd.DataFrame)
    if reset:
        kinds = enumerate(X.dtypes) if is_frame else ()
        estimator.levels_ = {
            position: X.iloc[:, position].astype("category").cat.categories.tolist()
            for position, kind in kinds
            if not pd.api.types.is_numeric_dtype(kind)
        }
    if estimator.levels_:
        X = X.copy(deep=False) if is_frame else pd.DataFrame(X)
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        for position, levels in estimator.levels_.items():
            codes = _codes(X.iloc[:, position], levels)
            X.isetitem(position, np.where(codes < 0, np.nan, codes))
        return X.to_numpy(dtype=float, na_value=np.nan)
    return validate_data(estimator, X, reset=reset, dtype=FLOATS, ensure_all_finite="allow-nan")


def _codes(column: pd.Series, levels: list[Any]) -> np.ndarray:
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.tolist() == levels:
        return column.array.codes
    return pd.Index(levels).get_indexer(column.astype(object))


def level_counts(estimator: Any) -> np.ndarray:
    """The number of categories in each column, and 0 for a numeric one."""
    counts = np.zeros(estimator.n_features_in_, dtype=np.int64)
    for position, levels in estimator.levels_.items():
        counts[position] = len(levels)
    return counts
