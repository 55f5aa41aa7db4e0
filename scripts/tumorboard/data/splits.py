"""An evaluation's splits, as a table of test rows: `repeat`, `fold` and `sample`.

A fold trains on every sample that it does not test.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tumorboard.data.cohort import FEATURE_KEYS, groups_of
from tumorboard.data.folds import TooFewGroupsError, holdout, kfold
from tumorboard.data.listing import files_under
from tumorboard.data.text import folded, read_text
from tumorboard.data.views import with_views
from tumorboard.errors import InputError, listed, suggestion

Fold = tuple[int, int, np.ndarray]


def make_splits(
    samples: pd.DataFrame,
    settings: dict[str, Any],
    classes: list[str],
    columns: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The splits and facts about them. `columns` are a table's features, for `split_by`."""
    facts: dict[str, Any] = {}
    if settings["with_views"]:
        samples = with_views(samples)
    if settings["scheme"] == "official":
        folds = list(_official_folds(samples, Path(settings["lists"])))
    else:
        key, facts["split_column"] = _split_key(samples, columns, settings["split_by"])
        groups = groups_of(samples.assign(split_key=key), "split_key")
        try:
            folds = list(_drawn_folds(samples["label"].to_numpy(), groups, settings))
        except TooFewGroupsError as error:
            raise _too_few(error, settings, classes) from None

    patients, groups, label = (
        pd.factorize(samples["patient"])[0],
        groups_of(samples),
        samples["label"].to_numpy(),
    )

    def counts(rows: np.ndarray) -> list[int]:
        return [int(rows.sum()), int(label[rows].sum()), len(np.unique(patients[rows]))]

    fold_counts: list[dict[str, Any]] = [
        {"repeat": repeat, "fold": fold, "training": counts(~test), "test": counts(test)}
        | {"shared": len(np.intersect1d(groups[test], groups[~test]))}
        for repeat, fold, test in folds
    ]
    tested = np.mean([test.mean() for _, _, test in folds])
    facts |= {
        "folds": len(folds),
        "shared_patients": float(np.mean([fold["shared"] for fold in fold_counts])),
        "fold_counts": fold_counts,
        "test_train_ratio": float(tested / (1 - tested)),
    }
    tables = [
        pd.DataFrame({"repeat": repeat, "fold": fold, "sample": samples["sample"][test]})
        for repeat, fold, test in folds
    ]
    return pd.concat(tables, ignore_index=True), facts


def _split_key(
    samples: pd.DataFrame, columns: pd.DataFrame | None, name: str
) -> tuple[pd.Series, str]:
    available = dict(samples.drop(columns=["label", "pixel_digest"], errors="ignore").items())
    if columns is not None:
        available |= dict(columns.drop(columns=FEATURE_KEYS).items())
    column = next((column for column in available if folded(column) == folded(name)), None)
    if column is None:
        raise InputError(f"'split_by: {name}' names no column. {suggestion(name, available)}")
    values = available[column]
    if values.isna().any():
        unknown = listed(samples["sample"][values.isna()])
        raise InputError(f"'split_by: {name}': the column is empty for {unknown}. Fill it in.")
    return values if name in ("sample", "patient") else values.astype("str").map(folded), column


def _drawn_folds(
    labels: np.ndarray, groups: np.ndarray, settings: dict[str, Any]
) -> Iterator[Fold]:
    for repeat in range(settings["repeats"]):
        rng = np.random.default_rng([settings["seed"], repeat])
        if settings["scheme"] == "holdout":
            yield repeat, 0, holdout(labels, groups, settings["test_fraction"], rng)
        else:
            fold_of = kfold(labels, groups, settings["folds"], rng)
            yield from ((repeat, fold, fold_of == fold) for fold in range(settings["folds"]))


def _too_few(error: TooFewGroupsError, settings: dict[str, Any], classes: list[str]) -> InputError:
    unit = settings["split_by"]
    plural = f"{unit}s" if unit in ("patient", "sample", "slide", "site") else f"values of '{unit}'"
    what = f"{settings['folds']} folds" if settings["scheme"] == "kfold" else "a holdout split"
    remedy = f"Set 'folds: {error.found}', or add data." if error.found > 1 else "Add data."
    return InputError(
        f"Too few {plural} for {what}: each class needs {error.needed}, and "
        f"'{classes[error.label]}' has {error.found}. {remedy}"
    )


def _official_folds(samples: pd.DataFrame, folder: Path) -> Iterator[Fold]:
    """BreakHis's five lists. They are five holdout splits, whose test sets overlap."""
    lists = {path.name: path for path in files_under(folder)}
    for fold in range(5):
        name = f"dsfold{fold + 1}.txt"
        if name not in lists:
            raise InputError(f"{folder} has no {name}. Point 'official_folds:' at the five lists.")
        lines = [line.strip().split("|") for line in read_text(lists[name]).splitlines()]
        roles = samples["sample"].map({Path(line[0]).stem.upper(): line[-1] for line in lines})
        if not roles.isin(["train", "test"]).all():
            absent = listed(samples["sample"][~roles.isin(["train", "test"])], most=3)
            raise InputError(f"{lists[name]} does not place {absent}. Is it BreakHis's own list?")
        if len(set(zip(roles, samples["label"], strict=True))) < 4:
            raise InputError(
                f"Too few patients for the official folds: fold {fold + 1} lacks a class on one "
                "side in this partial copy. Use the whole of BreakHis, or 'scheme: kfold'."
            )
        yield 0, fold, (roles == "test").to_numpy()
