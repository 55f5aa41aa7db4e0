"""Gathers a study's stored predictions, and scores each fold.

A panel is one data set under one evaluation: the models within it share their folds.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from tumorboard.data.views import with_views
from tumorboard.evaluation.metrics import METRICS, metrics
from tumorboard.storage import read_facts, read_frame

KEYS = ["dataset", "features", "evaluation", "optimistic", "model"]

Panel = dict[str, Any]


def describe_panel(panel: Panel, samples: pd.DataFrame, facts: dict[str, Any]) -> Panel:
    """The panel with what the report needs to know of its cohort and its splits."""
    counts = {
        "samples": samples.groupby("label").size().tolist(),
        "patients": samples.groupby("label")["patient"].nunique().tolist(),
        "all_patients": samples["patient"].nunique(),
        "has_images": "path" in samples,
        "duplicates": int(samples["pixel_digest"].duplicated().sum()) if "path" in samples else 0,
    }
    protocol = panel["protocol"]
    leaks = protocol["leaks"] or protocol["scheme"] == "official" or facts["shared_patients"]
    return panel | facts | counts | {"optimistic": bool(leaks)}


def gather(
    panels: list[Panel],
    samples: list[Path],
    splits: list[Path],
    features: list[Path],
    fits: list[Path],
) -> tuple[pd.DataFrame, pd.DataFrame, list[Panel]]:
    """The models' predictions; the folds' scores, with bags' members; and the panels described.

    A member's scores have its bag's family as their model, and its number under `member`.
    """
    fit_files, feature_files, facts_of = iter(fits), iter(features), cache(read_facts)
    predictions, scores, described = [], [], []
    for panel, sample_file, split_file in zip(panels, samples, splits, strict=True):
        cohort = read_frame(sample_file)
        panel = describe_panel(panel, cohort, read_facts(sample_file) | read_facts(split_file))
        names = dict.fromkeys(fit["features"] for fit in panel["fits"])
        panel["features"] = {name: facts_of(next(feature_files)) for name in names}
        if "augment_before_split" in panel["protocol"]["leaks"]:
            cohort = with_views(cohort)
        truth = cohort.set_index("sample")[["patient", "label"]]
        for fit in panel["fits"]:
            path = next(fit_files)
            fit |= read_facts(path)
            for model, member, rows in _variants(read_frame(path).join(truth, on="sample"), fit):
                keys = {key: (panel | fit | {"model": model})[key] for key in KEYS}
                scores.append(_fold_scores(rows).assign(**keys, member=member))
                if not member:
                    predictions.append(rows.assign(**keys))
        described.append(panel)
    columns = [*KEYS, "repeat", "fold", "sample", "patient", "label", "probability", "predicted"]
    return (
        pd.concat(predictions, ignore_index=True)[columns],
        pd.concat(scores, ignore_index=True)[[*KEYS, "member", "repeat", "fold", *METRICS]],
        sorted(described, key=lambda panel: panel["optimistic"]),
    )


def _variants(stored: pd.DataFrame, fit: dict[str, Any]) -> Iterator[tuple[str, int, pd.DataFrame]]:
    by_variant = dict(list(stored.groupby("variant")))
    for model in fit["models"]:
        yield model["model"], 0, by_variant[model["variant"]]
    largest = fit["models"][-1]
    for member in range(1, largest.get("members", 0) + 1):
        yield largest["family"], member, by_variant[f"member-{member}"]


def _fold_scores(rows: pd.DataFrame) -> pd.DataFrame:
    columns = [rows[name].to_numpy() for name in ("label", "probability", "predicted")]
    return pd.DataFrame(
        {"repeat": repeat, "fold": fold} | metrics(*(column[positions] for column in columns))
        for (repeat, fold), positions in sorted(rows.groupby(["repeat", "fold"]).indices.items())
    )
