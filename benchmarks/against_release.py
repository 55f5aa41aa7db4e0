"""Whole commands beside those of version 0.1.0, each from cold but for its downloads.

    python benchmarks/against_release.py [NAME ...]

The names are `default`, `init`, `predict` and `features`. It needs the repository's history.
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

RELEASE, RUNS = "d2ad45f", 3
BACKBONES = ("densenet201", "vit_base_patch16_224.augreg2_in21k_ft_in1k")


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

    def configure(self, features: dict[str, object], **study: object) -> list[str]:
        """The flags of a study of the BreakHis sample at 100x."""
        images = {"source": "breakhis", "magnifications": [100], "path": str(breakhis())}
        study |= {"datasets": ["images"], "features": list(features), "models": ["logistic"]}
        config = {"datasets": {"images": images}, "features": features, "studies": {"s": study}}
        (self.folder / "images.yaml").write_text(yaml.safe_dump(config))
        return ["--configfile", "images.yaml"]


def breakhis() -> Path:
    return shared() / "data/breakhis/BreaKHis_v1"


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
    five, found = sorted(breakhis().rglob("40X/*.jpg"))[:5], {}
    for name in ("densenet201", "recommended"):
        for version in versions:
            flags = version.configure({"densenet201": {}}, apply={})
            chosen = f"studies={{s: {{features: [{name}]}}}}"
            version.seconds("run", *flags, "--config", chosen)
        found[f"predict on five images, {name}"] = alternating(
            versions, lambda own: own.seconds("predict", "results/s/model", *five)
        )
    return found


def features(versions: list[Version]) -> dict[str, list[float]]:
    found = {}
    for backbone in BACKBONES:
        for version in versions:
            flags = version.configure({"own": {"backbone": backbone}})
            version.seconds("run", *flags, "--until", "download")
        found[f"508 images, {backbone[:11]}"] = alternating(
            versions, lambda own, flags=flags: own.from_cold(*flags, "--until", "extract_features")
        )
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
