"""Reads new samples as a saved model expects them, and refuses those that it trained on."""

from pathlib import Path
from typing import Any

import pandas as pd

from tumorboard.data.cohort import Cohort
from tumorboard.data.text import folded
from tumorboard.errors import InputError, listed
from tumorboard.loading import load


def read_new_table(
    card: dict[str, Any], entry: dict[str, Any], fetched: Path | None = None
) -> Cohort:
    """The model's columns, matched by name. Its label and patient columns count where present."""
    new = {"columns": card["columns"]} | card["reading"]
    cohort: Cohort = load(entry["reader"])(entry | {"new": new}, fetched)
    if absent := [name for name in card["columns"] if name not in cohort.features]:
        raise InputError(f"'{entry['source']}' lacks the model's columns {listed(absent)}.")
    return cohort


def refuse_overlap(training: Cohort, new: Cohort, name: str, independent_patients: bool) -> None:
    """A validation on patients or images that the model has seen would be a leak."""
    old, samples = training.samples, new.samples
    if "pixel_digest" in samples:
        seen = samples["sample"][samples["pixel_digest"].isin(old["pixel_digest"])]
        if not seen.empty:
            raise InputError(
                f"'{name}' cannot validate the model: its images {listed(seen, 20)} are also "
                "training images. Remove them."
            )
    if independent_patients or not (
        training.facts.get("patient_column") and new.facts.get("patient_column")
    ):
        return
    seen = samples["patient"][_comparable(samples["patient"]).isin(_comparable(old["patient"]))]
    if not seen.empty:
        raise InputError(
            f"'{name}' cannot validate the model: its patients {listed(seen.unique(), 20)} are "
            "also training patients. Remove them or, if the two cohorts number their patients "
            "independently, set 'apply: {independent_patients: true}'."
        )


def _comparable(patients: pd.Series) -> pd.Series:
    """A spreadsheet may have taken the leading zeros from one of the two files."""
    return patients.map(folded).str.lstrip("0").str.removesuffix(".0")
