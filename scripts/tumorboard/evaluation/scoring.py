"""Gathers a study's stored predictions, and scores each fold."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tumorboard.data.views import with_views
from tumorboard.evaluation.metrics import KEYS, METRICS, fold_scores
from tumorboard.evaluation.panels import SUBGROUP_PREFIX, Panel, describe_panel, with_subgroups
from tumorboard.storage import read_facts, read_frame

_PREDICTED = [*KEYS, "repeat", "fold", "sample", "patient", "label", "probability", "predicted"]


@dataclass
class Gathered:
    """A study's panels, described, and their tables in parts."""

    panels: list[Panel] = field(default_factory=list)
    _predictions: list[pd.DataFrame] = field(default_factory=list)
    _scores: list[pd.DataFrame] = field(default_factory=list)
    _cohorts: dict[str, pd.DataFrame] = field(default_factory=dict)

    def add_panel(self, panel: Panel, cohort: pd.DataFrame, fits: Iterator[Path]) -> None:
        """Take the next of `fits` for each of the panel's fits."""
        kept = cohort.filter(regex=f"^(sample$|path$|{SUBGROUP_PREFIX})")
        self._cohorts[panel["dataset"]] = kept.assign(dataset=panel["dataset"])
        if "augment_before_split" in panel["protocol"]["leaks"]:
            cohort = with_views(cohort)
        truth = cohort.set_index("sample")[["patient", "label"]]
        for fit in panel["fits"]:
            path = next(fits)
            fit |= read_facts(path)
            self._add_fit(
                panel | fit,
                dict(list(read_frame(path).join(truth, on="sample").groupby("variant"))),
            )
        self.panels.append(panel)
        self.panels.sort(key=lambda each: each["optimistic"])

    def _add_fit(self, fit: dict[str, Any], variants: dict[str, pd.DataFrame]) -> None:
        def score(model: str, member: int, rows: pd.DataFrame) -> dict[str, Any]:
            keys = {key: (fit | {"model": model})[key] for key in KEYS}
            self._scores.append(fold_scores(rows).assign(**keys, member=member))
            return keys

        members = [variants[f"member-{n + 1}"] for n in range(fit["models"][-1].get("members", 0))]
        for number, rows in enumerate(members, start=1):
            score(fit["models"][-1]["family"], number, rows)
        for model in fit["models"]:
            rows = variants[model["variant"]]
            self._predictions.append(rows.assign(**score(model["model"], 0, rows)))
            own = members[: model.get("members", 0)]
            model["seconds"] = fit["fit_seconds"]
            if len(own) > 1:
                votes = np.sum([member["predicted"] for member in own], axis=0)
                model["disagreement"] = np.mean(2 * votes * (len(own) - votes)) / (
                    len(own) * (len(own) - 1)
                )

    def predictions(self) -> pd.DataFrame:
        """Every model's test rows."""
        return pd.concat(self._predictions, ignore_index=True)[_PREDICTED]

    def scores(self) -> pd.DataFrame:
        """Every fold's scores. A member's have its ensemble's family, and its number from 1."""
        return pd.concat(self._scores, ignore_index=True)[
            [*KEYS, "member", "repeat", "fold", *METRICS]
        ]

    def cohorts(self) -> pd.DataFrame:
        """Each sample's image and subgroups, where it has any."""
        return pd.concat(self._cohorts.values(), ignore_index=True)


def gather(
    panels: list[Panel],
    samples: list[Path],
    splits: list[Path],
    features: list[Path],
    fits: list[Path],
) -> Gathered:
    """The lists of files are in the order in which the panels mention them."""
    gathered, facts_of = Gathered(), cache(read_facts)
    fit_files, feature_files = iter(fits), iter(features)
    for panel, sample_file, split_file in zip(panels, samples, splits, strict=True):
        tables = {
            name: next(feature_files)
            for name in dict.fromkeys(f["features"] for f in panel["fits"])
        }
        cohort = with_subgroups(read_frame(sample_file), panel, next(iter(tables.values())))
        panel = describe_panel(panel, cohort, read_facts(sample_file) | read_facts(split_file))
        panel["features"] = {name: facts_of(path) for name, path in tables.items()}
        gathered.add_panel(panel, cohort, fit_files)
    return gathered
