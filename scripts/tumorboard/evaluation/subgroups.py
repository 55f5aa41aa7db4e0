"""The columns by which a report breaks the scores down."""

import pandas as pd

from tumorboard.data.cohort import Cohort
from tumorboard.data.columns import as_levels, column_named
from tumorboard.data.profile import Description, describe, spellings
from tumorboard.errors import InputError

# Marks a subgroup's column among those that a study keeps of its samples.
SUBGROUP_PREFIX = "by "

_MOST_DISTINCT_NUMBERS = 10
_PARTS = {
    1: ["all"],
    2: ["lower part", "upper part"],
    3: ["lowest third", "middle third", "highest third"],
}


def subgroup_columns(
    dataset: str, names: list[str], cohort: Cohort, predictors: pd.DataFrame | None
) -> list[pd.Series]:
    """The columns that a data set's `subgroups` names."""
    try:
        return [column_named(name, "subgroups", cohort, predictors) for name in names]
    except InputError as error:
        raise InputError(f"Data set {dataset}: {error}") from None


def subgroup(column: pd.Series, cohort: Cohort) -> tuple[pd.Series, Description]:
    """Each sample's level, and the levels in order. Numbers with many values go in thirds."""
    numbers, anonymous = pd.to_numeric(column.astype("str"), errors="coerce"), {}
    if numbers.count() < column.count():
        levels = as_levels(column)
        written = column.astype("str").str.strip().groupby(levels).first().to_dict()
        levels, order = levels.map(written | spellings(column, cohort)), []
    else:
        is_cut = numbers.nunique() > _MOST_DISTINCT_NUMBERS
        part = pd.qcut(numbers, 3, labels=False, duplicates="drop") if is_cut else numbers
        spans = numbers.groupby(part.fillna(numbers * 0)).agg(
            lambda own: " to ".join(dict.fromkeys(f"{n:g}" for n in (own.min(), own.max())))
        )
        levels, order = part.fillna(numbers * 0).map(spans), spans.tolist()
        anonymous = dict(zip(order, _PARTS[len(order)], strict=True)) if is_cut else {}
    levels = levels.astype("str").fillna("missing").rename(column.name)
    description = describe(levels, cohort)
    places = {name: place for place, name in enumerate(order)} | {"missing": len(order) + 1}
    description.levels.sort(key=lambda level: places.get(level.name, 0))
    if anonymous:
        description.quartiles = describe(numbers, cohort).quartiles
    for level in description.levels:
        level.anonymous = anonymous.get(level.name)
    return levels, description
