"""Checks a study's evaluations."""

from typing import Any

from tumorboard.config.validate import SCHEMA, conform, refuse, with_keys

Evaluation = dict[str, Any]


def conform_evaluations(study: dict[str, Any], place: str) -> dict[str, Evaluation]:
    """A study's evaluations by name. A lone one is called `default`."""
    if "evaluations" not in study:
        return {"default": _conform(study.get("evaluation", {}), f"{place}.evaluation")}
    if "evaluation" in study:
        raise refuse(place, "give 'evaluation' or 'evaluations', not both.")
    return {
        name: _conform(entry, f"{place}.evaluations.{name}")
        for name, entry in study["evaluations"].items()
    }


def _conform(entry: Evaluation, place: str) -> Evaluation:
    common = SCHEMA["evaluation"]["properties"]
    scheme = conform(entry.get("scheme") or "kfold", common["scheme"], f"{place}.scheme")
    own = SCHEMA["schemes"][scheme]
    for other, keys in SCHEMA["schemes"].items():
        for key in sorted(entry.keys() & keys.keys() - own.keys()):
            raise refuse(place, f"'{key}' belongs to scheme '{other}', not to '{scheme}'.")
    evaluation = conform(entry, with_keys(common | own), place)
    if scheme == "official" and ("split_by" in entry or _splits_views(evaluation)):
        raise refuse(place, "the official folds are fixed: leave out 'split_by' and its leaks.")
    return evaluation | {"leaks": sorted(evaluation["leaks"])}


def _splits_views(evaluation: Evaluation) -> bool:
    return "augment_before_split" in evaluation["leaks"]


def split_settings(evaluation: Evaluation, seed: int) -> dict[str, Any]:
    """The part of an evaluation that decides its folds."""
    settings = {key: value for key, value in evaluation.items() if key != "leaks"}
    if evaluation["scheme"] == "5x2":
        settings |= {"scheme": "kfold", "folds": 2, "repeats": 5}
    return settings | {"seed": seed, "with_views": _splits_views(evaluation)}


def fold_count(evaluation: Evaluation) -> int:
    """How many times a model is fitted."""
    fixed = {"5x2": 10, "official": 5}.get(evaluation["scheme"])
    return fixed or evaluation.get("folds", 1) * evaluation["repeats"]
