"""The one place where a model meets the folds."""

import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tumorboard.data.cohort import FEATURE_KEYS, groups_of
from tumorboard.models.base import take_rows
from tumorboard.models.recipes import RecipeModel, build


@dataclass
class Fold:
    """Positions in the feature table."""

    repeat: int
    number: int
    train: np.ndarray
    test: np.ndarray


class Evaluator:
    """Fits a recipe on each fold's training rows, and predicts its test rows."""

    def __init__(
        self, samples: pd.DataFrame, features: pd.DataFrame, settings: dict[str, Any]
    ) -> None:
        self.settings = settings
        self.names = pd.Index(features["sample"])
        self.source = self.names.get_indexer(features["view_of"])
        sample_row = pd.Index(samples["sample"]).get_indexer(features["view_of"])
        self.labels = samples["label"].to_numpy(dtype=int)[sample_row]
        self.groups = groups_of(samples)[sample_row]
        values = features.drop(columns=FEATURE_KEYS)
        has_categories = any(isinstance(kind, pd.CategoricalDtype) for kind in values.dtypes)
        self.values = values if has_categories else np.ascontiguousarray(values.to_numpy())

    def folds(self, splits: pd.DataFrame) -> list[Fold]:
        """The rows of each fold. A view trains only where its source does."""
        folds = []
        for (repeat, number), tested in splits.groupby(["repeat", "fold"])["sample"]:
            is_test = np.zeros(len(self.names), dtype=bool)
            is_test[self.names.get_indexer(tested)] = True
            is_barred = is_test
            if "augment_before_split" not in self.settings["leaks"]:
                is_barred = is_test[self.source]
            folds.append(Fold(repeat, number, np.flatnonzero(~is_barred), np.flatnonzero(is_test)))
        return folds

    def evaluate(
        self, splits: pd.DataFrame, threads: int = 1
    ) -> tuple[pd.DataFrame, dict[str, Any]]:
        """The predictions of every variant on every fold, and the seconds that a fit took."""
        folds = self.folds(splits)
        # Building it imports its libraries once, before the workers start.
        build(self.settings["model"])
        if threads == 1:
            with threadpool_limits(1):
                results = list(map(self._run, folds))
        else:
            with ProcessPoolExecutor(threads, initializer=_adopt, initargs=(self,)) as pool:
                results = list(pool.map(_run_adopted, folds))
        tables, seconds = zip(*results, strict=True)
        return pd.concat(tables, ignore_index=True), {"fit_seconds": float(np.median(seconds))}

    def _run(self, fold: Fold) -> tuple[pd.DataFrame, float]:
        entropy = np.random.SeedSequence([self.settings["seed"], fold.repeat, fold.number, 1])
        model = RecipeModel(self.settings["model"], int(entropy.generate_state(1)[0]))
        leaked = self.values if "prepare_before_split" in self.settings["leaks"] else None
        start = time.perf_counter()
        train = fold.train
        model.fit(take_rows(self.values, train), self.labels[train], self.groups[train], leaked)
        seconds = time.perf_counter() - start
        variants = model.probabilities(take_rows(self.values, fold.test))
        probability = np.concatenate(list(variants.values()))
        table = {
            "variant": np.repeat(list(variants), len(fold.test)),
            "repeat": fold.repeat,
            "fold": fold.number,
            "sample": self.names[np.tile(fold.test, len(variants))],
            "probability": probability,
            "predicted": (probability > 0.5).astype(np.int8),
        }
        return pd.DataFrame(table), seconds


_adopted: Evaluator


def _adopt(evaluator: Evaluator) -> None:
    global _adopted
    _adopted = evaluator
    # One thread per fold also makes the sums, and so the results, the same on any core count.
    threadpool_limits(1)


def _run_adopted(fold: Fold) -> tuple[pd.DataFrame, float]:
    return _adopted._run(fold)
