"""Reads a table as its user saved it, into named columns of text."""

import csv
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from tumorboard.data.declared import read_declared
from tumorboard.data.listing import WORKBOOK_SUFFIXES
from tumorboard.data.text import DELIMITERS, Row, delimited_rows, folded, read_text
from tumorboard.errors import InputError, listed, suggestion
from tumorboard.storage import read_frame

MOST_BYTES = 2**30
MOST_ROWS = 1_000_000
MOST_COLUMNS = 100_000
_HEADER_WITHIN_ROWS = 50
_MISSING = ["", "?", "na", "n/a", "#n/a", "nan", "null", "<na>", "\\n"]


class HeaderlessError(InputError):
    """No row has any of the column names that were looked for."""


@dataclass
class Sheet:
    """A table's cells, indexed by their row in the file. Missing cells are NaN."""

    path: Path
    cells: pd.DataFrame
    # What an ARFF or KEEL file declares.
    label: str = "label"
    categorical: frozenset[str] = frozenset()

    def find(self, name: str, setting: str) -> str:
        """The column that a setting names."""
        for column in self.cells.columns:
            if folded(column) == folded(name):
                return column
        hint = suggestion(name, self.cells.columns)
        raise InputError(f"{self.path} has no column '{name}' (from '{setting}:'). {hint}")

    def has_values(self, name: str) -> bool:
        """Whether there is such a column, and something in it."""
        columns = [column for column in self.cells.columns if folded(column) == folded(name)]
        return bool(self.cells[columns].notna().any(axis=None))

    def filled(self, column: str, remedy: str) -> pd.Series:
        """A column as text, in which no cell may be missing."""
        values = self.cells[column]
        if values.isna().any():
            rows = listed(values.index[values.isna()])
            raise InputError(f"{self.path}, row {rows}: no value in column '{column}'. {remedy}")
        return values.astype("str")


def read_sheet(
    path: Path, known: list[str], names: list[str] | None = None, worksheet: str | None = None
) -> Sheet:
    """Read CSV, TSV, xlsx, Parquet, ARFF or KEEL. The header is the first row with a known name."""
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than 1 GiB, the limit for a table.")
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers", ".sav", ".dta", ".gz", ".zip"):
        raise InputError(f"{path}: {suffix} files cannot be read. Save it as xlsx or CSV.")
    declared: dict[str, Any] = {}
    try:
        if suffix in (".arff", ".dat"):
            header = read_declared(path)
            declared = {"label": header.label, "categorical": frozenset(header.categorical)}
            cells = _under_header(path, header.rows, [header.label], header.names)
        elif suffix in (".parquet", ".pq"):
            cells = _parquet_cells(path)
        elif suffix in WORKBOOK_SUFFIXES:
            cells = _under_header(path, _workbook_rows(path, known, worksheet), known, names)
        else:
            cells = _under_header(path, _text_rows(path, known, names), known, names)
    except (csv.Error, zipfile.BadZipFile, pa.ArrowInvalid) as error:
        raise InputError(f"{path} cannot be read ({error}). Save it again.") from error
    if cells.empty:
        raise InputError(f"{path} has no rows of data.")
    if len(cells) > MOST_ROWS or cells.shape[1] > MOST_COLUMNS:
        raise InputError(f"{path} exceeds {MOST_ROWS:,} rows or {MOST_COLUMNS:,} columns.")
    return Sheet(path, cells, **declared)


def _parquet_cells(path: Path) -> pd.DataFrame:
    frame = read_frame(path)
    frame = frame.reset_index(drop=not any(frame.index.names)).rename(
        columns=lambda c: str(c).strip()
    )
    frame.index += 1
    for name in frame.select_dtypes(exclude="number").columns:
        frame[name] = _tidy(frame[name].astype("str"))
    return frame


def _text_rows(path: Path, known: list[str], names: list[str] | None) -> list[Row]:
    text = read_text(path)

    def fit(delimiter: str) -> tuple[bool, int]:
        rows: list[Row] = []
        with suppress(csv.Error):
            rows += islice(delimited_rows(text, delimiter), _HEADER_WITHIN_ROWS)
        header = None if names else _header_position(rows, known)
        return header is not None, sum(len(cells) for _, cells in rows)

    return list(delimited_rows(text, max(DELIMITERS, key=fit)))


def _workbook_rows(path: Path, known: list[str], worksheet: str | None) -> list[Row]:
    from openpyxl import load_workbook

    workbook = load_workbook(path, read_only=True, data_only=True)
    if worksheet is not None and worksheet not in workbook.sheetnames:
        hint = suggestion(worksheet, workbook.sheetnames)
        raise InputError(f"{path} has no sheet '{worksheet}'. {hint}")
    pages = {}
    for page in [workbook[worksheet]] if worksheet else workbook.worksheets:
        page.reset_dimensions()
        rows = [
            (number, ["" if value is None else str(value).strip() for value in values])
            for number, values in enumerate(page.iter_rows(values_only=True), start=1)
        ]
        rows = [(number, cells) for number, cells in rows if any(cells)]
        width = max((len(cells) for _, cells in rows), default=0)
        if rows:
            pages[page.title] = [(n, cells + [""] * (width - len(cells))) for n, cells in rows]
    with_header = [t for t, rows in pages.items() if _header_position(rows, known) is not None]
    candidates = with_header or list(pages)
    if len(candidates) > 1:
        raise InputError(f"{path} has several sheets ({listed(candidates)}). Name one in 'sheet:'.")
    return pages[candidates[0]] if candidates else []


def _header_position(rows: list[Row], known: list[str]) -> int | None:
    top = [[folded(c.strip("'")) for c in cells if c] for _, cells in rows[:_HEADER_WITHIN_ROWS]]
    # A title is one cell, even if it says "Diagnosis". So is the header of a single column.
    fewest = min(2, max(map(len, top), default=0))
    wanted = set(map(folded, known))
    return next(
        (n for n, names in enumerate(top) if len(names) >= fewest and wanted & {*names}), None
    )


def _under_header(
    path: Path, rows: list[Row], known: list[str], names: list[str] | None
) -> pd.DataFrame:
    if not rows:
        raise InputError(f"{path} is empty.")
    position = _header_position(rows, known)
    if position is not None:
        names = [cell.strip("'") for cell in rows[position][1]]
        rows = rows[position + 1 :]
    elif names is None:
        top = max((cells for _, cells in rows[:5]), key=lambda cells: sum(map(bool, cells)))
        raise HeaderlessError(
            f"{path} has no column '{known[0]}'. {suggestion(known[0], filter(None, top))} "
            "If the header is missing, name the columns in 'columns:'."
        )
    named_width = max(index for index, name in enumerate(names, start=1) if name)
    for line, cells in rows:
        if len(cells) < named_width or any(cells[len(names) :]):
            raise InputError(
                f"{path}, row {line}: {len(cells)} values under {named_width} column names "
                f"('{listed(cells, most=3)}'). Complete or delete the row."
            )
        cells[named_width:] = (cells[named_width:] + [""] * len(names))[: len(names) - named_width]
    lines = pd.Index([line for line, _ in rows])
    columns: dict[str, pd.Series] = {}
    seen = set()
    for number, values in enumerate(zip(*(cells for _, cells in rows), strict=True), start=1):
        if not names[number - 1] and not any(values):
            continue
        name = names[number - 1] or f"Unnamed: {number}"
        if folded(name) in seen:
            raise InputError(f"{path} has two columns called '{name}'. Rename one.")
        seen.add(folded(name))
        columns[name] = _tidy(pd.Series(pa.array(values), index=lines, dtype="str"))
    return pd.DataFrame(columns)


def _tidy(values: pd.Series) -> pd.Series:
    bare = values.str.strip().str.strip("'")
    return bare.mask(bare.str.lower().isin(_MISSING))
