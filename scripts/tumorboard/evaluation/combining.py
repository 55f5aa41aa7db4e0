"""Fusions and stacks, from their members' stored predictions. No member is fitted again."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tumorboard.data.cohort import groups_of
from tumorboard.data.views import with_views
from tumorboard.evaluation.folds import Outcome, fold_seed, run_folds
from tumorboard.models.voting import as_members, choose_members, fuse
from tumorboard.storage import read_facts, read_frame

FoldKey = tuple[int, int]


class Stored:
    """Members' predictions of the same rows: `probabilities` is members x rows."""

    def __init__(self, files: list[Path], variants: list[str], samples: pd.DataFrame) -> None:
        tables = map(read_frame, files)
        own = [t[t["variant"] == variant] for t, variant in zip(tables, variants, strict=True)]
        self.probabilities = np.array([table["probability"] for table in own])
        self.samples = own[0]["sample"].to_numpy()
        self.rows_of: dict[FoldKey, np.ndarray] = own[0].groupby(["repeat", "fold"]).indices
        self.repeats = own[0]["repeat"].to_numpy()
        positions = pd.Index(samples["sample"]).get_indexer(self.samples)
        self.labels = samples["label"].to_numpy(dtype=int)[positions]
        self.groups = groups_of(samples)[positions]


class Combiner:
    """Learns from the inner predictions of each fold, and combines the outer ones."""

    def __init__(
        self, samples: pd.DataFrame, outer: list[Path], inner: list[Path], settings: dict[str, Any]
    ) -> None:
        self.settings = settings
        samples = with_views(samples) if "path" in samples else samples
        self.outer = Stored(outer, settings["variants"], samples)
        self.inner = Stored(inner, settings["variants"], samples) if inner else self.outer
        self.members = [read_facts(file) for file in [*outer, *inner]]

    def combine(self, threads: int = 1) -> tuple[pd.DataFrame, dict[str, Any]]:
        """The predictions of every rule or meta-learner on every fold, and facts about them."""
        work: Callable[[FoldKey], Outcome] = self._fuse
        if "metas" in self.settings:
            # Imported here: a fusion is over before scikit-learn would have started.
            from tumorboard.models.recipes import build

            self._metas = {name: build(meta) for name, meta in self.settings["metas"].items()}
            work = self._stack
        table, facts = run_folds(work, sorted(self.outer.rows_of), threads)
        seconds = sum(each["fit_seconds"] for each in [facts, *self.members])
        return table, facts | {"fit_seconds": seconds, "versions": self.members[0]["versions"]}

    def _fuse(self, fold: FoldKey) -> Outcome:
        start, test = time.process_time(), self.outer.rows_of[fold]
        # Without inner predictions, a search is the leak `select_on_test`, over a whole repeat.
        is_nested = self.inner is not self.outer
        seen = self.inner.rows_of[fold] if is_nested else self.outer.repeats == fold[0]
        evidence = self.inner.probabilities[:, seen], self.inner.labels[seen]
        variants, details = {}, {}
        for rule in self.settings["rules"]:
            members = choose_members(*evidence, rule, self.settings["search"])
            variants[rule] = fuse(self.outer.probabilities[:, test][members], rule)
            details[f"chosen-{rule}"] = members
        seconds = time.process_time() - start
        variants |= as_members(self.outer.probabilities[:, test])
        return Outcome(*fold, self.outer.samples[test], variants, seconds, details)

    def _stack(self, fold: FoldKey) -> Outcome:
        from tumorboard.models.base import seeded

        start, seen, test = time.process_time(), self.inner.rows_of[fold], self.outer.rows_of[fold]
        evidence = (
            self.inner.probabilities.T[seen],
            self.inner.labels[seen],
            self.inner.groups[seen],
        )
        variants = {}
        for name, meta in self._metas.items():
            seeded(meta, fold_seed(self.settings["seed"], *fold)).fit(*evidence)
            variants[name] = meta.predict_proba(self.outer.probabilities.T[test])[:, 1]
        seconds = (time.process_time() - start) / len(variants)
        variants |= as_members(self.outer.probabilities[:, test])
        return Outcome(*fold, self.outer.samples[test], variants, seconds)
