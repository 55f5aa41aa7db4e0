"""Reads a user's table."""

from pathlib import Path
from typing import Any

import pandas as pd

from tumorboard.data.cohort import FEATURE_KEYS, Cohort, sample_table
from tumorboard.data.identifiers import identifier_columns, patient_column, patient_ids
from tumorboard.data.labels import Labels, read_labels
from tumorboard.data.sheets import Sheet, read_sheet
from tumorboard.data.values import expected_columns, typed_columns
from tumorboard.errors import InputError
from tumorboard.provenance import checksum


def read_table(settings: dict[str, Any], fetched: Path | None = None) -> Cohort:
    """Every column is a feature, but for the label, identifiers and those to ignore.

    For a table to be predicted, `new` in the settings has the model's `columns`, and how its
    training table was read.
    """
    path, new = fetched or Path(settings["table"]), settings.get("new", {})
    known = list(new["columns"])[:20] if new else [settings.get("label", "label")]
    sheet = read_sheet(path, known, settings.get("columns"), settings.get("sheet"))
    labels = read_labels(sheet, settings)
    ignored = {sheet.find(name, "ignore") for name in settings.get("ignore", [])}
    identifiers = [name for name in identifier_columns(sheet) if name != labels.column]
    patient = patient_column(sheet, settings, ignored)
    set_aside = {*ignored, *identifiers, *FEATURE_KEYS, patient}
    if new:
        features = expected_columns(sheet, new["columns"], settings.get("decimal"))
    else:
        features = _features(sheet, {*set_aside, labels.column}, settings)

    samples = _sample_names(sheet, identifiers)
    table = sample_table(
        sheet.cells[[name for name in sheet.cells.columns if name in set_aside]],
        sample=samples,
        patient=patient_ids(sheet, patient) if patient else samples,
        label=labels.values,
    )
    facts = cohort_facts(labels, patient) | {"checksum": checksum(path)} | settings.get("facts", {})
    cohort = Cohort(table, facts, features)
    return _complete_rows(cohort, path) if settings.get("missing") == "drop" and not new else cohort


def cohort_facts(labels: Labels, patient: str | None) -> dict[str, Any]:
    """What the report says of a user's data, and how to read more of the same kind."""
    return {
        "classes": labels.classes,
        "patients_known": patient is not None,
        "patient_column": patient,
        "reading": {"label": labels.column, "patient": patient} | labels.sides,
    }


def _features(sheet: Sheet, set_aside: set[str | None], settings: dict[str, Any]) -> pd.DataFrame:
    has_values = sheet.cells.notna().any()
    names = [name for name in sheet.cells.columns if name not in set_aside and has_values[name]]
    if not names:
        raise InputError(f"{sheet.path} has no column left to learn from.")
    categorical = {sheet.find(name, "categorical") for name in settings.get("categorical", [])}
    return typed_columns(sheet, names, categorical | sheet.categorical, settings.get("decimal"))


def _sample_names(sheet: Sheet, identifiers: list[str]) -> list[str]:
    for name in identifiers:
        if sheet.cells[name].nunique() == len(sheet.cells) and not name.startswith("Unnamed"):
            return sheet.cells[name].astype("str").tolist()
    return [f"row-{number}" for number in range(1, len(sheet.cells) + 1)]


def _complete_rows(cohort: Cohort, path: Path) -> Cohort:
    is_complete = cohort.features.notna().all(axis=1)
    samples, features = (
        t[is_complete].reset_index(drop=True) for t in (cohort.samples, cohort.features)
    )
    if samples["label"].nunique() < 2:
        raise InputError(f"{path}: 'missing: drop' leaves a class with no rows. Use 'impute'.")
    excluded = {"had missing values": int((~is_complete).sum())}
    return Cohort(
        samples,
        cohort.facts | {"excluded": excluded, "patients_read": cohort.samples["patient"].nunique()},
        features,
    )
