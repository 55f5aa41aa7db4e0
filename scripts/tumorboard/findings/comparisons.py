"""Paired comparisons within a panel."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from tumorboard.findings.predictions import Contender, contenders
from tumorboard.stats.comparisons import combined_f, corrected_t, holm


def comparison_findings(
    panel: dict[str, Any], folds: pd.DataFrame, ranking: pd.DataFrame, settings: dict[str, Any]
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Every model against the first; and a `reference` model against those on its features."""
    positions = folds.groupby(["features", "model"]).indices

    def compared(base: Contender, others: list[Contender], metric: str) -> pd.DataFrame:
        scores = folds[metric].to_numpy()
        rows = [
            {"features": other[0], "model": other[1], "metric": metric}
            | _tests(scores[positions[other]] - scores[positions[base]], panel)
            for other in others
        ]
        table = pd.DataFrame(rows)
        return table.assign(**{f"{p}_holm": holm(table[p]) for p in ("p_t", "p_f")})

    best, *others = everyone = contenders(ranking)
    if others:
        yield "differences", compared(best, others, settings["metric"])
    for base in (each for each in everyone if each[1] == settings.get("reference")):
        rivals = sorted(each for each in everyone if each[0] == base[0] and each != base)
        for metric in settings["voters"] if rivals else ():
            yield "against_reference", compared(base, rivals, metric)


def _tests(differences: np.ndarray, panel: dict[str, Any]) -> dict[str, float]:
    lower, upper, p_t = corrected_t(differences, panel["test_train_ratio"])
    p_f = combined_f(differences) if panel["protocol"]["scheme"] == "5x2" else np.nan
    return {
        "difference": differences.mean(),
        "lower": lower,
        "upper": upper,
        "p_t": p_t,
        "p_f": p_f,
    }
