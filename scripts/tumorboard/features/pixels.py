"""The file of preprocessed images: Arrow batches of uint8 pixels, read one at a time."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np
import pyarrow as pa

from tumorboard.features.settings import FeatureRecord
from tumorboard.records import from_json, to_json

_BATCH_BYTES = 8 * 2**20

Item = TypeVar("Item")


@dataclass
class TiledView:
    """A preprocessed image (view 0) or a view of it, as its tiles of height x width x 3."""

    image: str
    view: int
    tiles: list[np.ndarray]


@dataclass
class Batch:
    """Some views: their keys, all their tiles, and where each view's tiles start."""

    images: list[str]
    views: list[int]
    pixels: np.ndarray
    starts: np.ndarray


class Batches(Protocol):
    """Those of a file of pixels, or of slides."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Batch]: ...


# Waits for features that are being computed, and returns them.
Pending = Callable[[], np.ndarray]
# Takes a batch and the features of its views.
Writer = Callable[[Batch, np.ndarray], None]


def one_ahead(launched: Iterable[Item]) -> Iterator[Item]:
    """Each item, once the next has been launched, so that the processor never waits."""
    waiting: list[Item] = []
    for item in launched:
        waiting.append(item)
        if len(waiting) > 1:
            yield waiting.pop(0)
    yield from waiting


def batch_size(size: tuple[int, int]) -> int:
    """How many tiles of a size make a batch."""
    return max(16, _BATCH_BYTES // (size[0] * size[1] * 3) // 16 * 16)


@contextmanager
def pixel_file(
    size: tuple[int, int], record: FeatureRecord, path: Path
) -> Iterator[Callable[[TiledView], None]]:
    """Takes views whose tiles have one size, and stores them."""
    tile = pa.binary(size[0] * size[1] * 3)
    schema = pa.schema(
        {"image": pa.string(), "view": pa.int64(), "tiles": pa.list_(tile)},
        metadata={"about": json.dumps({"size": size, "record": to_json(record)})},
    )
    batch: list[TiledView] = []

    def flush() -> None:
        rows = [(v.image, v.view, [each.tobytes() for each in v.tiles]) for v in batch]
        writer.write_batch(pa.record_batch(list(map(list, zip(*rows, strict=True))), schema=schema))
        batch.clear()

    def append(view: TiledView) -> None:
        batch.append(view)
        if sum(len(each.tiles) for each in batch) >= batch_size(size):
            flush()

    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, schema) as writer:
        yield append
        if batch:
            flush()


class PixelBatches:
    """The stored batches."""

    def __init__(self, path: Path) -> None:
        self._reader = pa.ipc.open_file(pa.OSFile(str(path)))
        about = json.loads(self._reader.schema.metadata[b"about"])
        self.size: tuple[int, int] = tuple(about["size"])
        self.record = from_json(FeatureRecord, about["record"])

    def __len__(self) -> int:
        return self._reader.num_record_batches

    def __iter__(self) -> Iterator[Batch]:
        for batch in map(self._reader.get_batch, range(len(self))):
            tiles = batch["tiles"].values
            pixels = np.frombuffer(tiles.buffers()[1], np.uint8, len(tiles) * tiles.type.byte_width)
            yield Batch(
                batch["image"].to_pylist(),
                batch["view"].to_pylist(),
                pixels.reshape(len(tiles), *self.size, 3).copy(),
                batch["tiles"].offsets.to_numpy()[:-1],
            )
