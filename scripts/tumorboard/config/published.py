"""Checks a study's `published:` table, the figures that a paper printed."""

from typing import Any

from tumorboard.config.validate import SCHEMA, refuse, unknown

_STUDY = SCHEMA["config"]["properties"]["studies"]["additionalProperties"]["properties"]
_METRICS = _STUDY["ranking"]["properties"]["metric"]["enum"]
_TEXT_COLUMNS = ["dataset", "features", "evaluation", "model", "sizes"]


def conform_published(table: dict[str, Any] | None, place: str) -> dict[str, Any] | None:
    """The citation, and the rows as mappings."""
    if table is None:
        return None
    columns = table["columns"]
    for column in columns:
        if column not in (*_TEXT_COLUMNS, *_METRICS):
            raise unknown(f"{place}.columns", "column", column, [*_TEXT_COLUMNS, *_METRICS])
    if not {"dataset", "model"} <= set(columns):
        raise refuse(f"{place}.columns", "'dataset' and 'model' are needed.")
    rows = []
    for cells in table["rows"]:
        if len(cells) != len(columns):
            raise refuse(f"{place}.rows", f"{cells} does not have {len(columns)} values.")
        row = {name: cell for name, cell in zip(columns, cells, strict=True) if cell is not None}
        for metric in row.keys() & _METRICS:
            if isinstance(row[metric], str) or abs(row[metric]) > 1:
                raise refuse(f"{place}.rows", f"in {cells}, '{metric}' must be a fraction.")
        rows.append({key: cell if key in _METRICS else str(cell) for key, cell in row.items()})
    return {"citation": table["citation"], "rows": rows}
