"""Curves and confusion matrices of a panel's leading models, with all folds pooled."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tumorboard.findings.predictions import Predictions, contenders

LEADERS = 4
_MOST_POINTS = 300
_CALIBRATION_BINS = 10
_RISK_THRESHOLDS = np.linspace(0.01, 0.95, 95)

Curve = tuple[np.ndarray, np.ndarray]


def curve_findings(
    predictions: Predictions, ranking: pd.DataFrame
) -> Iterator[tuple[str, pd.DataFrame]]:
    """`curves` has x and y by kind of curve; `confusion` the four counts, per test of a sample."""
    label = predictions.label
    times_tested = len(label) / predictions.rows["sample"].nunique()
    for features, model in contenders(ranking.head(LEADERS)):
        keys = {"features": features, "model": model}
        for kind, (x, y) in curves(label, predictions.probability[features, model]).items():
            yield "curves", pd.DataFrame(keys | {"kind": kind, "x": x, "y": y})
        counts = np.bincount(2 * label + predictions.predicted[features, model], minlength=4)
        cells = dict(zip(["tn", "fp", "fn", "tp"], counts / times_tested, strict=True))
        yield "confusion", pd.DataFrame([keys | cells])


def curves(label: np.ndarray, probability: np.ndarray) -> dict[str, Curve]:
    """The ROC, precision-recall, calibration and decision curves."""
    order = np.argsort(-probability)
    ends = np.flatnonzero(np.diff(probability[order], append=-1))
    hits = label[order].cumsum()[ends]
    alarms = ends + 1 - hits
    shown = np.unique(np.linspace(0, len(ends) - 1, _MOST_POINTS).round().astype(int))

    band = np.minimum(probability * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    sizes = np.bincount(band)
    stated, observed = (
        np.bincount(band, v)[sizes > 0] / sizes[sizes > 0] for v in (probability, label)
    )

    # Vickers and Elkin's net benefit of acting on everyone at or above a risk.
    acted = np.searchsorted(-probability[order][ends], -_RISK_THRESHOLDS, side="right")
    odds = _RISK_THRESHOLDS / (1 - _RISK_THRESHOLDS)
    benefit = (np.r_[0, hits][acted] - odds * np.r_[0, alarms][acted]) / len(label)
    return {
        "roc": (np.r_[0, alarms[shown] / alarms[-1]], np.r_[0, hits[shown] / hits[-1]]),
        "precision_recall": (hits[shown] / hits[-1], (hits / (ends + 1))[shown]),
        "calibration": (stated, observed),
        "decision": (_RISK_THRESHOLDS, benefit),
    }
