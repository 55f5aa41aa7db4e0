"""The findings of one study, as the folder that passes from ranking to the report."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from tumorboard.storage import read_frame, write_frame

PANEL_KEYS = ["dataset", "evaluation", "optimistic"]


@dataclass
class Findings:
    """Named tables, the panels that they are about, and how the ranking was made."""

    tables: dict[str, pd.DataFrame]
    panels: list[dict[str, Any]]
    settings: dict[str, Any]

    @classmethod
    def of(
        cls, parts: list[tuple[str, pd.DataFrame]], panels: list[Any], settings: dict[str, Any]
    ) -> Self:
        """Join the parts that have the same name."""
        named = defaultdict(list)
        for name, part in parts:
            named[name].append(part)
        tables = {name: pd.concat(group, ignore_index=True) for name, group in named.items()}
        return cls(tables, panels, settings)

    def rows(self, table: str, panel: dict[str, Any]) -> pd.DataFrame:
        """A table's rows about one panel, which may be none."""
        return rows_of(self.tables[table], panel) if table in self.tables else pd.DataFrame()

    def panel_of(self, row: Any) -> dict[str, Any]:
        """The panel that a row is about."""
        return next(p for p in self.panels if all(p[key] == row[key] for key in PANEL_KEYS))

    @property
    def published(self) -> list[dict[str, Any]]:
        """The rows of the study's `published:` table that are about its data sets."""
        datasets = {panel["dataset"] for panel in self.panels}
        rows = self.settings["published"]["rows"] if self.settings["published"] else []
        return [{"features": "table"} | row for row in rows if row["dataset"] in datasets]

    def save(self, folder: Path) -> None:
        """Write the findings into a new folder."""
        folder.mkdir()
        for name, table in self.tables.items():
            write_frame(table, folder / f"{name}.parquet")
        about = {"panels": self.panels, "settings": self.settings}
        (folder / "about.json").write_text(json.dumps(about))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        tables = {path.stem: read_frame(path) for path in folder.glob("*.parquet")}
        return cls(tables, **json.loads((folder / "about.json").read_text()))


def rows_of(table: pd.DataFrame, panel: dict[str, Any]) -> pd.DataFrame:
    """The rows of a table that belong to a panel."""
    is_own = (table["dataset"] == panel["dataset"]) & (table["evaluation"] == panel["evaluation"])
    return table[is_own]
