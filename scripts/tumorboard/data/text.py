"""Delimited text as rows of cells. The Snakefile uses this, so it needs no pandas."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from math import inf
from pathlib import Path

from charset_normalizer import from_path

from tumorboard.errors import InputError

DELIMITERS = ",;\t|"

Row = tuple[int, list[str]]


def folded(text: str) -> str:
    """Text as it is compared: whatever its letter case, padding and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def read_text(path: Path) -> str:
    """A file's text, in UTF-8, UTF-16 or the Western Windows encoding."""
    readings = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=inf)
    if not readings:
        raise InputError(f"{path} is not text. Save it as CSV in UTF-8.")
    # The Windows encoding can read any bytes, so it comes last.
    return str(min(readings, key=lambda reading: reading.encoding == "cp1252"))


def delimited_rows(text: str, delimiter: str) -> Iterator[Row]:
    """Each row that is not empty, with its line number."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        if any(cells):
            yield reader.line_num, cells
