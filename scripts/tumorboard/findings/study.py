"""Works out all the findings of one study."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tumorboard.findings.bagging import bagging_findings
from tumorboard.findings.ranking import rank
from tumorboard.findings.store import PANEL_KEYS, Findings, rows_of


def find(folds: pd.DataFrame, panels: list[dict[str, Any]], settings: dict[str, Any]) -> Findings:
    """Rank within each panel, and answer the questions that its kinds of model raise."""
    parts = []
    for panel in panels:
        own = rows_of(folds, panel)
        ranked = partial(rank, settings=settings, test_train_ratio=panel["test_train_ratio"])
        found = [
            ("ranking", ranked(own[own["member"] == 0], ["features", "model"])),
            *bagging_findings(panel, own, ranked, settings["metric"]),
        ]
        parts += [
            (name, table.assign(**{k: panel[k] for k in PANEL_KEYS})) for name, table in found
        ]
    findings = Findings.of(parts, panels, settings)
    return Findings.of(
        [*findings.tables.items(), *_overall_bags(findings, folds)], panels, settings
    )


def _overall_bags(findings: Findings, folds: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each data set's best bag against the other data sets', as the paper does magnifications."""
    if "best_bags" not in findings.tables:
        return
    keys = [*PANEL_KEYS, "features", "model"]
    winners = findings.tables["best_bags"].query("rank == 1")[[*keys, "family"]]
    for evaluation, own in folds[folds["member"] == 0].merge(winners).groupby("evaluation"):
        ratios = [p["test_train_ratio"] for p in findings.panels if p["evaluation"] == evaluation]
        yield (
            "overall_bags",
            rank(own, [*keys, "family"], findings.settings, float(np.mean(ratios))),
        )
