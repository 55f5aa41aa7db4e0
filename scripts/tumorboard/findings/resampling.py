"""Resamples a panel's patients, to see how much its scores owe to who happened to be in it."""

import warnings

import numpy as np
import pandas as pd

from tumorboard.evaluation.metrics import METRICS, metrics
from tumorboard.findings.predictions import Contender, Predictions, contenders
from tumorboard.stats.intervals import bootstrap_counts, bounded_interval

# More patients than this are resampled in random batches, which estimates the same variance.
_MOST_UNITS = 1000
_PROBABILITY_BINS = 64


class Resampler:
    """The same resamples for every model of a panel."""

    def __init__(self, predictions: Predictions, resamples: int) -> None:
        self.predictions = predictions
        rng = np.random.default_rng(0)
        self.patients = predictions.patient.max() + 1
        self.unit = (rng.permutation(self.patients) % _MOST_UNITS)[predictions.patient]
        self.counts = bootstrap_counts(min(self.patients, _MOST_UNITS), resamples, rng)

    def scores(self, contender: Contender) -> dict[str, np.ndarray]:
        """Each metric in each resample.

        Rows with the same label, call and nearly the same probability are merged into one cell,
        so that a resample costs the same for any number of rows.
        """
        own = self.predictions
        probability, predicted = own.probability[contender], own.predicted[contender]
        edges = np.quantile(probability, np.linspace(0, 1, _PROBABILITY_BINS + 1)[1:-1])
        edges = np.union1d(edges, np.linspace(0.05, 0.95, 19))
        band = edges.searchsorted(probability)
        kinds, cell = np.unique(4 * band + 2 * predicted + own.label, return_inverse=True)
        typical = np.bincount(band, probability) / np.maximum(np.bincount(band), 1)
        shape = self.counts.shape[1], len(kinds)
        by_unit = np.bincount(self.unit * shape[1] + cell, own.weight, shape[0] * shape[1])
        weights = self.counts @ by_unit.reshape(shape).astype(np.float32)
        return metrics(kinds % 2, typical[kinds // 4], kinds // 2 % 2, weights)

    def intervals(self, ranking: pd.DataFrame) -> pd.DataFrame:
        """For each row of a ranking, `<metric>_lower` and `<metric>_upper` around its means."""
        errors = pd.DataFrame(
            {metric: spread(values) for metric, values in self.scores(contender).items()}
            for contender in contenders(ranking)
        )
        patient, label = self.predictions.patient, self.predictions.label
        of_class = [len(np.unique(patient[label == side])) for side in (0, 1)]
        judged_on = {"specificity": of_class[0], "sensitivity": of_class[1], "auc": min(of_class)}
        columns = {}
        for metric in METRICS:
            # MCC runs from -1, where the others run from 0.
            start = -1 if metric == "mcc" else 0
            estimate = (ranking[metric].to_numpy() - start) / (1 - start)
            error, patients = errors[metric] / (1 - start), judged_on.get(metric, self.patients)
            bounds = bounded_interval(estimate, error, patients)
            for side, bound in zip(("lower", "upper"), bounds, strict=True):
                columns[f"{metric}_{side}"] = start + bound * (1 - start)
        return pd.DataFrame(columns, index=ranking.index)


def spread(values: np.ndarray) -> float:
    """The standard deviation of the resamples in which a score is defined."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        return float(np.nanstd(values.astype(float), ddof=1))
