"""The bagging study from cold, on a stand-in of BreakHis's real shape. Time and memory only.

Usage: python benchmarks/full_size.py FOLDER [N], which with N keeps only every Nth image.

The stand-in has all 7,909 names as 700x460 PNGs, each a shifted copy of an image of the sample.
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from common import CORES, ROOT, run_workflow, shared
from PIL import Image

from tumorboard.data.listing import image_files


def derive(source: Path, target: Path, shift: int) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.roll(Image.open(source).resize((700, 460)), (shift % 460, shift // 7), (0, 1))
    Image.fromarray(pixels).save(target, compress_level=1)


def build_stand_in(folder: Path, every: int) -> None:
    names = pd.read_csv(shared() / "data/breakhis/all-7909-files.csv")[::every]
    sample = image_files(shared() / "data/breakhis/BreaKHis_v1")
    with ProcessPoolExecutor() as pool:
        for kind, own in names.groupby("class"):
            pool_of_class = [path for path in sample if path.name.startswith(f"SOB_{kind}")]
            sources = [
                pool_of_class[row * len(pool_of_class) // len(own)] for row in range(len(own))
            ]
            list(
                pool.map(
                    derive,
                    sources,
                    [folder / path for path in own["path"]],
                    own.index,
                    chunksize=32,
                )
            )


def main(folder: Path, every: int = 1) -> None:
    if not (folder / "BreaKHis_v1").exists():
        build_stand_in(folder, every)
    config = yaml.safe_load((ROOT / "config/papers/bagging.yaml").read_text())
    config["datasets"]["breakhis"]["path"] = "BreaKHis_v1"
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = run_workflow(folder, config)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    busy = (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / seconds / CORES
    print(f"{seconds:.0f} s, cores {busy:.0%} busy, {after.ru_maxrss / 1024:.0f} MB at most")

    empty = folder / "empty"
    empty.mkdir(exist_ok=True)
    (empty / "Snakefile").write_text("rule all:\n    input: []\n")
    idle = [min(run_workflow(folder, config) for _ in range(3))]
    idle.append(min(run_workflow(empty, {"seed": 0}, root=empty) for _ in range(3)))
    print(f"nothing to do: {idle[0]:.2f} s, {idle[0] / idle[1]:.1f}x an empty Snakefile's")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:]))
