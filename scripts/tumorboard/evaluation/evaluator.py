"""The one place where a model meets the folds."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tumorboard.data.cohort import FEATURE_KEYS, groups_of
from tumorboard.data.folds import inner_kfold
from tumorboard.evaluation.folds import Outcome, fold_seed, run_folds
from tumorboard.models.base import seeded, take_rows
from tumorboard.models.columns import model_input
from tumorboard.models.pipeline import PreparedClassifier
from tumorboard.models.prepare import imputed
from tumorboard.models.recipes import build, details, variant_probabilities
from tumorboard.provenance import versions


@dataclass
class Fold:
    """Positions in the feature table."""

    repeat: int
    number: int
    train: np.ndarray
    test: np.ndarray
    threads: int = 1


def feature_columns(
    features: pd.DataFrame, without: list[str], split_column: str | None
) -> pd.DataFrame:
    """A feature table less its outcome columns, and the column that the folds are split by.

    A test fold's sites, say, are never seen in training, so their column is no feature.
    """
    unwanted = {*without, split_column} - {*FEATURE_KEYS}
    return features.drop(columns=[name for name in features if name in unwanted])


class Evaluator:
    """Fits a recipe on each fold's training rows, and predicts its test rows.

    With `inner_folds` in the settings it predicts the training rows instead, out of fold, for a
    fusion or a stack to learn from.
    """

    def __init__(
        self, samples: pd.DataFrame, features: pd.DataFrame, settings: dict[str, Any]
    ) -> None:
        self.settings = settings
        self.names = features["sample"].to_numpy()
        self.source = pd.Index(self.names).get_indexer(features["view_of"])
        sample_row = pd.Index(samples["sample"]).get_indexer(features["view_of"])
        self.labels = samples["label"].to_numpy(dtype=int)[sample_row]
        self.groups = groups_of(samples)[sample_row]
        values = features.drop(columns=FEATURE_KEYS)
        self.columns = list(values.columns)
        self.prepares_on_all = "prepare_before_split" in settings["leaks"]
        self.values = model_input(imputed(values) if self.prepares_on_all else values)

    def folds(self, splits: pd.DataFrame) -> list[Fold]:
        """The rows of each fold. A view trains only where its source does."""
        folds = []
        positions = pd.Index(self.names).get_indexer(splits["sample"])
        for (repeat, number), tested in sorted(splits.groupby(["repeat", "fold"]).indices.items()):
            is_test = np.zeros(len(self.names), dtype=bool)
            is_test[positions[tested]] = True
            is_barred = is_test
            if "augment_before_split" not in self.settings["leaks"]:
                is_barred = is_test[self.source]
            folds.append(Fold(repeat, number, np.flatnonzero(~is_barred), positions[tested]))
        return folds

    def evaluate(
        self, splits: pd.DataFrame, threads: int = 1
    ) -> tuple[pd.DataFrame, dict[str, Any]]:
        """The predictions of every variant on every fold, and facts about the fits."""
        # Building it imports its libraries once, before the workers start.
        build(self.settings["model"])
        work = self._inner if "inner_folds" in self.settings else self._outer
        folds = self.folds(splits)
        # In the last round, the cores that no fold is left for go to the members of a bag.
        last_round = folds[len(folds) // threads * threads :]
        for fold in last_round:
            fold.threads = threads // len(last_round)
        table, facts = run_folds(work, folds, min(threads, len(folds)))
        return table, facts | {
            "columns": len(self.columns),
            "versions": versions(),
        }

    def fit(self, rows: np.ndarray, seed: int, threads: int = 1) -> PreparedClassifier:
        """The model of some rows."""
        leaked = (self.values, self.labels) if self.prepares_on_all else None
        model = seeded(build(self.settings["model"]), seed)
        if "sizes" in self.settings["model"]:
            model.set_params(estimator__n_jobs=threads)
        return model.fit(take_rows(self.values, rows), self.labels[rows], self.groups[rows], leaked)

    def _predict(self, model: PreparedClassifier, rows: np.ndarray) -> dict[str, np.ndarray]:
        return variant_probabilities(self.settings["model"], model, take_rows(self.values, rows))

    def _outer(self, fold: Fold) -> Outcome:
        start = time.process_time()
        seed = fold_seed(self.settings["seed"], fold.repeat, fold.number)
        model = self.fit(fold.train, seed, fold.threads)
        seconds = time.process_time() - start
        variants, found = self._predict(model, fold.test), details(model, self.columns)
        return Outcome(fold.repeat, fold.number, self.names[fold.test], variants, seconds, found)

    def _inner(self, fold: Fold) -> Outcome:
        start = time.process_time()
        seed = fold_seed(self.settings["seed"], fold.repeat, fold.number)
        originals = fold.train[self.source[fold.train] == fold.train]
        groups, rng = self.groups[originals], np.random.default_rng(seed)
        fold_of = inner_kfold(self.labels[originals], groups, self.settings["inner_folds"], rng)
        variants: dict[str, np.ndarray] = {}
        for inner in np.unique(fold_of):
            held_out = fold_of == inner
            train = fold.train[~np.isin(self.groups[fold.train], groups[held_out])]
            model = self.fit(train, seed, fold.threads)
            for variant, values in self._predict(model, originals[held_out]).items():
                variants.setdefault(variant, np.empty(len(originals)))[held_out] = values
        seconds = time.process_time() - start
        return Outcome(fold.repeat, fold.number, self.names[originals], variants, seconds)
