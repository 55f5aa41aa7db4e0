"""Reads the card of a model that tumorboard 0.1.0 saved."""

from typing import Any

from tumorboard.applying.card import Card, TrainedOn
from tumorboard.data.cohort import Column, ImageFacts, Layout
from tumorboard.data.reading import Reading
from tumorboard.features.settings import LEVEL_SET_OF_FORMAT_1
from tumorboard.findings.decision import Decision
from tumorboard.outcomes.two_classes import TwoClasses
from tumorboard.records import from_json
from tumorboard.representations.base import Representation


def migrated_card(old: dict[str, Any]) -> Card:
    """From the JSON of its `card.json`."""
    data, decision = old["trained_on"], dict(old["decision"])
    if platt := decision["calibration"]:
        decision["calibration"] = {"slope": platt["slope"], "offsets": [0, platt["offset"]]}
    reading = from_json(Reading, {key: value for key, value in old["reading"].items() if value})
    if not reading.positive:
        reading.negative, reading.positive = ([name] for name in old["classes"])
    columns = [Column(name, levels) for name, levels in old.get("columns", {}).items()]
    parts = list(map(_part, old.get("parts", []))) or [{"kind": "columns"}]
    whole = parts[0] if len(parts) == 1 else {"kind": "join", "join": parts}
    patients = data["all_patients"] if data["patients_known"] else None
    return Card(
        format=1,
        tumorboard_version="0.1.0",
        model=old["model"],
        features=old["features"],
        description=old["model"],
        decision=from_json(Decision, decision),
        scores=old["scores"],
        trained_on=TrainedOn(
            data["dataset"], data["samples"], patients, data["evaluation"], not patients
        ),
        layout=Layout(TwoClasses(reading.label or "label", old["classes"]), reading, columns),
        representation=from_json(Representation, whole),  # type: ignore[type-abstract]
        images=ImageFacts(joined=data.get("images_joined")) if "parts" in old else None,
        versions=old["versions"],
    )


def _part(old: dict[str, Any]) -> dict[str, Any]:
    """Features are computed as they were for the model's training."""
    if "segmentation" not in old:
        return old | {"kind": "backbone", "as_format_1": True, "precision": "float32"}
    method = LEVEL_SET_OF_FORMAT_1 if old["segmentation"] == "level_set" else old["segmentation"]
    return old | {"kind": "segmentation", "segmentation": method}
