"""Describes a panel: one data set under one evaluation, whose models share their folds."""

from pathlib import Path
from typing import Any

import pandas as pd

from tumorboard.data.profile import describe
from tumorboard.data.text import folded
from tumorboard.errors import InputError, suggestion
from tumorboard.storage import read_frame

Panel = dict[str, Any]

SUBGROUP_PREFIX = "by "
_MOST_DISTINCT_NUMBERS = 10


def describe_panel(panel: Panel, cohort: pd.DataFrame, facts: dict[str, Any]) -> Panel:
    """The panel with what the report needs to know of its cohort and its splits."""
    label = cohort["label"].to_numpy()
    subgroups = cohort.filter(regex=f"^{SUBGROUP_PREFIX}")
    counts = {
        "samples": cohort.groupby("label").size().tolist(),
        "patients": cohort.groupby("label")["patient"].nunique().tolist(),
        "all_patients": cohort["patient"].nunique(),
        "has_images": "path" in cohort,
        "table_one": [
            row
            for name, column in subgroups.items()
            for row in describe(column.rename(name.removeprefix(SUBGROUP_PREFIX)), label)
        ],
    }
    protocol = panel["protocol"]
    leaks = protocol["leaks"] or protocol["scheme"] == "official" or facts["shared_patients"]
    return panel | facts | counts | {"optimistic": bool(leaks)}


def with_subgroups(samples: pd.DataFrame, panel: Panel, features: Path) -> pd.DataFrame:
    """The sample table with a `by <name>` column of text for each of the panel's `subgroups`."""
    if not panel["subgroups"]:
        return samples
    available = dict(samples.items())
    if "path" not in samples:
        available |= dict(read_frame(features).items())
    by_folded = {folded(name): column for name, column in available.items()}
    for name in panel["subgroups"]:
        if folded(name) not in by_folded:
            hint = suggestion(name, available)
            raise InputError(
                f"{panel['dataset']} has no column '{name}' (from 'subgroups:'). {hint}"
            )
    return samples.assign(
        **{SUBGROUP_PREFIX + n: _levels(by_folded[folded(n)]) for n in panel["subgroups"]}
    )


def _levels(column: pd.Series) -> pd.Series:
    """Categories as they are, and numbers with many values in thirds."""
    numbers = pd.to_numeric(column.astype("str"), errors="coerce")
    if numbers.count() < column.count():
        return column.astype("str").map(folded, na_action="ignore").fillna("missing")
    third = numbers
    if numbers.nunique() > _MOST_DISTINCT_NUMBERS:
        third = pd.qcut(numbers, 3, labels=False, duplicates="drop").fillna(numbers * 0)
    spans = numbers.groupby(third).agg(
        lambda own: " to ".join(dict.fromkeys(f"{n:g}" for n in (own.min(), own.max())))
    )
    return third.map(spans).fillna("missing").astype("str")
