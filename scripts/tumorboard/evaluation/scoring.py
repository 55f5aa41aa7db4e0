"""Gathers a study's stored predictions, and scores them."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from tumorboard.data.cohort import Cohort, SetAside, rows_named
from tumorboard.data.profile import MOST_DESCRIBED, TableRecord
from tumorboard.data.shortcuts import unseen_shortcuts
from tumorboard.data.splits import SplitRecord
from tumorboard.data.views import with_views
from tumorboard.evaluation.panels import KEYS, Counts, FeatureSet, Fit, Panel, rows_of
from tumorboard.evaluation.predictions import Predictions
from tumorboard.evaluation.stored import ROW_KEYS, FitRecord, in_order_of, member_variant
from tumorboard.evaluation.subgroups import SUBGROUP_PREFIX, subgroup, subgroup_columns
from tumorboard.instructions.studies import PlannedFit, PlannedPanel
from tumorboard.made import PUBLIC
from tumorboard.outcomes.judged import Judged
from tumorboard.storage import (
    read_frame,
    read_json,
    read_record,
    write_csv,
    write_frame,
    write_json,
)


@dataclass
class Scored:
    """A study's panels, the leak-free first, and its tables. All have the panel's keys."""

    panels: list[Panel]
    # Every model's test rows, and each fold's own scores: the two that are published.
    predictions: pd.DataFrame
    fold_scores: pd.DataFrame
    # Also those of members, under their ensemble's family and with their number from 1.
    pseudo_values: pd.DataFrame
    # Each sample's `group`, its image and its subgroups.
    samples: pd.DataFrame

    def predictions_of(self, panel: Panel) -> Predictions:
        """Those of one panel, with what `samples` says of each row."""
        table, outcome = rows_of(self.predictions, panel), panel.outcome
        by_contender = table.groupby(["features", "model"], sort=False)
        rows = by_contender.get_group(next(iter(by_contender.indices))).reset_index(drop=True)
        probability = {
            key: outcome.probabilities_in(in_order_of(rows, own)) for key, own in by_contender
        }
        about = rows_of(self.samples, panel).drop(columns=["dataset", "evaluation"])
        rows = rows[[*ROW_KEYS, "patient", "label", *outcome.truth_columns]]
        return Predictions(
            outcome, rows.merge(about, "left", "sample", validate="m:1"), probability
        )

    def save(self, folder: Path) -> None:
        """Write it into a job's folder."""
        write_frame(self.predictions, folder / PUBLIC / "predictions.parquet")
        write_csv(self.fold_scores, folder / PUBLIC / "scores.csv")
        for name in _PRIVATE_TABLES:
            write_frame(getattr(self, name), folder / f"{name}.parquet")
        write_json(self.panels, folder / "panels.json")

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        tables = (read_frame(folder / f"{name}.parquet") for name in _PRIVATE_TABLES)
        predictions = read_frame(folder / PUBLIC / "predictions.parquet")
        return cls(read_json(list[Panel], folder / "panels.json"), predictions, *tables)


_PRIVATE_TABLES = ["fold_scores", "pseudo_values", "samples"]


@dataclass
class _Parts:
    predictions: list[pd.DataFrame] = field(default_factory=list)
    fold_scores: list[pd.DataFrame] = field(default_factory=list)
    pseudo_values: list[pd.DataFrame] = field(default_factory=list)
    samples: list[pd.DataFrame] = field(default_factory=list)


def score_study(planned: list[PlannedPanel], files: dict[str, Path]) -> Scored:
    """`files` are by the names under which the panels mention them."""
    parts = _Parts()
    panels = [_score_panel(panel, files, parts) for panel in planned]
    tables = {name: pd.concat(own, ignore_index=True) for name, own in vars(parts).items()}
    return Scored(sorted(panels, key=lambda panel: panel.leaks), **tables)


def _score_panel(planned: PlannedPanel, files: dict[str, Path], parts: _Parts) -> Panel:
    cohort = Cohort.load(files[planned.samples])
    panel, levels = _described(planned, cohort, files)
    images = cohort.samples.filter(["path", "image"])
    if planned.protocol.splits_views:
        cohort = with_views(cohort)
    about = cohort.samples[["sample"]].assign(group=cohort.groups()).join([images, levels])
    parts.samples.append(about.assign(dataset=panel.dataset, evaluation=panel.evaluation))

    rows = read_frame(files[planned.splits])
    truth = cohort.samples[["patient", "label", *cohort.outcome.truth_columns]]
    truth = truth.iloc[rows_named(cohort.samples["sample"], rows["sample"])]
    predictions = Predictions(cohort.outcome, rows.join(truth.reset_index(drop=True)))
    panel.fits = [
        _score_fit(fit, files[fit.file], panel, predictions, parts) for fit in planned.fits
    ]
    return panel


def _described(
    planned: PlannedPanel, cohort: Cohort, files: dict[str, Path]
) -> tuple[Panel, pd.DataFrame]:
    """The panel without its fits, and each sample's level in each subgroup."""
    tables = {name: files[file] for name, file in planned.feature_tables.items()}
    predictors = read_frame(files[planned.predictors]) if planned.predictors else None
    columns = subgroup_columns(planned.dataset, planned.subgroups, cohort, predictors)
    subgroups = [subgroup(column, cohort) for column in columns]
    features = {
        name: FeatureSet(planned.representations[name], read_record(TableRecord, path))
        for name, path in tables.items()
    }
    splits, predictors_read = (
        read_record(SplitRecord, files[planned.splits]),
        cohort.origin.layout.columns,
    )
    unused = {
        "gives the outcome away": planned.without,
        "the folds are split by it": [splits.column or ""],
    }
    set_aside = [
        SetAside(reason, own)
        for reason, names in unused.items()
        if (own := [column.name for column in predictors_read if column.name in names])
    ]
    layout = replace(cohort.origin.layout, columns=predictors_read[:MOST_DESCRIBED])
    panel = Panel(
        planned.dataset,
        planned.evaluation,
        planned.protocol,
        replace(cohort.origin, layout=layout, set_aside=cohort.origin.set_aside + set_aside),
        Counts.of(cohort),
        splits,
        [description for _, description in subgroups],
        unseen_shortcuts(cohort),
        features,
    )
    levels = {SUBGROUP_PREFIX + description.column: own for own, description in subgroups}
    return panel, pd.DataFrame(levels, index=cohort.samples.index)


def _score_fit(
    planned: PlannedFit, file: Path, panel: Panel, predictions: Predictions, parts: _Parts
) -> Fit:
    fit = Fit(planned.features, planned.candidates, read_record(FitRecord, file))
    variants, outcome = read_frame(file).groupby("variant"), panel.outcome

    def keyed(table: pd.DataFrame, model: str) -> pd.DataFrame:
        keys = [panel.dataset, fit.features, panel.evaluation, panel.optimistic, model]
        return table.assign(**dict(zip(KEYS, keys, strict=True)))[[*KEYS, *table]]

    def judged_as(variant: str, model: str, member: int) -> Judged:
        own = in_order_of(predictions.rows, variants.get_group(variant))
        judged = predictions.judged(outcome.probabilities_in(own))
        parts.pseudo_values.append(
            keyed(predictions.pseudo_values(judged), model).assign(member=member)
        )
        return judged

    largest = fit.candidates[-1]
    numbers = range(1, largest.members + 1)
    calls = np.array([judged_as(member_variant(n), largest.family, n).call for n in numbers])
    for candidate in fit.candidates:
        judged = judged_as(candidate.variant, candidate.name, 0)
        rows = predictions.rows.assign(**outcome.as_columns(judged.probability))
        rows["predicted"] = judged.call.astype(np.int8)
        parts.predictions.append(keyed(rows, candidate.name))
        parts.fold_scores.append(keyed(predictions.fold_scores(judged), candidate.name))
        if (size := candidate.members) > 1:
            votes = np.equal.outer(calls[:size], range(len(outcome.classes))).sum(axis=0)
            disagreeing = (votes * (size - votes)).sum(axis=1).mean()
            fit.disagreement[candidate.name] = disagreeing / (size * (size - 1))
    return fit
