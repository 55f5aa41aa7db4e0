"""One panel's predictions, as arrays that all its models share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

Contender = tuple[str, str]


@dataclass
class Predictions:
    """`rows` are the test rows of every fold. Each contender has a value for each of them."""

    rows: pd.DataFrame
    probability: dict[Contender, np.ndarray]
    predicted: dict[Contender, np.ndarray]

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Predictions":
        """From a panel's part of predictions.parquet, whose models list their rows in one order."""
        positions = table.groupby(["features", "model"]).indices
        rows = table.iloc[next(iter(positions.values()))].reset_index(drop=True)
        probability, predicted = (
            {key: values[own] for key, own in positions.items()}
            for values in (table["probability"].to_numpy(), table["predicted"].to_numpy())
        )
        return cls(rows[["repeat", "fold", "sample", "patient", "label"]], probability, predicted)

    @cached_property
    def label(self) -> np.ndarray:
        """1 for the positive rows."""
        return self.rows["label"].to_numpy(dtype=int)

    @cached_property
    def patient(self) -> np.ndarray:
        """Each row's patient, numbered from 0."""
        return pd.factorize(self.rows["patient"])[0]

    @cached_property
    def fold(self) -> np.ndarray:
        """Each row's fold, numbered from 0 through all repeats."""
        return self.rows.groupby(["repeat", "fold"]).ngroup().to_numpy()

    @cached_property
    def weight(self) -> np.ndarray:
        """Weights under which a mean over rows is the mean over folds."""
        sizes = np.bincount(self.fold)
        return 1 / (sizes[self.fold] * len(sizes))


def contenders(ranking: pd.DataFrame) -> list[Contender]:
    """The features and model of each row."""
    return list(zip(ranking["features"], ranking["model"], strict=True))
