"""Resolves the names under `features:` into parts: one backbone at one scale, or a morphometry."""

import csv
import re
from functools import cache
from pathlib import Path
from typing import Any

from tumorboard.config.digests import existing
from tumorboard.config.validate import REGISTRY, SCHEMA, conform, refuse, unknown

Entry = dict[str, Any]
Part = dict[str, Any]


class Features:
    """The configuration's features. A predefined name needs no entry."""

    def __init__(self, entries: dict[str, Entry]) -> None:
        predefined = REGISTRY["features"]
        self.entries = {
            name: _conform(name, _over(predefined.get(name, {}), entries.get(name, {})))
            for name in [*predefined, *entries]
        }
        for name in entries:
            self.parts(name, "features")

    def parts(self, name: str, place: str, within: tuple[str, ...] = ()) -> list[Part]:
        """The parts whose columns make up a feature table, side by side."""
        if name not in self.entries:
            raise unknown(place, "features", name, self.entries)
        entry, place = self.entries[name], f"features.{name}"
        if name in within:
            raise refuse(place, "it joins itself.")
        if "join" in entry:
            parts = [
                p for inner in entry["join"] for p in self.parts(inner, place, (*within, name))
            ]
            if len({part.get("augment", "none") for part in parts}) > 1:
                raise refuse(place, "what is joined must have the same 'augment'.")
            return parts
        if "segmentation" in entry:
            return [entry]
        common = {key: value for key, value in entry.items() if key != "scales"}
        return [common | {"scale": scale} for scale in entry["scales"]]


@cache
def timm_models() -> dict[str, dict[str, str]]:
    """timm's pretrained models. A bare architecture means its first, default, weights."""
    with Path(__file__).with_name("timm_models.csv").open(encoding="utf-8") as listing:
        rows = list(csv.DictReader(listing))
    defaults = {row["name"].partition(".")[0]: row for row in reversed(rows)}
    return defaults | {row["name"]: row for row in rows}


def _over(predefined: Entry, own: Entry) -> Entry:
    """A user's entry adjusts the predefined one of its name, unless it says what it is itself."""
    return own if own.keys() & {"backbone", "segmentation", "join"} else predefined | own


def _conform(name: str, entry: Entry) -> Entry:
    place = f"features.{name}"
    for kind in ("join", "segmentation"):
        if kind in entry:
            return conform(entry, SCHEMA[kind], place)
    entry = conform(entry, SCHEMA["backbone"], place)
    if "weights" in entry:
        path = existing(entry["weights"], f"{place}.weights")
        if not path.is_file():
            raise refuse(f"{place}.weights", "expected a file. Name a folder under 'backbone'.")
        entry["weights"] = str(path)
    return entry | _backbone(entry, f"{place}.backbone")


def _backbone(entry: Entry, place: str) -> Entry:
    """The backbone's full name, and its input size if timm lists it, or its folder if local."""
    backbone = re.sub(r"^hf[-_]hub:", "", entry["backbone"])
    backbone = REGISTRY["features"].get(backbone, {}).get("backbone", backbone)
    if known := timm_models().get(backbone.removeprefix("timm/")):
        if not known["repository"] and "weights" not in entry:
            raise refuse(place, f"'{backbone}' is not on Hugging Face. Give its 'weights' file.")
        return {"backbone": known["name"], "size": [int(known["height"]), int(known["width"])]}
    path = Path(backbone).expanduser()
    if "weights" in entry or path.is_file():
        raise refuse(
            place,
            "for a weights file, name its timm architecture here and the file under 'weights'.",
        )
    if "/" not in backbone and not path.is_dir():
        raise unknown(place, "timm model", backbone, timm_models())
    if "sha256" in entry:
        raise refuse(place, "'sha256' goes with the name of a timm model only.")
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", backbone) and not path.exists():
        return {"backbone": backbone}
    return {"backbone": backbone, "weights": str(existing(backbone, place))}
