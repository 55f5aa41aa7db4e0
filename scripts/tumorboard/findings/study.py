"""Works out all the findings of one study."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tumorboard.findings.across import across_findings
from tumorboard.findings.bagging import bagging_findings
from tumorboard.findings.baselines import baseline_findings
from tumorboard.findings.choices import choice_findings
from tumorboard.findings.comparisons import comparison_findings
from tumorboard.findings.curves import curve_findings
from tumorboard.findings.ensembles import ensemble_findings
from tumorboard.findings.errors import error_findings
from tumorboard.findings.patients import patient_findings
from tumorboard.findings.predictions import Predictions, contenders
from tumorboard.findings.ranking import rank
from tumorboard.findings.resampling import Resampler
from tumorboard.findings.store import PANEL_KEYS, Findings, rows_of

Part = tuple[str, pd.DataFrame]


def find(
    folds: pd.DataFrame,
    predictions: pd.DataFrame,
    cohorts: pd.DataFrame,
    panels: list[dict[str, Any]],
    settings: dict[str, Any],
) -> Findings:
    """Rank within each panel, and answer the questions that its kinds of model raise."""
    parts = []
    for panel in panels:
        cohort = cohorts[cohorts["dataset"] == panel["dataset"]]
        own = rows_of(folds, panel), Predictions.of(rows_of(predictions, panel)), cohort
        keys = {key: panel[key] for key in PANEL_KEYS}
        parts += [(name, table.assign(**keys)) for name, table in _of_panel(panel, *own, settings)]
    findings = Findings.of(parts, panels, settings)
    across = across_findings(findings.tables["ranking"], settings["metric"])
    return Findings.of(
        [*findings.tables.items(), *_overall_bags(findings), *across], panels, settings
    )


def _of_panel(
    panel: dict[str, Any],
    folds: pd.DataFrame,
    predictions: Predictions,
    cohort: pd.DataFrame,
    settings: dict[str, Any],
) -> Iterator[Part]:
    ranked = partial(rank, settings=settings, test_train_ratio=panel["test_train_ratio"])
    models = folds[folds["member"] == 0]
    ranking = ranked(models, ["features", "model"])
    metric, resamples = settings["metric"], settings["resamples"]
    resampler = Resampler(predictions, resamples)
    ranking = ranking.join(resampler.intervals(ranking))
    yield "ranking", ranking
    yield "folds", models
    yield from curve_findings(predictions, ranking)
    yield from bagging_findings(panel, folds, ranked, metric)
    yield from patient_findings(predictions, ranking, resamples)
    yield from baseline_findings(panel, models, ranking, resampler, metric)
    yield from ensemble_findings(panel, folds, ranking, metric)
    if not panel["optimistic"]:
        yield from error_findings(predictions, contenders(ranking)[0], cohort, resamples)
    yield from comparison_findings(panel, models, ranking, settings)
    yield from choice_findings(panel)
    yield from _stacks(panel, ranking)


def _stacks(panel: dict[str, Any], ranking: pd.DataFrame) -> Iterator[Part]:
    """The ranking's rows of each stack, and of its meta-learner as a single model."""
    pairs = [
        {"features": fit["features"], "family": model["family"], "meta": model["meta"]}
        | {"model": name, "role": role}
        for fit in panel["fits"]
        for model in fit["models"]
        if "meta" in model
        for role, name in (("single", model["meta"]), ("stacked", model["model"]))
    ]
    if pairs:
        yield "stacks", pd.DataFrame(pairs).merge(ranking)


def _overall_bags(findings: Findings) -> Iterator[Part]:
    """Each data set's best bag against the other data sets', as the paper does magnifications."""
    if "best_bags" not in findings.tables:
        return
    keys = [*PANEL_KEYS, "features", "model", "family"]
    winners = findings.tables["best_bags"].query("rank == 1")[keys]
    for evaluation, own in (
        findings.tables["folds"].merge(winners).groupby("evaluation", sort=False)
    ):
        ratios = [p["test_train_ratio"] for p in findings.panels if p["evaluation"] == evaluation]
        yield "overall_bags", rank(own, keys, findings.settings, float(np.mean(ratios)))
