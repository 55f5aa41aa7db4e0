"""Whole commands beside those of version 0.1.0, each from cold but for its downloads.

    python benchmarks/against_release.py [NAME ...]

The names are `default`, `init`, `predict` and `features`. It needs the repository's history.
STAND_IN may name a folder in which full_size.py has kept its images.
"""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
import yaml
from common import ROOT, shared
from sklearn.datasets import load_breast_cancer
from stand_in import build_stand_in

RELEASE, RUNS = "d2ad45f", 3
DENSENET, VIT = "densenet201", "vit_base_patch16_224.augreg2_in21k_ft_in1k"


@dataclass
class Images:
    """A copy of BreakHis, and those of its magnifications that are used."""

    name: str
    path: Path
    magnifications: list[int]

    def entry(self) -> dict[str, object]:
        return {"source": "breakhis", "magnifications": self.magnifications, "path": str(self.path)}


@dataclass
class Version:
    """A checkout, and a folder to run it in."""

    root: Path
    folder: Path

    def seconds(self, *arguments: object) -> float:
        """Those of one `tumorboard` command."""
        variables = {"PYTHONPATH": str(self.root / "scripts"), "ORT_DISABLE_TELEMETRY": "1"}
        command = [sys.executable, "-m", "tumorboard", *map(str, arguments)]
        start = time.perf_counter()
        done = subprocess.run(
            command, cwd=self.folder, env=os.environ | variables, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(done.stderr[-3000:])
        return time.perf_counter() - start

    def from_cold(self, *arguments: object) -> float:
        """Those of a run without earlier results."""
        shutil.rmtree(self.folder / "results", ignore_errors=True)
        return self.seconds("run", *arguments)

    def configure(self, features: dict[str, object], images: Images, **study: object) -> list[str]:
        """The flags of a study of BreakHis."""
        study |= {"datasets": ["images"], "features": list(features), "models": ["logistic"]}
        config = {
            "datasets": {"images": images.entry()},
            "features": features,
            "studies": {"s": study},
        }
        (self.folder / "images.yaml").write_text(yaml.safe_dump(config))
        return ["--configfile", "images.yaml"]


def sample() -> Images:
    return Images("508 images", shared() / "data/breakhis/BreaKHis_v1", [100])


def alternating(versions: list[Version], work, runs: int = RUNS) -> list[float]:
    """Each one's median. They take turns, so that a slow minute hits both."""
    rounds = [[work(version) for version in versions] for _ in range(runs)]
    return list(map(median, zip(*rounds, strict=True)))


def default_studies(versions: list[Version]) -> dict[str, list[float]]:
    # The first run downloads, and compiles.
    alternating(versions, Version.from_cold, 1)
    return {"The default studies": alternating(versions, Version.from_cold)}


def init_study(versions: list[Version]) -> dict[str, list[float]]:
    table = load_breast_cancer(as_frame=True).frame
    table["diagnosis"] = table.pop("target").map({0: "malignant", 1: "benign"})
    for version in versions:
        table.to_csv(version.folder / "wdbc.csv", index_label="patient")
        version.seconds("init", "wdbc.csv", "--output", "wdbc.yaml")
    run = alternating(versions, lambda own: own.from_cold("--configfile", "wdbc.yaml"), 5)
    return {"init's study of WDBC": run}


def predict(versions: list[Version]) -> dict[str, list[float]]:
    five, found = sorted(sample().path.rglob("40X/*.jpg"))[:5], {}
    for name in ("densenet201", "recommended"):
        for version in versions:
            flags = version.configure({name: {}}, sample(), apply={})
            version.seconds("run", *flags)
        found[f"predict on five images, {name}"] = alternating(
            versions, lambda own: own.seconds("predict", "results/s/model", *five)
        )
    return found


def features(versions: list[Version]) -> dict[str, list[float]]:
    """One run of each: the feature jobs with any export, and those with all the steps before."""
    stand_in = Path(os.environ.get("STAND_IN", versions[0].folder.parent))
    build_stand_in(stand_in)
    one = Images("2,081 images", stand_in / "BreaKHis_v1", [100])
    two = Images("4,076 images", stand_in / "BreaKHis_v1", [40, 100])
    found = {}
    for backbone, images in (DENSENET, sample()), (DENSENET, two), (VIT, one):
        before, network = [], []
        for version in versions:
            flags = [*version.configure({"own": {"backbone": backbone}}, images), "--until"]
            version.seconds("run", *flags, "download")
            before.append(version.from_cold(*flags, "preprocess"))
            network.append(version.seconds("run", *flags, "extract_features"))
        name = f"{backbone.partition('_')[0]}, {images.name}"
        found[name] = network
        found[f"{name}, from the files"] = list(map(sum, zip(before, network, strict=True)))
    return found


WORK = {"default": default_studies, "init": init_study, "predict": predict, "features": features}


def main(names: list[str]) -> None:
    with TemporaryDirectory() as scratch:
        old = Path(scratch, "release")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, old], check=True)
        subprocess.run(["git", "checkout", "--quiet", RELEASE], cwd=old, check=True)
        versions = [Version(old, Path(scratch, "old")), Version(ROOT, Path(scratch, "new"))]
        for version in versions:
            version.folder.mkdir()
        for name in names or WORK:
            table = pd.DataFrame(WORK[name](versions), ["0.1.0 (s)", "now (s)"]).T
            table["ratio"] = table["0.1.0 (s)"] / table["now (s)"]
            print(table.round(2).to_string(), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
