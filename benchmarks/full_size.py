"""The bagging study from cold on the stand-in, against the yardsticks scaled to the same work.

Usage: python benchmarks/full_size.py [FOLDER], which keeps the images and the results there.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import yaml
from common import CORES, ROOT, run_workflow, stage_usage, yardstick
from stand_in import build_stand_in

from tumorboard.config.validate import REGISTRY
from tumorboard.data.cohort import FEATURE_KEYS

CONFIG = yaml.safe_load((ROOT / "config/papers/bagging.yaml").read_text())
CONFIG["datasets"]["breakhis"]["path"] = "BreaKHis_v1"
PLAIN_IMAGES, FOLDS = 256, 5


def study(folder: Path) -> float:
    run_workflow(folder, CONFIG, "--until", "download")
    seconds = run_workflow(folder, CONFIG)
    busy = stage_usage(folder)["CPU s"].sum() / seconds / CORES
    print(stage_usage(folder).round())
    print(f"the study: {seconds:.0f} s, with the cores {busy:.0%} busy", flush=True)
    return seconds


def nothing_to_do(folder: Path) -> None:
    empty = folder / "empty"
    empty.mkdir(exist_ok=True)
    (empty / "Snakefile").touch()
    ours = min(run_workflow(folder, CONFIG) for _ in range(3))
    least = min(run_workflow(empty, {"seed": 0}, root=empty) for _ in range(3))
    print(f"nothing to do: {ours:.2f} s, {ours / least:.1f}x an empty Snakefile's", flush=True)


def plain_seconds(folder: Path, backbone: str) -> dict[str, float]:
    """A few images and one fold of one of the study's own tables, scaled to all of them."""
    tables = {
        magnification: sorted(
            folder.glob(
                f"results/_work/align_features/breakhis-{magnification}x-{backbone}-*.parquet"
            )
        )
        for magnification in CONFIG["datasets"]["breakhis"]["magnifications"]
    }
    images = sum(pq.read_metadata(path).num_rows for own in tables.values() for path in own)
    extraction = yardstick("plain_features.py", backbone, folder, "--limit", PLAIN_IMAGES)

    # Of the four magnifications, this one is next below the median in size.
    table = pd.concat(map(pd.read_parquet, tables[40]))
    table["label"] = table["view_of"].str.contains("SOB_M").astype(int)
    table.drop(columns=FEATURE_KEYS).to_parquet(folder / "plain.parquet")
    one_fold = yardstick("plain_bagging.py", folder / "plain.parquet", "--folds-run", 1)
    grids = len(tables) * len(CONFIG["studies"]["bagging"]["evaluations"])
    return {
        "features": extraction["seconds"] * images / PLAIN_IMAGES,
        "fits": one_fold["seconds"] * FOLDS * grids,
    }


def main(folder: Path) -> None:
    build_stand_in(folder)
    ours = study(folder)
    nothing_to_do(folder)
    plain = pd.DataFrame({name: plain_seconds(folder, name) for name in REGISTRY["weights"]})
    print(plain.round())
    print(f"plain {plain.sum().sum():.0f} s, ours {ours:.0f} s: {plain.sum().sum() / ours:.1f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path([*sys.argv, scratch][1]).resolve())
