"""Decodes each image once and makes from it everything that the backbones need."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TypeVar

import cv2

from tumorboard.data.decoding import open_rgb
from tumorboard.features.enhancing import enhance
from tumorboard.features.images import Images, example
from tumorboard.features.pixels import TiledView, pixel_file
from tumorboard.features.settings import Example, FeatureRecord, Preprocessing
from tumorboard.features.tiling import tiles

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class PixelsWanted:
    """A file of pixels for the backbones of one input size."""

    size: tuple[int, int]
    steps: Preprocessing
    path: Path


def preprocess(
    images: Images,
    wanted: list[PixelsWanted],
    threads: int,
    views: dict[str, int] | None = None,
    seed: int = 0,
) -> None:
    """Write every image, each followed by its number of `views`, to files of the same colours."""
    steps = wanted[0].steps
    cv2.setNumThreads(0)
    if views:
        # Imported here: PyTorch takes longer to start than most of these jobs to run.
        from tumorboard.features.augment import view

    def tiled(row: tuple[str, str, str]) -> list[list[TiledView]]:
        key, file, digest = row
        image = enhance(open_rgb(file, images.full_scale), steps)
        numbers = range(1, (views or {}).get(key, 0) + 1)
        augmented = (view(image, number, [seed, int(digest, 16)]) for number in numbers)
        return [
            [
                TiledView(key, number, tiles(each, own.size, own.steps.scale, own.steps.framing))
                for own in wanted
            ]
            for number, each in enumerate(chain([image], augmented))
        ]

    def enhanced(row: tuple[str, str, str]) -> Example:
        before = open_rgb(row[1], images.full_scale)
        return example(row[0], before, enhance(before, steps))

    rows = images.rows[["image", "path", "pixel_digest"]].to_numpy()
    examples = list(map_ahead(enhanced, rows[images.is_example()], threads))
    with ExitStack() as stack:
        files = [
            stack.enter_context(
                pixel_file(own.size, FeatureRecord(examples=examples, size=own.size), own.path)
            )
            for own in wanted
        ]
        for by_file in chain.from_iterable(map_ahead(tiled, rows, threads)):
            for append, own in zip(files, by_file, strict=True):
                append(own)


def map_ahead(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: int = 0
) -> Iterator[Result]:
    """`map` on threads, only a few items ahead of the reader so that memory stays constant."""
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > max(ahead, 4 * threads):
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
