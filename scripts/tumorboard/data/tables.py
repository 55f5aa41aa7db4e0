"""Reads a user's table."""

from pathlib import Path
from typing import Any

from tumorboard.data.cohort import FEATURE_KEYS, Cohort, sample_table
from tumorboard.data.identifiers import identifier_columns, patient_column, patient_ids
from tumorboard.data.labels import binary_labels
from tumorboard.data.sheets import read_sheet
from tumorboard.data.values import typed_columns
from tumorboard.errors import InputError


def read_table(settings: dict[str, Any], fetched: Path | None = None) -> Cohort:
    """Every column is a feature, but for the label, identifiers and those to ignore."""
    path = fetched or Path(settings["table"])
    sheet = read_sheet(
        path, settings.get("label", "label"), settings.get("columns"), settings.get("sheet")
    )
    label = sheet.find(settings.get("label", sheet.label), "label")
    labels, classes = binary_labels(
        sheet.filled(label, "Label each row, or delete it."), settings, f"{path}, column '{label}'"
    )
    ignored = {sheet.find(name, "ignore") for name in settings.get("ignore", [])}
    categorical = {sheet.find(name, "categorical") for name in settings.get("categorical", [])}
    categorical |= sheet.categorical
    identifiers = [name for name in identifier_columns(sheet) if name != label]
    patient = patient_column(sheet, settings.get("patient"), ignored)
    set_aside = {*ignored, *identifiers, *FEATURE_KEYS, label, patient}
    has_values = sheet.cells.notna().any()
    names = [name for name in sheet.cells.columns if name not in set_aside and has_values[name]]
    if not names:
        raise InputError(f"{path} has no column left to learn from.")

    unique_ids = [
        name
        for name in identifiers
        if sheet.cells[name].nunique() == len(sheet.cells) and not name.startswith("Unnamed")
    ]
    samples = (
        sheet.cells[unique_ids[0]].astype("str")
        if unique_ids
        else [f"row-{number}" for number in range(1, len(labels) + 1)]
    )
    cohort = Cohort(
        sample_table(
            sheet.cells[[name for name in sheet.cells.columns if name in set_aside - {label}]],
            sample=samples,
            patient=patient_ids(sheet, patient) if patient else samples,
            label=labels,
        ),
        {"classes": classes, "patients_known": patient is not None, "patient_column": patient}
        | settings.get("facts", {}),
        typed_columns(sheet, names, categorical, settings.get("decimal")),
    )
    return _complete_rows(cohort, path) if settings.get("missing") == "drop" else cohort


def _complete_rows(cohort: Cohort, path: Path) -> Cohort:
    is_complete = cohort.features.notna().all(axis=1)
    samples, features = (
        t[is_complete].reset_index(drop=True) for t in (cohort.samples, cohort.features)
    )
    if samples["label"].nunique() < 2:
        raise InputError(f"{path}: 'missing: drop' leaves a class with no rows. Use 'impute'.")
    excluded = {"had missing values": int((~is_complete).sum())}
    return Cohort(samples, cohort.facts | {"excluded": excluded}, features)
