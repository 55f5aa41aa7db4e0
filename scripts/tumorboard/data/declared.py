"""The header of an ARFF or KEEL file, which declares its columns."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from tumorboard.data.text import Row, read_text
from tumorboard.errors import InputError

_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)


@dataclass
class Declared:
    """The columns, those that are categories, the label, and the rows."""

    names: list[str]
    categorical: set[str]
    label: str
    rows: list[Row]


def read_declared(path: Path) -> Declared:
    """The label is KEEL's `@outputs`, or else the last column."""
    names, categorical, label, rows, in_data = [], set(), None, [], False
    for number, line in enumerate(map(str.strip, read_text(path).splitlines()), start=1):
        if not line or line.startswith("%"):
            continue
        if in_data:
            if line.startswith("{"):
                raise InputError(
                    f"{path}, row {number}: sparse rows cannot be read. Save it dense."
                )
            quote = '"' if re.search(r'(^|,)\s*"', line) else "'"
            cells = next(
                csv.reader([line], quotechar=quote, escapechar="\\", skipinitialspace=True)
            )
            rows.append((number, ["" if c.strip() == "<null>" else c.strip() for c in cells]))
        elif attribute := _ATTRIBUTE.match(line):
            names.append(attribute[1].strip("'\""))
            if attribute[2].startswith("{"):
                categorical.add(names[-1])
        elif output := re.match(r"@outputs?\s+(.*)", line, re.IGNORECASE):
            label = output[1].strip("'\"")
        in_data = in_data or line.lower().startswith("@data")
    if not (names and in_data):
        raise InputError(
            f"{path} lacks @attribute or @data lines. If it is plain text, name it .csv."
        )
    return Declared(names, categorical, label or names[-1], rows)
