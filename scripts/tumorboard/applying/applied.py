"""Applies a study's saved model to one of its `apply_to` data sets."""

from pathlib import Path
from typing import Any

import pandas as pd

from tumorboard.applying.new_data import read_new_table, refuse_overlap
from tumorboard.applying.saved import SavedModel
from tumorboard.data.cohort import Cohort
from tumorboard.errors import InputError
from tumorboard.storage import read_facts, read_frame


def apply_model(
    model: SavedModel, training: Path, new: list[Path], tables: list[Path], settings: dict[str, Any]
) -> pd.DataFrame:
    """The calls. For images, `new` has the sample tables of the images and of their cases.

    For a table it has the downloaded file, if any.
    """
    if "columns" in model.card:
        listed = cohort = read_new_table(model.card, settings["entry"], *new)
        features = cohort.feature_table()
    else:
        listed, cohort = _stored(new[0]), _stored(new[-1])
        features = read_frame(tables[settings["features"].index(model.card["features"])])
        check_cases(model.card, cohort, settings["dataset"])
    if (cohort.samples["label"] >= 0).all():
        refuse_overlap(
            _stored(training), listed, settings["dataset"], settings["independent_patients"]
        )
    return model.predict(cohort.samples, features)


def check_cases(card: dict[str, Any], cohort: Cohort, name: object) -> None:
    """Features of one image are not those of a case's two magnifications."""
    if card["joins_cases"] != ("images_joined" in cohort.facts):
        remedy = (
            "a sheet with patients at two magnifications"
            if card["joins_cases"]
            else "one magnification"
        )
        raise InputError(f"{name} must have {remedy}, as the model's training data had.")


def _stored(samples: Path) -> Cohort:
    return Cohort(read_frame(samples), read_facts(samples))
