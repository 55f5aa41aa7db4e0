"""Metrics for two classes. One that is undefined is NaN, never 0."""

import numpy as np
import pandas as pd

KEYS = ["dataset", "features", "evaluation", "optimistic", "model"]
METRICS = [
    "accuracy",
    "balanced_accuracy",
    "precision",
    "sensitivity",
    "specificity",
    "f1",
    "gmean",
    "mcc",
    "auc",
    "average_precision",
    "brier",
    "rmse",
]


def direction(metric: str) -> int:
    """1 where higher is better, and -1 where lower is."""
    return -1 if metric in ("brier", "rmse") else 1


def metrics(
    label: np.ndarray,
    probability: np.ndarray,
    predicted: np.ndarray,
    weights: np.ndarray | None = None,
) -> dict[str, np.ndarray]:
    """Every metric, for each row of `weights` (weightings x samples) or for equal weights."""
    weights = np.ones(len(label)) if weights is None else weights
    positive, called = label == 1, predicted == 1
    outcomes = [positive & called, ~positive & called, positive & ~called, ~positive & ~called]
    columns = np.column_stack([*outcomes, np.square(probability - label)])
    tp, fp, fn, tn, squared_error = (weights @ columns).T
    total = tp + fp + fn + tn
    with np.errstate(divide="ignore", invalid="ignore"):
        sensitivity, specificity = tp / (tp + fn), tn / (tn + fp)
        margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
        return {
            "accuracy": (tp + tn) / total,
            "balanced_accuracy": (sensitivity + specificity) / 2,
            "precision": tp / (tp + fp),
            "sensitivity": sensitivity,
            "specificity": specificity,
            "f1": 2 * tp / (2 * tp + fp + fn),
            "gmean": np.sqrt(sensitivity * specificity),
            "mcc": (tp * tn - fp * fn) / np.sqrt(margins),
            **_ranking_metrics(positive, probability, weights),
            "brier": squared_error / total,
            "rmse": np.sqrt(squared_error / total),
        }


def fold_scores(rows: pd.DataFrame) -> pd.DataFrame:
    """Every metric on each fold of some predictions."""
    columns = [rows[name].to_numpy() for name in ("label", "probability", "predicted")]
    return pd.DataFrame(
        {"repeat": repeat, "fold": fold} | metrics(*(column[positions] for column in columns))
        for (repeat, fold), positions in sorted(rows.groupby(["repeat", "fold"]).indices.items())
    )


def _ranking_metrics(
    positive: np.ndarray, probability: np.ndarray, weights: np.ndarray
) -> dict[str, np.ndarray]:
    order = np.argsort(-probability)
    steps = np.flatnonzero(np.diff(probability[order], prepend=np.inf))
    hits, alarms = (
        np.add.reduceat(weights[..., order] * side[order], steps, axis=-1)
        for side in (positive, ~positive)
    )
    found, raised = hits.cumsum(axis=-1), alarms.cumsum(axis=-1)
    positives, negatives = found[..., -1], raised[..., -1]
    return {
        "auc": (alarms * (found - hits / 2)).sum(axis=-1) / (positives * negatives),
        "average_precision": (hits * found / np.maximum(found + raised, 1e-30)).sum(axis=-1)
        / positives,
    }
