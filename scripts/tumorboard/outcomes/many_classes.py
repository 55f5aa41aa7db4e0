"""More than two classes, such as subtypes or grades."""

import warnings
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tumorboard.outcomes.base import Outcome, first_of_each
from tumorboard.outcomes.judged import Judged, Truth
from tumorboard.outcomes.two_classes import two_class_scores
from tumorboard.outcomes.weighting import Scores, Weighting
from tumorboard.wording import series


@dataclass
class ManyClasses(Outcome):
    """With `ordered`, the classes run from the lowest to the highest."""

    has_threshold: ClassVar[bool] = False
    same_as: ClassVar[dict[str, str]] = {"balanced_accuracy": "sensitivity"}

    ordered: bool = False

    @property
    def curve_classes(self) -> list[int]:
        return list(range(len(self.classes)))

    @property
    def probability_columns(self) -> list[str]:
        return [f"probability_{name}" for name in self.classes]

    def call(self, probability: np.ndarray, threshold: float | None = None) -> np.ndarray:
        return probability.argmax(axis=1)

    def patient_rows(self, truth: Truth, patient: np.ndarray) -> np.ndarray:
        if self.ordered:
            return super().patient_rows(truth, patient)
        kind = patient * len(self.classes) + truth.label
        return first_of_each(patient, -np.bincount(kind)[kind], truth.label)

    def scores(self, judged: Judged, weighting: Weighting) -> Scores:
        count = len(self.classes)
        cell = judged.truth.label * count + judged.call
        confusion = weighting.totals(judged.truth.weight, cell, count**2).reshape(-1, count, count)
        with np.errstate(divide="ignore", invalid="ignore"), warnings.catch_warnings():
            # A score may be undefined for every class.
            warnings.simplefilter("ignore", RuntimeWarning)
            macro = self._macro_averages(judged, weighting, confusion.sum(axis=2).T > 0)
            shares = confusion / confusion.sum(axis=(1, 2), keepdims=True)
            actual, called = shares.sum(axis=2), shares.sum(axis=1)
            accuracy, by_chance = np.einsum("wkk->w", shares), (actual * called).sum(axis=1)
            spreads = [1 - np.square(side).sum(axis=1) for side in (actual, called)]
            distance = np.square(np.subtract.outer(range(count), range(count)))
            penalty = distance if self.ordered else np.minimum(distance, 1)
            expected_penalty = np.einsum("wa,ac,wc->w", actual, penalty, called)
            is_defined = np.minimum(*spreads) > 1e-6
            mcc = np.where(
                is_defined, (accuracy - by_chance) / np.sqrt(np.prod(spreads, 0)), np.nan
            )
            return macro | {
                "accuracy": accuracy,
                "balanced_accuracy": macro["sensitivity"],
                "mcc": mcc,
                "rmse": np.sqrt(macro["brier"]),
                "kappa": 1 - (shares * penalty).sum(axis=(1, 2)) / expected_penalty,
            }

    def _macro_averages(self, judged: Judged, weighting: Weighting, occurs: np.ndarray) -> Scores:
        """Means over the classes that occur. One that is never called has a precision of 0."""
        each = [two_class_scores(judged.against_rest(k), weighting) for k in self.curve_classes]
        by_class = {name: np.array([scores[name] for scores in each]) for name in each[0]}
        by_class["precision"] = np.nan_to_num(by_class["precision"])
        return {
            name: np.nanmean(np.where(occurs, values, np.nan), axis=0)
            for name, values in by_class.items()
        }

    def rests_on(self, metric: str, judged: Judged) -> list[np.ndarray]:
        if metric in ("accuracy", "specificity", "npv", "mcc", "kappa", "brier", "rmse"):
            return super().rests_on(metric, judged)
        return [judged.truth.label == label for label in np.unique(judged.truth.label)]

    def describe(self) -> str:
        kappa = "weighted quadratically" if self.ordered else "unweighted"
        return (
            f"The outcome is {self.name}, with the {'ordered ' * self.ordered}classes "
            f"{series(self.classes, 40)}. Accuracy, MCC and Cohen's kappa ({kappa}) are over all "
            "classes. Every other score is a macro average of each class against the rest."
        )

    def describe_call(self, threshold: float | None = None) -> str:
        return "calling the likeliest class"
