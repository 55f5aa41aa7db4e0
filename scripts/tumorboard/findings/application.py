"""What a saved model's calls on new data came to."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from tumorboard.data.cohort import Cohort, LeftOut, rows_named
from tumorboard.data.columns import column_named
from tumorboard.data.profile import MOST_DESCRIBED, Description, describe
from tumorboard.errors import InputError
from tumorboard.evaluation.panels import Counts
from tumorboard.evaluation.predictions import Predictions
from tumorboard.evaluation.subgroups import SUBGROUP_PREFIX, subgroup, subgroup_columns
from tumorboard.findings.context import Finding, joined
from tumorboard.findings.curves import class_scores, confusion, curves_of
from tumorboard.findings.decision import Decision
from tumorboard.findings.errors import errors_of
from tumorboard.findings.resampling import Resampler, with_intervals
from tumorboard.instructions.studies import Applying
from tumorboard.outcomes.judged import Judged
from tumorboard.storage import write_frame, write_json

APPLICATION_FILE = "application.json"
_RESAMPLES = 2000


@dataclass
class Validation:
    """The new samples that have a label and got a call."""

    counts: Counts
    predictors: list[Description]
    missing: dict[str, int]
    subgroups: list[Description]
    # For samples and, if any has several, for patients: each metric and its bounds.
    scores: dict[str, dict[str, float]] = field(default_factory=dict)


@dataclass
class Application:
    """One `apply_to` data set."""

    dataset: str
    file: str
    samples: int
    # None where they are unknown.
    patients: int | None
    # By class.
    called: list[int]
    warned: int
    left_out: list[LeftOut]
    validation: Validation | None = None

    def save(self, tables: dict[str, pd.DataFrame], folder: Path) -> None:
        """Write it and its tables into a job's folder."""
        write_json(self, folder / APPLICATION_FILE)
        for name, table in tables.items():
            write_frame(table.assign(dataset=self.dataset), folder / f"{name}.parquet")


def application_of(
    settings: Applying,
    cohort: Cohort,
    features: pd.DataFrame,
    calls: pd.DataFrame,
    decision: Decision,
) -> tuple[Application, dict[str, pd.DataFrame]]:
    """It judges the very calls that are delivered. The tables are named as a panel's are."""
    outcome = cohort.outcome
    calls = calls.iloc[rows_named(calls["sample"], cohort.samples["sample"])].reset_index(drop=True)
    found = Application(
        settings.dataset,
        settings.published,
        len(calls),
        calls["patient"].nunique() if cohort.origin.patients_known else None,
        np.bincount(calls["predicted"].dropna().astype(int), None, len(outcome.classes)).tolist(),
        int((calls["warning"] != "").sum()),
        cohort.origin.left_out,
    )
    is_scored = cohort.is_labelled & calls["predicted"].notna().to_numpy()
    if not cohort.truth.weight[is_scored].any():
        return found, {}
    cohort, calls = cohort.take(is_scored), calls[is_scored].reset_index(drop=True)
    found.validation, levels = _described(settings, cohort, features)
    rows = cohort.samples.assign(group=cohort.groups(), repeat=0, fold=0).join(levels)
    samples, patient = Predictions(outcome, rows), pd.factorize(rows["patient"])[0]
    judged, resampler = _delivered(samples, calls, ""), Resampler(samples, _RESAMPLES)
    found.validation.scores["sample"] = resampler.with_intervals(judged)
    if patient.max() + 1 < len(rows):
        own = outcome.patient_rows(samples.truth, patient)
        patients = samples.take(own)
        by_patient = _delivered(patients, calls.iloc[own], "patient_")
        found.validation.scores["patient"] = with_intervals(patients, by_patient, _RESAMPLES)
    errors = errors_of(samples, judged, decision, found.validation.subgroups, _RESAMPLES)
    return found, joined([*_performance(samples, judged, resampler), *errors])


def _delivered(rows: Predictions, calls: pd.DataFrame, prefix: str) -> Judged:
    names = {prefix + name: name for name in (*rows.outcome.probability_columns, "predicted")}
    own = calls[list(names)].rename(columns=names)
    return Judged(rows.truth, rows.outcome.probabilities_in(own), own["predicted"].to_numpy(int))


def _performance(samples: Predictions, judged: Judged, resampler: Resampler) -> Iterator[Finding]:
    yield from curves_of(samples.outcome, judged, resampler)
    yield "confusion", confusion(samples, judged)
    if len(samples.outcome.curve_classes) > 1:
        yield "per_class", class_scores(samples, judged, _RESAMPLES)
    yield from samples.outcome.findings(judged, samples.rows["sample"].to_numpy())


def _described(
    settings: Applying, cohort: Cohort, features: pd.DataFrame
) -> tuple[Validation, pd.DataFrame]:
    """Who was scored, and each one's level in each subgroup."""
    names = [column.name for column in cohort.origin.layout.columns if column.name in features]
    rows = rows_named(features["sample"], cohort.samples["sample"])
    predictors, known = (
        features[names].iloc[rows].reset_index(drop=True),
        features if names else None,
    )
    columns = subgroup_columns(settings.dataset, settings.subgroups, cohort, known)
    for name in settings.training_subgroups:
        # The report says which of them the new data lack.
        with suppress(InputError):
            columns.append(column_named(name, "subgroups", cohort, known))
    subgroups = [subgroup(own, cohort) for own in {own.name: own for own in columns}.values()]
    gaps = predictors.isna().sum()
    validation = Validation(
        Counts.of(cohort),
        [describe(predictors[name], cohort) for name in names[:MOST_DESCRIBED]],
        gaps[gaps > 0].to_dict(),
        [description for _, description in subgroups],
    )
    levels = {SUBGROUP_PREFIX + description.column: own for own, description in subgroups}
    return validation, pd.DataFrame(levels, index=cohort.samples.index)
