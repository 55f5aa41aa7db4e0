"""`tumorboard predict`: a saved model on new files, without Snakemake."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import pandas as pd

from tumorboard.job import staged
from tumorboard.applying.applied import check_cases
from tumorboard.applying.image_features import image_features
from tumorboard.applying.new_data import read_new_table
from tumorboard.applying.saved import SavedModel, model_folder
from tumorboard.data.cases import cases_of
from tumorboard.data.cohort import Cohort
from tumorboard.data.decoding import with_pixel_digests
from tumorboard.data.images import read_images
from tumorboard.errors import InputError
from tumorboard.storage import write_csv


def predict(model: Path, files: list[Path], output: Path | None = None, **reading: Any) -> None:
    """Write a probability and a call for each sample and patient."""
    for file in files:
        if not file.exists():
            raise InputError(f"{file} does not exist.")
        if output and output.exists() and output.samefile(file):
            raise InputError(f"{output} is also an input. Choose another --output.")
    saved = SavedModel.load(model)
    # Progress bars must not end up in the CSV.
    with redirect_stdout(sys.stderr):
        if "columns" in saved.card:
            entry = reading | {"reader": "tumorboard.data.tables:read_table"}
            cohort = _together(files, [read_new_table(saved.card, entry, file) for file in files])
            table = saved.predict(cohort.samples, cohort.feature_table())
        else:
            table = _predict_images(saved, model_folder(model), files, reading)
    if output is None:
        write_csv(table, sys.stdout)
        return
    with staged({"calls": output}) as drafts:
        write_csv(table, drafts["calls"])


def _predict_images(
    saved: SavedModel, folder: Path, files: list[Path], reading: dict[str, Any]
) -> pd.DataFrame:
    threads = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    settings = reading | {"new": saved.card["reading"]}
    images = _together(files, [read_images(settings | {"images": file}) for file in files])
    images.samples = with_pixel_digests(images.samples, threads)
    if saved.card["joins_cases"]:
        check_cases(saved.card, cases_of(images), files[0])
    return saved.predict(*image_features(images, saved.card, folder, threads))


def _together(files: list[Path], cohorts: list[Cohort]) -> Cohort:
    """One cohort. Where two files use one name for a sample, each gets its file in front."""
    if pd.concat(cohort.samples["sample"] for cohort in cohorts).duplicated().any():
        if len(set(files)) < len(files):
            raise InputError("A file is named twice. Name each once.")
        for file, cohort in zip(files, cohorts, strict=True):
            for column in ["sample"] if cohort.facts["patients_known"] else ["sample", "patient"]:
                cohort.samples[column] = f"{file}:" + cohort.samples[column]
    features = pd.concat([cohort.features for cohort in cohorts], ignore_index=True)
    samples = pd.concat([cohort.samples for cohort in cohorts], ignore_index=True)
    return Cohort(samples, cohorts[0].facts, features)
