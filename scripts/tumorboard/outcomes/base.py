"""What every kind of outcome provides."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from tumorboard.outcomes.judged import Judged, Truth
from tumorboard.outcomes.weighting import Scores, Weighting
from tumorboard.records import Kind
from tumorboard.wording import series

UNLABELLED = -1
_CODE = re.compile(r"(?:[\W\d]|or|and)+|[yn]|yes|no|true|false", re.IGNORECASE)


@dataclass
class Outcome(Kind, ABC):
    """Further fields are the keys of a data set that the registry lists for the kind."""

    package: ClassVar[str] = "tumorboard.outcomes"
    # What a sample table has beyond `label`. A column `weight` weighs the rows in every metric.
    truth_columns: ClassVar[list[str]] = []
    # Whether a call is made at a threshold. Otherwise it is the likeliest class.
    has_threshold: ClassVar[bool]
    # The method that a winner is compared with, and its name in a sentence.
    baseline: ClassVar[tuple[str, str]] = ("logistic", "logistic regression")
    # Metrics that are another one under a second name, and so have its interval too.
    same_as: ClassVar[dict[str, str]] = {}

    # The label's column, and the classes that the labels stand for.
    name: str
    classes: list[str]

    @property
    def number_columns(self) -> list[str]:
        """The further columns of the user's file that it reads. They are no predictors."""
        return []

    def truth(self, label: pd.Series, numbers: pd.DataFrame) -> pd.DataFrame:
        """`label` and the `truth_columns`, from each row's class and its `number_columns`.

        Both are indexed by the rows of the file. Where the label is UNLABELLED, it stays so.
        """
        return pd.DataFrame({"label": label})

    def truth_of(self, rows: pd.DataFrame) -> Truth:
        """The truth in a table of samples or predictions."""
        columns = {name: rows[name].to_numpy() for name in self.truth_columns}
        weight = columns.pop("weight", np.ones(len(rows)))
        return Truth(rows["label"].to_numpy(dtype=int), weight, columns)

    def strata(self, truth: Truth) -> np.ndarray:
        """Each row's position in `class_names`. Every fold gets some of each."""
        return truth.label

    @property
    def class_names(self) -> list[str]:
        """What each value of `label` is called in a report."""
        return self.classes

    @property
    def class_titles(self) -> list[str]:
        """The same for print, where a code such as `1` or `yes` needs its column's name."""
        names = self.class_names
        is_coded = all(_CODE.fullmatch(name) for name in names)
        return [f"{self.name} = {name}" for name in names] if is_coded else names

    @property
    def question(self) -> str:
        """What is predicted, in a few words."""
        return f"{self.name}, one of {series(self.classes, 12)}"

    def fit_arguments(self, training: Truth) -> dict[str, np.ndarray]:
        """What a model's `fit` takes beyond the labels, learned from the training rows alone."""
        return {}

    @property
    @abstractmethod
    def curve_classes(self) -> list[int]:
        """The classes whose probability is stored, and judged against the rest."""

    @property
    @abstractmethod
    def probability_columns(self) -> list[str]:
        """The stored column of each of the `curve_classes`."""

    def as_columns(self, probability: np.ndarray) -> dict[str, np.ndarray]:
        """Rows x classes probabilities as they are stored."""
        return dict(zip(self.probability_columns, probability.T[self.curve_classes], strict=True))

    def probabilities_in(self, rows: pd.DataFrame) -> np.ndarray:
        """Rows x classes, from the stored columns."""
        return rows[self.probability_columns].to_numpy(dtype=float)

    @abstractmethod
    def call(self, probability: np.ndarray, threshold: float | None = None) -> np.ndarray:
        """Each row's class."""

    def patient_rows(self, truth: Truth, patient: np.ndarray) -> np.ndarray:
        """For patients numbered from 0, the row whose truth is theirs: that of the last class."""
        return first_of_each(patient, -truth.label)

    @cached_property
    def metrics(self) -> list[str]:
        """The names of its metrics."""
        label = np.arange(len(self.classes))
        columns = dict.fromkeys(self.truth_columns, np.ones(len(label)))
        truth = self.truth_of(pd.DataFrame({"label": label} | columns))
        return list(self.score(Judged(truth, np.eye(len(label)), label)))

    def score(self, judged: Judged) -> dict[str, float]:
        """Each metric, with every row counted once."""
        scores = self.scores(judged, Weighting.plain(len(judged.call)))
        return {name: float(values[0]) for name, values in scores.items()}

    @abstractmethod
    def scores(self, judged: Judged, weighting: Weighting) -> Scores:
        """Each metric under each of the weightings. One that is undefined is NaN, never 0."""

    def rests_on(self, metric: str, judged: Judged) -> list[np.ndarray]:
        """The rows that a metric is computed from: one mask, or one for each term of a mean."""
        return [np.ones(len(judged.call), dtype=bool)]

    def findings(self, judged: Judged, sample: np.ndarray) -> Iterator[tuple[str, pd.DataFrame]]:
        """Named tables that only this kind has, about one model's predictions of these samples."""
        return iter(())

    @abstractmethod
    def describe(self) -> str:
        """What is predicted and how it is scored, for the methods text."""

    @abstractmethod
    def describe_call(self, threshold: float | None = None) -> str:
        """How a probability becomes a call, as a phrase for a caption."""


def first_of_each(group: np.ndarray, *order: np.ndarray) -> np.ndarray:
    """For groups numbered from 0, the row that sorts first by the keys."""
    rows = np.lexsort((*reversed(order), group))
    return rows[np.flatnonzero(np.diff(group[rows], prepend=-1))]
