"""The morphometry of a whole data set, with overlays that show where it went wrong."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import cv2
import numpy as np
import pandas as pd
from PIL import Image
from tqdm import tqdm

from tumorboard.data.cohort import Cohort
from tumorboard.data.decoding import open_rgb
from tumorboard.data.thumbnails import example, example_rows
from tumorboard.features.morphometry import measure
from tumorboard.provenance import versions

_OUTLINE = (0, 255, 60)


def measure_all(
    samples: pd.DataFrame, method: str, threads: int
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The feature table, and facts with a few overlays."""
    if samples.empty:
        return pd.DataFrame(), {}
    shown = samples.index.isin(example_rows(samples))
    with ProcessPoolExecutor(threads, initializer=cv2.setNumThreads, initargs=(0,)) as pool:
        work = pool.map(partial(_measure_file, method), samples["path"], shown, chunksize=4)
        features, overlays = zip(*tqdm(work, desc=method, total=len(samples)), strict=True)
    examples = [
        example(row, overlay)
        for row, overlay in zip(samples.to_dict("records"), overlays, strict=True)
        if overlay
    ]
    table = pd.DataFrame(list(features)).astype(np.float32)
    facts = {
        "examples": examples,
        "versions": versions(),
        "segmentation": method,
        "empty": int((table["nuclei_count"] == 0).sum()),
    }
    return Cohort(samples, {}, table).feature_table(), facts


def _measure_file(
    method: str, path: str, is_shown: bool
) -> tuple[dict[str, float], Image.Image | None]:
    pixels = np.array(open_rgb(path))
    features, mask = measure(pixels, method)
    if not is_shown:
        return features, None
    outlines, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    cv2.drawContours(pixels, outlines, -1, _OUTLINE, thickness=max(2, max(mask.shape) // 300))
    return features, Image.fromarray(pixels)
