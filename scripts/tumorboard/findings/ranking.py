"""Ranks models: Scott-Knott clusters first, and the Borda count within each."""

from typing import Any

import numpy as np
import pandas as pd

from tumorboard.evaluation.metrics import METRICS, direction
from tumorboard.stats import borda, scott_knott


def rank(
    folds: pd.DataFrame, by: list[str], settings: dict[str, Any], test_train_ratio: float
) -> pd.DataFrame:
    """One row per contender, best first: mean metrics, cluster, Borda points and rank.

    `by` are the columns that tell contenders apart. `lowest` and `highest` are the ranking
    metric's range over the folds.
    """
    metric = settings["metric"]
    grouped = folds.groupby(by, sort=False)
    table = grouped[METRICS].mean()
    by_fold = np.column_stack([scores.to_numpy() for _, scores in grouped[metric]])
    table["lowest"], table["highest"] = grouped[metric].min(), grouped[metric].max()
    table["cluster"] = _clusters(by_fold * direction(metric), settings, test_train_ratio)
    votes = np.array([table[voter] * direction(voter) for voter in settings["voters"]])
    points = np.zeros(len(table))
    for cluster in table["cluster"].unique():
        members = (table["cluster"] == cluster).to_numpy()
        points[members] = borda(votes[:, members])
    table = table.assign(borda=points, merit=(table[metric] * direction(metric)).round(12))
    order = ["cluster", "borda", "merit", *by]
    table = table.reset_index().sort_values(
        order, ascending=[True, False, False] + [True] * len(by)
    )
    return table.drop(columns="merit").assign(rank=range(1, len(table) + 1)).reset_index(drop=True)


def _clusters(scores: np.ndarray, settings: dict[str, Any], test_train_ratio: float) -> np.ndarray:
    """One split allows no test. A model with an undefined score goes after all the others."""
    is_defined = ~np.isnan(scores).any(axis=0)
    clusters = is_defined.astype(int)
    if len(scores) > 1 and is_defined.any():
        clusters[is_defined] = scott_knott(
            scores[:, is_defined], settings["alpha"], settings["design"], test_train_ratio
        )
    return np.where(is_defined, clusters, clusters.max() + 1)
