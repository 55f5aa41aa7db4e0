"""Expands an entry of `features:` into the jobs that preprocess images and run a backbone."""

import csv
import re
from functools import cache
from pathlib import Path
from typing import Any

from tumorboard.config.datasets import Dataset
from tumorboard.config.digests import digest, existing
from tumorboard.config.downloads import Downloads
from tumorboard.config.jobs import Jobs
from tumorboard.config.morphometry import plan_morphometry
from tumorboard.config.validate import REGISTRY, SCHEMA, conform, refuse, unknown
from tumorboard.data.listing import files_under

Entry = dict[str, Any]

SEGMENTATIONS = SCHEMA["morphometry"]["properties"]["segmentation"]["enum"]


def conform_features(name: str, entry: Entry) -> Entry:
    """Check an entry. One named after a predefined backbone or a segmentation implies it."""
    if "segmentation" in entry or name in SEGMENTATIONS:
        return conform({"segmentation": name} | entry, SCHEMA["morphometry"], f"features.{name}")
    implied = {"backbone": name} if name in REGISTRY["backbones"] else {}
    entry = conform(implied | entry, SCHEMA["features"], f"features.{name}")
    backbone = re.sub(r"^hf[-_]hub:", "", entry["backbone"])
    backbone = REGISTRY["backbones"].get(backbone, {}).get("name", backbone)
    place = f"features.{name}.backbone"
    if known := timm_models().get(backbone.removeprefix("timm/")):
        if not known["repository"] and "weights" not in entry:
            raise refuse(place, f"'{backbone}' is not on Hugging Face. Give its 'weights' file.")
        return entry | {"backbone": known["name"]}
    if "weights" in entry or Path(backbone).expanduser().is_file():
        raise refuse(
            place,
            "for a weights file, name its timm architecture here and the file under 'weights'.",
        )
    if "/" not in backbone and not Path(backbone).is_dir():
        raise unknown(place, "timm model", backbone, timm_models())
    if "sha256" in entry:
        raise refuse(place, "'sha256' goes with the name of a timm model only.")
    return entry | {"backbone": backbone}


@cache
def timm_models() -> dict[str, dict[str, str]]:
    """timm's pretrained models. A bare architecture means its first, default, weights."""
    with Path(__file__).with_name("timm_models.csv").open(encoding="utf-8") as listing:
        rows = list(csv.DictReader(listing))
    defaults = {row["name"].partition(".")[0]: row for row in reversed(rows)}
    return defaults | {row["name"]: row for row in rows}


def plan_features(
    name: str, entry: Entry, dataset: Dataset, seed: int, jobs: Jobs, downloads: Downloads
) -> Path:
    """Add the jobs that make one feature table, and return its place."""
    if "segmentation" in entry:
        return plan_morphometry(entry, dataset, jobs)
    backbone = entry["backbone"]
    known = timm_models().get(backbone)
    weights, files_digest = _weights(entry, f"features.{name}", downloads)
    # A download is an input of its jobs. A user's file is a setting, beside its digest.
    fetched: Entry = {"weights": weights if files_digest is None else []}
    local = {} if files_digest is None else {"weights": str(weights)}

    steps = {key: entry[key] for key in ("normalise", "clahe", "augment")}
    if entry["augment"] != "none":
        steps["seed"] = seed
    if known:
        size = [int(known["height"]), int(known["width"])]
        pixels = jobs.add(
            "preprocess",
            f"{dataset.stem}-{size[0]}px",
            {"samples": dataset.samples, "weights": []},
            steps | {"size": size},
        )
    else:
        # Only the model's own folder knows its input size.
        pixels = jobs.add(
            "preprocess",
            f"{dataset.stem}-{Path(backbone).name}",
            {"samples": dataset.samples} | fetched,
            steps | local,
            files_digest=files_digest,
        )
    features = jobs.add(
        "extract_features",
        f"{dataset.stem}-{Path(backbone).name}",
        {"pixels": jobs.work / "pixels" / f"{pixels}.arrow"} | fetched,
        {"backbone": backbone} | local,
        files_digest=files_digest,
    )
    return jobs.table("features", features)


def _weights(entry: Entry, place: str, downloads: Downloads) -> tuple[Path, str | None]:
    """Where the weights lie, and their digest if they are the user's own."""
    backbone = entry["backbone"]
    if "weights" in entry:
        path = existing(entry["weights"], f"{place}.weights")
        if not path.is_file():
            raise refuse(f"{place}.weights", "expected a file. Name a folder under 'backbone'.")
        return path, digest([path])
    if known := timm_models().get(backbone):
        pinned: Entry = next(
            (b for b in REGISTRY["backbones"].values() if b["name"] == backbone), {}
        )
        origin = {
            "repository": known["repository"].replace("*", backbone),
            "revision": pinned.get("revision", "main"),
            "sha256": entry.get("sha256", pinned.get("sha256")),
        }
        return downloads.file(f"{backbone}.safetensors", origin, pinned.get("sha256")), None
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", backbone) and not Path(backbone).exists():
        return downloads.repository(backbone), None
    folder = existing(backbone, f"{place}.backbone")
    return folder, digest(files_under(folder))
