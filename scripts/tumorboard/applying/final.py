"""Refits a study's chosen model on all its data, and saves it with what it needs."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tumorboard.applying.card import card_text
from tumorboard.applying.decision import fix_decision
from tumorboard.applying.saved import SavedModel
from tumorboard.errors import InputError
from tumorboard.evaluation.evaluator import Evaluator, feature_columns
from tumorboard.findings.store import Findings, rows_of
from tumorboard.provenance import versions
from tumorboard.storage import read_facts, read_frame

_DETAIL = ("fits", "features", "fold_counts", "table_one")


def choose(findings: Findings, settings: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The leak-free panel to learn from, and its best model that the settings allow."""
    own = (
        p for p in findings.panels if p["dataset"] == settings["dataset"] and not p["optimistic"]
    )
    panel = next(own, None)
    if panel is None:
        raise InputError(
            f"Every evaluation of '{settings['dataset']}' leaks, so none can choose a model or a "
            "threshold. Add one with the default 'split_by: patient' and no 'leaks'."
        )
    ranking = findings.rows("ranking", panel)
    allowed = ranking["model"].isin(settings["recipes"]) & ranking["features"].isin(
        settings["features"]
    )
    return panel, ranking[allowed].to_dict("records")[0]


def save_final_model(
    findings: Findings,
    predictions: pd.DataFrame,
    samples: Path,
    tables: list[Path],
    settings: dict[str, Any],
    folder: Path,
) -> None:
    """`tables` are the feature tables, in the order of the settings' `features`."""
    panel, chosen = choose(findings, settings)
    features = read_frame(tables[settings["features"].index(chosen["features"])])
    features = feature_columns(features, settings["without"], panel.get("split_column"))
    recipe = settings["recipes"][chosen["model"]]
    evaluator = Evaluator(read_frame(samples), features, {"model": recipe, "leaks": []})
    estimator = evaluator.fit(np.arange(len(features)), settings["seed"])

    own = rows_of(predictions, panel)
    own = own[(own["features"] == chosen["features"]) & (own["model"] == chosen["model"])]
    facts = read_facts(samples)
    card = {
        "model": chosen["model"],
        "features": chosen["features"],
        "recipe": recipe,
        "classes": panel["classes"],
        "trained_on": {key: value for key, value in panel.items() if key not in _DETAIL},
        "scores": {
            key: value
            for key, value in chosen.items()
            if isinstance(value, float) and np.isfinite(value)
        },
        "decision": fix_decision(own, settings),
        "reading": facts.get("reading", {}),
        "versions": versions(),
    }
    if parts := settings["parts"].get(chosen["features"]):
        card |= {"parts": _with_weights(parts, folder), "joins_cases": "images_joined" in facts}
    else:
        card["columns"] = {
            name: features[name].cat.categories.tolist()
            if features[name].dtype == "category"
            else None
            for name in evaluator.columns
        }
    SavedModel(estimator, card).save(folder)
    (folder / "card.md").write_text(card_text(card), encoding="utf-8")


def _with_weights(parts: list[dict[str, Any]], folder: Path) -> list[dict[str, Any]]:
    """Copy each backbone's weights beside the model, so that it works wherever it is taken."""
    copies: dict[str, str] = {}
    for source in dict.fromkeys(part["weights"] for part in parts if "weights" in part):
        copies[source] = f"weights/{len(copies) + 1}-{Path(source).name}"
        (folder / "weights").mkdir(parents=True, exist_ok=True)
        copy: Any = shutil.copytree if Path(source).is_dir() else shutil.copyfile
        copy(source, folder / copies[source])
    return [
        part | {"weights": copies[part["weights"]]} if "weights" in part else part for part in parts
    ]
