"""Decodes each image once and makes from it everything that the backbones of one size need."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
import pandas as pd
from PIL import Image

from tumorboard.data.decoding import open_rgb
from tumorboard.data.views import balancing_views
from tumorboard.features.pixels import Picture, write_pixels

Result = TypeVar("Result")

CLAHE_CLIP_LIMIT = 2.0
CLAHE_TILES = (8, 8)


def stretch_intensity(pixels: np.ndarray) -> np.ndarray:
    """Min-max normalisation, over all channels together so that the hue stays."""
    if pixels.min() == pixels.max():
        return pixels
    return cv2.normalize(pixels, np.empty_like(pixels), 0, 255, cv2.NORM_MINMAX)


def equalise(pixels: np.ndarray) -> np.ndarray:
    """Contrast-limited adaptive histogram equalisation of the lightness in CIELAB."""
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB)
    lightness = cv2.createCLAHE(CLAHE_CLIP_LIMIT, CLAHE_TILES).apply(cv2.extractChannel(lab, 0))
    return cv2.cvtColor(cv2.insertChannel(lightness, lab, 0), cv2.COLOR_LAB2RGB)


def enhance(image: Image.Image, settings: dict[str, Any]) -> Image.Image:
    """The steps that come before augmentation and resizing."""
    for wanted, step in (("normalise", stretch_intensity), ("clahe", equalise)):
        if settings[wanted]:
            image = Image.fromarray(step(np.asarray(image)))
    return image


def preprocess(
    samples: pd.DataFrame, size: tuple[int, int], settings: dict[str, Any], path: Path, threads: int
) -> None:
    """Write every image, each followed by its views, at the backbone's input size."""
    cv2.setNumThreads(0)
    views: dict[str, list[str]] = {}
    if settings["augment"] == "balance":
        # Imported here: PyTorch takes longer to start than most of these jobs to run.
        from tumorboard.features.augment import view

        views = balancing_views(samples).groupby("view_of")["sample"].agg(list).to_dict()

    def pictures(row: Any) -> list[Picture]:
        def resized(name: str, image: Image.Image) -> Picture:
            pixels = np.asarray(image.resize(size[::-1], Image.Resampling.BILINEAR))
            return Picture(name, row.sample, pixels)

        image = enhance(open_rgb(row.path), settings)
        return [resized(row.sample, image)] + [
            resized(name, view(image, number, [settings["seed"], int(row.pixel_digest, 16)]))
            for number, name in enumerate(views.get(row.sample, []), start=1)
        ]

    rows = samples[["sample", "path", "pixel_digest"]].itertuples()
    count = len(samples) + sum(map(len, views.values()))
    write_pixels(chain.from_iterable(map_ahead(pictures, rows, threads)), count, size, path)


def map_ahead(
    work: Callable[[Any], Result], items: Iterable[Any], threads: int
) -> Iterator[Result]:
    """`map` on threads, only a few items ahead of the reader so that memory stays constant."""
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 4 * threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
