"""The winner against logistic regression and the majority class, and the cost of picking it."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tumorboard.evaluation.metrics import fold_scores
from tumorboard.findings.resampling import Resampler
from tumorboard.stats.comparisons import corrected_t


def baseline_findings(
    panel: dict[str, Any],
    folds: pd.DataFrame,
    ranking: pd.DataFrame,
    resampler: Resampler,
    metric: str,
) -> Iterator[tuple[str, pd.DataFrame]]:
    """`baselines` has the winner's lead over each; `selection_bias` the winner's curse."""
    best = ranking.iloc[0]

    def scores_of(row: Any) -> pd.DataFrame:
        return folds[(folds["features"] == row["features"]) & (folds["model"] == row["model"])]

    share = panel["samples"][1] / sum(panel["samples"])
    majority = resampler.predictions.rows.assign(probability=share, predicted=int(share > 0.5))
    rivals = {"majority": fold_scores(majority)}
    logistic = {
        m["model"]
        for fit in panel["fits"]
        for m in fit["models"]
        if m["method"] == "logistic" and "select" not in m
    }
    if not (rows := ranking[ranking["model"].isin(logistic)]).empty:
        rivals["logistic"] = scores_of(rows.iloc[0])
    leads = []
    for name, scores in rivals.items():
        # Calling everyone negative has no precision, and its sensitivity says nothing.
        is_lopsided = name == "majority" and metric in (
            "precision",
            "mcc",
            "sensitivity",
            "specificity",
        )
        measure = "balanced_accuracy" if is_lopsided else metric
        differences = scores_of(best)[measure].to_numpy() - scores[measure].to_numpy()
        lower, upper, p = corrected_t(differences, panel["test_train_ratio"])
        leads.append(
            {"baseline": name, "metric": measure, "score": scores[measure].mean()}
            | {"difference": differences.mean(), "lower": lower, "upper": upper, "p": p}
            | {"is_winner": name == "logistic" and best["model"] in logistic}
        )
    yield "baselines", pd.DataFrame(leads)
    if len(ranking) > 1:
        bias = {
            "models": len(ranking),
            "own": best[metric],
            "corrected": resampler.after_selection(ranking, metric),
        }
        yield "selection_bias", pd.DataFrame([bias])
