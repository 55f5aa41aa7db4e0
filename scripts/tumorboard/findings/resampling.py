"""Resamples a panel's patients, to see how much its scores owe to who happened to be in it."""

import warnings

import numpy as np
import pandas as pd

from tumorboard.evaluation.metrics import METRICS, direction, metrics
from tumorboard.findings.predictions import Contender, Predictions, contenders
from tumorboard.stats.intervals import bootstrap_counts, bounded_interval

# More patients than this are resampled in random batches, which estimates the same variance.
_MOST_UNITS = 1000
_PROBABILITY_BINS = 48
_SELECTION_RESAMPLES = 500


class Resampler:
    """The same resamples for every model of a panel."""

    def __init__(self, predictions: Predictions, resamples: int) -> None:
        self.predictions = predictions
        rng = np.random.default_rng(0)
        self.patients = predictions.patient.max() + 1
        self.unit = (rng.permutation(self.patients) % _MOST_UNITS)[predictions.patient]
        self.counts = bootstrap_counts(min(self.patients, _MOST_UNITS), resamples, rng)

    def scores(self, contender: Contender, counts: np.ndarray) -> dict[str, np.ndarray]:
        """Each metric under each row of `counts`, which says how often each patient counts.

        Rows with the same label, call and nearly the same probability are merged into one cell,
        so that a resample costs the same for any number of rows.
        """
        own = self.predictions
        probability, predicted = own.probability[contender], own.predicted[contender]
        edges = np.quantile(probability, np.linspace(0, 1, _PROBABILITY_BINS + 1)[1:-1])
        band = np.union1d(edges, np.linspace(0.05, 0.95, 19)).searchsorted(probability)
        kinds, cell = np.unique(4 * band + 2 * predicted + own.label, return_inverse=True)
        typical = np.bincount(band, probability) / np.maximum(np.bincount(band), 1)
        shape = counts.shape[1], len(kinds)
        by_unit = np.bincount(self.unit * shape[1] + cell, own.weight, shape[0] * shape[1])
        weights = (by_unit.reshape(shape).T.astype(np.float32) @ counts.T).T
        return metrics(kinds % 2, typical[kinds // 4], kinds // 2 % 2, weights)

    def intervals(self, means: pd.DataFrame) -> pd.DataFrame:
        """For each contender's row of means, `<metric>_lower` and `<metric>_upper` around them."""
        with warnings.catch_warnings():
            # A score may be undefined in every resample.
            warnings.simplefilter("ignore", RuntimeWarning)
            resampled = (self.scores(contender, self.counts) for contender in contenders(means))
            errors = np.array([np.nanstd([*each.values()], axis=1, ddof=1) for each in resampled])
        patient, label = self.predictions.patient, self.predictions.label
        of_class = [len(np.unique(patient[label == side])) for side in (0, 1)]
        judged_on = {"specificity": of_class[0], "sensitivity": of_class[1], "auc": min(of_class)}
        columns = {}
        for metric, error in zip(METRICS, errors.T, strict=True):
            # MCC runs from -1, where the others run from 0.
            start = -1 if metric == "mcc" else 0
            estimate = (means[metric].to_numpy(dtype=float) - start) / (1 - start)
            bounds = bounded_interval(
                estimate, error / (1 - start), judged_on.get(metric, self.patients)
            )
            for side, bound in zip(("lower", "upper"), bounds, strict=True):
                columns[f"{metric}_{side}"] = start + bound * (1 - start)
        return pd.DataFrame(columns, index=means.index)

    def mean_with_interval(self, shares: np.ndarray) -> tuple[float, float, float]:
        """The mean over the folds of a value from 0 to 1 that each row has, and its bounds."""
        weight = self.predictions.weight
        sums, sizes = (
            self.counts @ np.bincount(self.unit, w).astype(np.float32)
            for w in (weight * shares, weight)
        )
        mean = float(weight @ shares)
        lower, upper = bounded_interval(mean, np.std(sums / sizes, ddof=1), self.patients)
        return mean, float(lower), float(upper)

    def after_selection(self, means: pd.DataFrame, metric: str) -> float:
        """The score of picking the best contender, without the patients that score it.

        Each resample picks on the patients that it drew, and is scored on those that it did not
        (Tsamardinos, Greasidou and Borboudakis, 2018).
        """
        drawn = self.counts[:_SELECTION_RESAMPLES]
        counts = np.vstack([np.ones_like(drawn[:1]), drawn, drawn == 0])
        pooled = np.array([self.scores(each, counts)[metric] for each in contenders(means)])
        # Pooling the folds shifts some metrics from their mean over the folds, which is reported.
        shifted = pooled[:, 1:] + (means[metric].to_numpy() - pooled[:, 0])[:, None]
        picking, scoring = np.split(shifted, 2, axis=1)
        picked = np.nan_to_num(picking * direction(metric), nan=-np.inf).argmax(axis=0)
        scores = pd.Series(scoring[picked, np.arange(len(drawn))])
        return float(scores.mean())


def pooled_scores(rows: pd.DataFrame, resamples: int) -> dict[str, float]:
    """Every metric of some predictions taken as one test set, with its interval."""
    keys = {"features": "", "model": ""}
    found = metrics(*(rows[name].to_numpy() for name in ("label", "probability", "predicted")))
    means = pd.DataFrame([keys | found])
    predictions = Predictions.of(rows.assign(**keys, repeat=0, fold=0, sample=rows.index))
    table = means.join(Resampler(predictions, resamples).intervals(means))
    return table.drop(columns=list(keys)).astype(float).iloc[0].to_dict()
