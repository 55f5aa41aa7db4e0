"""Turns a sheet's columns of text into numbers and categories."""

import sys

import numpy as np
import pandas as pd

from tumorboard.data.sheets import Sheet
from tumorboard.data.text import folded
from tumorboard.errors import InputError, listed, suggestion

MOST_CATEGORIES = 100

_SPACES = " \u00a0\u202f\u2009'\u2019"
# Within a column of numbers only: elsewhere "-" is a negative finding.
_DASHES = ["-", ".", "–", "—", "--"]
_PLAIN_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"


def typed_columns(
    sheet: Sheet,
    names: list[str],
    categorical: set[str],
    decimal: str | None,
    *,
    rest_are_numbers: bool = False,
) -> pd.DataFrame:
    """The named columns as floats or categories. A stray word among numbers is an error."""
    # An embedding's thousands of floats need nothing done to them one by one.
    kinds = sheet.cells.dtypes.to_dict()
    floats = {name for name in names if kinds[name] in (np.float32, np.float64)} - categorical
    cells = {name: sheet.cells[name] for name in names if name not in floats}
    text = {
        name: values
        for name, values in cells.items()
        if name not in categorical and not pd.api.types.is_numeric_dtype(values)
    }
    has_commas = any(values.str.contains(",", regex=False).any() for values in text.values())
    marks = {"."}
    if decimal or has_commas:
        marks = {decimal} if decimal else {m for values in text.values() for m in _marks(values)}
    columns = {}
    for name, values in cells.items():
        if name in text:
            values = _numbers(sheet, name, marks, rest_are_numbers)
        if values is None or name in categorical:
            columns[name] = _categories(sheet, name, asked_for=name in categorical)
        else:
            columns[name] = values.astype(float)
    kept = sheet.cells[[name for name in names if name in floats]]
    table = pd.concat([kept, pd.DataFrame(columns, index=kept.index)], axis=1)[names]
    too_large = table.select_dtypes("number").abs() > 1e30
    if too_large.any(axis=None):
        name = too_large.any().idxmax()
        raise _bad_cell(sheet, name, too_large[name].idxmax(), "is out of range. Correct it.")
    return table.reset_index(drop=True)


def expected_columns(
    sheet: Sheet, expected: dict[str, list[str] | None], decimal: str | None
) -> pd.DataFrame:
    """A model's columns, found by name. `expected` has the categories of those that have any."""
    present = {folded(name): name for name in sheet.cells.columns}
    if absent := [name for name in expected if folded(name) not in present]:
        hint = suggestion(absent[0], sheet.cells.columns)
        raise InputError(f"{sheet.path} lacks the model's columns {listed(absent)}. {hint}")
    own = {name: present[folded(name)] for name in expected}
    categorical = {own[name] for name, levels in expected.items() if levels is not None}
    table = typed_columns(sheet, list(own.values()), categorical, decimal, rest_are_numbers=True)
    table.columns = list(expected)
    for name, levels in expected.items():
        values = table[name].dropna()
        if levels is not None and not (unseen := values[~values.isin(levels)]).empty:
            problem = (
                f"{sheet.path}, column '{name}': the model never saw {listed(unseen.unique())}"
            )
            if len(unseen) > max(2, len(values) / 2):
                raise InputError(f"{problem}. Spell them as in training: {listed(levels)}.")
            print(f"{problem}, which count as missing.", file=sys.stderr)
    return table


def _pattern(mark: str) -> str:
    grouping = "," if mark == "." else "."
    whole = rf"(\d+|[1-9]\d{{0,2}}([{grouping}{_SPACES}]\d{{3}})+)"
    return rf"[+−-]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][+−-]?\d+)?"


def _marks(values: pd.Series) -> set[str]:
    """The decimal marks that some cell leaves no doubt of. `1,234` could be either."""
    point, comma = (values.str.fullmatch(_pattern(mark)) for mark in ".,")
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def _numbers(sheet: Sheet, name: str, table_marks: set[str], must_be: bool) -> pd.Series | None:
    """A column as numbers, or None if it holds categories."""
    column = sheet.cells[name]
    if table_marks == {"."} and (column.isna() | column.str.fullmatch(_PLAIN_NUMBER)).all():
        return column.astype("float64[pyarrow]").astype(float)
    values = column[column.notna() & ~column.isin(_DASHES)]
    valid = {mark: values.str.fullmatch(_pattern(mark)) for mark in ".,"}
    if not must_be and (valid["."] | valid[","]).sum() <= len(values) / 2:
        return None
    marks = _marks(values) or table_marks
    with_comma = values[values.str.contains(",", regex=False) & valid[","]]
    if len(marks) == 1:
        (mark,) = marks
    elif _marks(values) or with_comma.empty:
        mark = max(valid, key=lambda mark: valid[mark].sum())
    else:
        problem = "could have a decimal or a thousands comma. Set 'decimal:' to ',' or '.'."
        raise _bad_cell(sheet, name, with_comma.index[0], problem)
    if not valid[mark].all():
        problem = (
            "is not a number like the rest of the column. Correct or empty the cell, "
            "or list the column under 'categorical:' or 'ignore:'."
        )
        raise _bad_cell(sheet, name, values.index[~valid[mark]][0], problem)
    plain = values.str.replace("−", "-").str.replace(rf"[^\deE+{mark}-]", "", regex=True)
    return plain.str.replace(",", ".").astype(float).reindex(column.index)


def _categories(sheet: Sheet, name: str, *, asked_for: bool) -> pd.Series:
    values = sheet.cells[name].astype("str")
    values = values.map(
        {value: folded(value).removesuffix(".0") for value in values.dropna().unique()}
    )
    count = values.nunique()
    if count > MOST_CATEGORIES or (not asked_for and count > max(10, values.count() / 2)):
        raise InputError(
            f"{sheet.path}, column '{name}': {count:,} different values that are not numbers, "
            f"such as '{sheet.cells[name].dropna().iloc[0]}'. That is too many for categories. "
            "List the column under 'ignore:', or write it as plain numbers."
        )
    return values.astype("category")


def _bad_cell(sheet: Sheet, name: str, row: int, problem: str) -> InputError:
    cell = sheet.cells.at[row, name]
    return InputError(f"{sheet.path}, row {row}, column '{name}': '{cell}' {problem}")
