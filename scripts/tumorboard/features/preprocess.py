"""Decodes each image once and makes from it everything that the backbones of one size need."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import cv2
import pandas as pd
from PIL import Image

from tumorboard.data.decoding import open_rgb
from tumorboard.data.shards import shard_of
from tumorboard.data.thumbnails import example, example_rows
from tumorboard.data.views import balancing_views
from tumorboard.features.enhancing import enhance
from tumorboard.features.pixels import Picture, write_pixels
from tumorboard.features.tiling import tiles

Result = TypeVar("Result")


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
            return Picture(name, row.sample, tiles(image, size, settings["scale"]))

        image = enhance(open_rgb(row.path), settings)
        return [resized(row.sample, image)] + [
            resized(name, view(image, number, [settings["seed"], int(row.pixel_digest, 16)]))
            for number, name in enumerate(views.get(row.sample, []), start=1)
        ]

    rows = shard_of(samples, settings)[["sample", "path", "pixel_digest"]].itertuples()
    examples = [
        example(row, enhance(open_rgb(row["path"]), settings))
        for row in samples.loc[example_rows(samples)].to_dict("records")
    ]
    all_pictures = chain.from_iterable(map_ahead(pictures, rows, threads))
    write_pixels(all_pictures, size, {"examples": examples}, path)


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
