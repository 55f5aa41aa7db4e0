"""Resamples a panel's patients, to see how much its scores owe to who happened to be in it."""

import warnings

import numpy as np
import pandas as pd

from tumorboard.evaluation.predictions import Predictions
from tumorboard.metrics import METRICS
from tumorboard.outcomes.judged import Judged
from tumorboard.outcomes.weighting import Scores, Weighting
from tumorboard.stats.intervals import bootstrap_counts, bounded_interval

# More patients than this are resampled in random batches, which estimates the same variance.
_MOST_UNITS = 1000
_PROBABILITY_BANDS = 48


class Resampler:
    """The same resamples for every model of some predictions."""

    def __init__(self, predictions: Predictions, resamples: int) -> None:
        self.outcome, rng = predictions.outcome, np.random.default_rng(0)
        self.group, self.sample = (
            pd.factorize(predictions.rows[k])[0] for k in ("group", "sample")
        )
        groups = self.group.max() + 1
        self.unit = (rng.permutation(groups) % _MOST_UNITS)[self.group]
        self.counts = bootstrap_counts(min(groups, _MOST_UNITS), resamples, rng)

    def scores(self, judged: Judged, counts: np.ndarray) -> Scores:
        """Each metric under each row of `counts`, which says how often each patient counts."""
        return self.outcome.scores(judged, Weighting(self.unit, counts, _PROBABILITY_BANDS))

    def with_intervals(self, judged: Judged) -> dict[str, float]:
        """Each metric, then each one's `<metric>_lower` and `<metric>_upper`."""
        scores = self.outcome.score(judged)
        with warnings.catch_warnings():
            # A score may be undefined in every resample.
            warnings.simplefilter("ignore", RuntimeWarning)
            errors = np.nanstd([*self.scores(judged, self.counts).values()], axis=1, ddof=1)
        patients, samples = np.array([self._cases(name, judged) for name in scores]).T
        start = np.array([METRICS[name].lowest for name in scores])
        estimates = (np.array([*scores.values()]) - start) / (1 - start)
        bounds = bounded_interval(estimates, errors / (1 - start), patients, samples)
        lower, upper = (start + side * (1 - start) for side in bounds)
        for name, *ends in zip(list(scores), lower.tolist(), upper.tolist(), strict=True):
            scores[f"{name}_lower"], scores[f"{name}_upper"] = ends
        return scores

    def _cases(self, metric: str, judged: Judged) -> tuple[float, float]:
        """The patients that a metric rests on and, if it is a share of samples, their number."""
        metric = self.outcome.same_as.get(metric, metric)
        masks = self.outcome.rests_on(metric, judged)
        patients, samples = np.min([self.count(mask) for mask in masks], axis=0) * len(masks)
        return patients, samples if METRICS[metric].is_share else np.inf

    def count(self, rows: np.ndarray) -> tuple[float, float]:
        """The patients and the samples among some rows, in one repeat on average."""
        samples = (rows / np.bincount(self.sample)[self.sample]).sum()
        return min(int(np.count_nonzero(np.bincount(self.group[rows]))), samples), samples

    def share_with_interval(
        self, values: np.ndarray, weight: np.ndarray
    ) -> tuple[float, float, float]:
        """The weighted mean of a value from 0 to 1 that each row has, and its bounds."""
        weighting, mean = Weighting(self.unit, self.counts), np.average(values, weights=weight)
        with np.errstate(invalid="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            error = np.nanstd(weighting.total(weight * values) / weighting.total(weight), ddof=1)
        lower, upper = bounded_interval(mean, error, *self.count(weight > 0))
        return float(mean), float(lower), float(upper)


def with_intervals(
    predictions: Predictions, judged: Judged, resamples: int, rows: np.ndarray | None = None
) -> dict[str, float]:
    """The scores of one model on some predictions, or on some of their rows."""
    if rows is not None:
        predictions = Predictions(predictions.outcome, predictions.rows[rows])
        judged = judged.take(rows)
    return Resampler(predictions, resamples).with_intervals(judged)
