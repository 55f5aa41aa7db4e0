"""Scores per patient. A patient's benign and malignant samples are two lesions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tumorboard.evaluation.metrics import METRICS, fold_scores
from tumorboard.findings.predictions import Predictions, contenders
from tumorboard.findings.resampling import Resampler


def patient_findings(
    predictions: Predictions, ranking: pd.DataFrame, resamples: int
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Nothing where every lesion has one sample. A lesion's probability is its samples' mean."""
    lesion = (
        predictions.rows.groupby(["repeat", "fold", "patient", "label"], sort=False)
        .ngroup()
        .to_numpy()
    )
    sizes = np.bincount(lesion)
    if sizes.max() == 1:
        return
    rows = predictions.rows.iloc[np.unique(lesion, return_index=True)[1]].reset_index(drop=True)
    probability = {
        key: np.bincount(lesion, p) / sizes for key, p in predictions.probability.items()
    }
    lesions = Predictions(
        rows, probability, {key: (p > 0.5).astype(int) for key, p in probability.items()}
    )
    means, recognised = [], {}
    for key in contenders(ranking):
        scores = fold_scores(
            rows.assign(probability=probability[key], predicted=lesions.predicted[key])
        )
        means.append(scores[METRICS].mean())
        recognised[key] = (
            np.bincount(lesion, predictions.predicted[key] == predictions.label) / sizes
        )
    table = pd.concat([ranking[["features", "model"]], pd.DataFrame(means)], axis=1)
    resampler = Resampler(lesions, resamples)
    rates = pd.DataFrame(
        [resampler.mean_with_interval(values) for values in recognised.values()],
        columns=["recognition", "recognition_lower", "recognition_upper"],
    )
    yield "per_patient", table.join(resampler.intervals(table)).join(rates)
