"""A stand-in of BreakHis's real shape, for time and memory only.

It has all 7,909 names as 700x460 PNGs, each a shifted copy of an image of the sample.
"""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from common import shared
from PIL import Image


def build_stand_in(folder: Path, every: int = 1) -> pd.DataFrame:
    """Write every `every`th image under `folder`/BreaKHis_v1, and return their list."""
    names = pd.read_csv(shared() / "data/breakhis/all-7909-files.csv")[::every]
    sample = sorted((shared() / "data/breakhis/BreaKHis_v1").rglob("*.jpg"))
    with ProcessPoolExecutor() as pool:
        for kind, own in names.groupby("class"):
            alike = [path for path in sample if path.name.startswith(f"SOB_{kind}")]
            sources = [alike[row * len(alike) // len(own)] for row in range(len(own))]
            targets = [folder / path for path in own["path"]]
            list(pool.map(_derive, sources, targets, own.index, chunksize=32))
    return names


def _derive(source: Path, target: Path, shift: int) -> None:
    if target.exists():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.roll(Image.open(source).resize((700, 460)), (shift % 460, shift // 7), (0, 1))
    Image.fromarray(pixels).save(target, compress_level=1)
