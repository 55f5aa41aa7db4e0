"""What a table's columns look like: its Table 1, its gaps, and any that give the label away."""

from typing import Any

import numpy as np
import pandas as pd

MOST_DESCRIBED = 60
_GIVEAWAY = 0.99
_MOST_LEVELS = 8


def profile(features: pd.DataFrame, label: np.ndarray) -> dict[str, Any]:
    """Facts for the report."""
    gaps = features.isna().sum()
    return {
        "columns": features.shape[1],
        "missing": gaps[gaps > 0].sort_values(ascending=False).to_dict(),
        "identical_rows": int(pd.util.hash_pandas_object(features, index=False).duplicated().sum()),
        "giveaways": [name for name, c in features.items() if _separation(c, label) >= _GIVEAWAY],
        "table_one": [
            row
            for name in features.columns[:MOST_DESCRIBED]
            for row in describe(features[name], label)
        ],
    }


def describe(column: pd.Series, label: np.ndarray) -> list[dict[str, Any]]:
    """Each class's median and quartiles, or its count of each of the commoner categories."""
    sides = [column[label == side] for side in (0, 1)]
    if pd.api.types.is_numeric_dtype(column):
        quartiles = [_quartiles(side.to_numpy(dtype=float)) for side in sides]
        return [{"column": column.name, "quartiles": quartiles}]
    levels = sorted(column.value_counts().index[:_MOST_LEVELS])
    return [
        {
            "column": column.name,
            "level": level,
            "counts": [int((side == level).sum()) for side in sides],
        }
        for level in levels
    ]


def _quartiles(values: np.ndarray) -> list[float]:
    known = values[~np.isnan(values)]
    return np.quantile(known, [0.5, 0.25, 0.75]).tolist() if len(known) else [np.nan] * 3


def _separation(column: pd.Series, label: np.ndarray) -> float:
    """How well a column alone tells the classes apart, as an AUC. Being empty can tell, too."""
    if column.dtype == "category":
        codes = column.cat.codes.to_numpy() + 1
        scores = [(np.bincount(codes, label) / np.maximum(np.bincount(codes), 1))[codes]]
    else:
        values = column.to_numpy()
        gaps = np.isnan(values)
        scores = (
            [np.where(gaps, end, values) for end in (-np.inf, np.inf)] if gaps.any() else [values]
        )
    return max(0.5 + abs(_auc(score, label) - 0.5) for score in scores)


def _auc(score: np.ndarray, label: np.ndarray) -> float:
    negatives, positives = (np.sort(score.compress(label == side)) for side in (0, 1))
    below = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(below.mean() / (2 * len(negatives)))
