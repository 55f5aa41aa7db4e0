"""Parquet tables that carry a few facts about themselves."""

import json
import re
from pathlib import Path
from typing import Any, TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

Facts = dict[str, Any]

_FACTS_KEY = b"tumorboard"
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?$)\s*[=+@-]")


def write_frame(frame: pd.DataFrame, path: Path, facts: Facts | None = None) -> None:
    """Write a table with its facts."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    metadata = table.schema.metadata | as_metadata(facts or {})
    # Looking for repeats among measurements only costs time.
    repetitive = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
    pq.write_table(
        table.replace_schema_metadata(metadata),
        path,
        use_dictionary=repetitive,
        compression=dict.fromkeys(repetitive, "snappy"),
        write_statistics=False,
    )


def as_metadata(facts: Facts) -> dict[bytes, str]:
    """Facts as the metadata of a schema."""
    return {_FACTS_KEY: json.dumps(facts)}


def read_frame(path: Path) -> pd.DataFrame:
    """Read a table, without the cost of starting Arrow's data set machinery."""
    return pq.ParquetFile(path).read().to_pandas()


def read_facts(path: Path) -> Facts:
    """Read a table's facts alone."""
    return json.loads((pq.read_metadata(path).metadata or {}).get(_FACTS_KEY, "{}"))


def write_csv(frame: pd.DataFrame, path: Path | TextIO) -> None:
    """Write CSV in which no text can be taken for a spreadsheet formula."""

    def as_text(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    text_columns = frame.select_dtypes(exclude=["number", "bool"]).columns
    safe = frame.assign(**{name: frame[name].map(as_text) for name in text_columns})
    safe.rename(columns=as_text).to_csv(path, index=False)
