"""From a model's probabilities to calls. All of it is fixed on out-of-fold predictions."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve

Decision = dict[str, Any]

_SMALLEST_PROBABILITY = 1e-6


def fix_decision(out_of_fold: pd.DataFrame, settings: dict[str, Any]) -> Decision:
    """The calibration, and a threshold for samples and one for patients."""
    decision: Decision = {"rule": settings["threshold"], "calibration": None}
    if settings["calibrate"]:
        platt = LogisticRegression().fit(
            _log_odds(out_of_fold["probability"])[:, None], out_of_fold["label"]
        )
        decision["calibration"] = {"slope": platt.coef_.item(), "offset": platt.intercept_.item()}
    samples = out_of_fold.assign(probability=calibrated(out_of_fold["probability"], decision))
    lesions = (
        samples.groupby(["repeat", "fold", "patient", "label"])["probability"].mean().reset_index()
    )
    for level, rows in (("sample", samples), ("patient", lesions)):
        threshold = _threshold(
            rows["label"].to_numpy(), rows["probability"].to_numpy(), decision["rule"]
        )
        is_right = (rows["probability"] > threshold) == rows["label"]
        specificity, sensitivity = is_right.groupby(rows["label"]).mean()
        decision[level] = {
            "threshold": threshold,
            "sensitivity": sensitivity,
            "specificity": specificity,
        }
    return decision


def calibrated(probability: Any, decision: Decision) -> np.ndarray:
    """Probabilities after Platt scaling, if there is any."""
    if platt := decision["calibration"]:
        return expit(platt["slope"] * _log_odds(probability) + platt["offset"])
    return np.asarray(probability)


def calls(samples: pd.DataFrame, probability: np.ndarray, decision: Decision) -> pd.DataFrame:
    """A row per sample, with its own call and its patient's, from the mean of their samples."""
    table = samples[["sample", "patient"]].assign(probability=calibrated(probability, decision))
    table["predicted"] = (table["probability"] > decision["sample"]["threshold"]).astype(int)
    table["patient_probability"] = table.groupby("patient")["probability"].transform("mean")
    is_positive = table["patient_probability"] > decision["patient"]["threshold"]
    table["patient_predicted"] = is_positive.astype(int)
    return table.assign(label=samples["label"]) if (samples["label"] >= 0).all() else table


def _log_odds(probability: Any) -> np.ndarray:
    return logit(np.clip(np.asarray(probability), _SMALLEST_PROBABILITY, 1 - _SMALLEST_PROBABILITY))


def _threshold(label: np.ndarray, probability: np.ndarray, rule: Any) -> float:
    """A call is positive above it. It lies midway between two probabilities that occurred."""
    if isinstance(rule, int | float):
        return float(rule)
    # Rounded, or the threshold could fall between two means that differ only by their rounding.
    alarms, hits, lowest_called = roc_curve(label, probability.round(12), drop_intermediate=False)
    reaches = hits - alarms if rule == "youden" else hits >= rule["sensitivity"] - 1e-12
    point = 1 + int(np.argmax(reaches[1:]))
    below = np.r_[lowest_called, lowest_called[-1] - _SMALLEST_PROBABILITY][point + 1]
    return float((lowest_called[point] + below) / 2)
