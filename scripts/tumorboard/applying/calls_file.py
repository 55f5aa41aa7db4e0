"""Writes calls in the format that a file's name asks for, and only over earlier calls."""

import re
from pathlib import Path

import pandas as pd

from tumorboard.errors import InputError, listed
from tumorboard.storage import write_csv

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
_SUFFIXES = [*_SEPARATORS, ".xlsx", ".parquet"]
_OWN_COLUMN = re.compile(
    r"sample|patient|(patient_)?(probability(_.+)?|predicted(_class)?)"
    r"|label|time|event|weight|warning",
    re.DOTALL,
)


def check_output(path: Path) -> None:
    """Refuse a name that no format fits, or a file that holds anything but calls."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: end the name of --output in one of {listed(_SUFFIXES)}.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist.")
    if path.exists() and not _holds_calls(path):
        raise InputError(
            f"{path} exists, and is no earlier output of predict. Choose another --output."
        )


def _holds_calls(path: Path) -> bool:
    suffix = path.suffix.lower()
    try:
        if suffix == ".xlsx":
            (table,) = pd.read_excel(path, sheet_name=None, nrows=0, engine="openpyxl").values()
        elif suffix == ".parquet":
            table = pd.read_parquet(path)
        else:
            table = pd.read_csv(path, sep=_SEPARATORS[suffix], nrows=0)
    except Exception:  # Whatever cannot be read is not ours.
        return False
    names = list(map(str, table.columns))
    return "patient_predicted" in names and all(map(_OWN_COLUMN.fullmatch, names))


def write_calls(calls: pd.DataFrame, path: Path) -> None:
    """Write the table. In a workbook, text stays text even if it starts like a formula."""
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        calls.to_parquet(path, index=False)
    elif suffix == ".xlsx":
        with pd.ExcelWriter(path, engine="openpyxl") as workbook:
            calls.to_excel(workbook, sheet_name="calls", index=False)
            for row in workbook.sheets["calls"].iter_rows():
                for cell in (cell for cell in row if cell.data_type == "f"):
                    cell.data_type = "s"
    else:
        write_csv(calls, path, _SEPARATORS[suffix])
