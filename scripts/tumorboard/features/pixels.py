"""The file of preprocessed images: Arrow batches of uint8 pixels, read one at a time."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

_BATCH_BYTES = 8 * 2**20


@dataclass
class Picture:
    """One preprocessed image or view, as its tiles of height x width x 3."""

    sample: str
    view_of: str
    tiles: list[np.ndarray]


@dataclass
class Batch:
    """Some pictures: their keys, all their tiles, and where each picture's tiles start."""

    keys: dict[str, list[str]]
    pixels: np.ndarray
    starts: np.ndarray


def write_pixels(
    pictures: Iterable[Picture], size: tuple[int, int], facts: dict[str, Any], path: Path
) -> None:
    """Store pictures whose tiles have one size."""
    tile = pa.binary(size[0] * size[1] * 3)
    schema = pa.schema(
        {"sample": pa.string(), "view_of": pa.string(), "tiles": pa.list_(tile)},
        metadata={"about": json.dumps({"size": size, "facts": facts})},
    )
    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, schema) as writer:
        for batch in _batched(pictures, max(16, _BATCH_BYTES // tile.byte_width // 16 * 16)):
            rows = [(p.sample, p.view_of, [each.tobytes() for each in p.tiles]) for p in batch]
            writer.write_batch(
                pa.record_batch(list(map(list, zip(*rows, strict=True))), schema=schema)
            )


def _batched(pictures: Iterable[Picture], tiles: int) -> Iterator[list[Picture]]:
    batch: list[Picture] = []
    for picture in pictures:
        batch.append(picture)
        if sum(len(each.tiles) for each in batch) >= tiles:
            yield batch
            batch = []
    if batch:
        yield batch


class PixelBatches:
    """The stored batches."""

    def __init__(self, path: Path) -> None:
        self._reader = pa.ipc.open_file(pa.OSFile(str(path)))
        about = json.loads(self._reader.schema.metadata[b"about"])
        self.size: tuple[int, int] = tuple(about["size"])
        self.facts: dict[str, Any] = about["facts"]

    def __len__(self) -> int:
        return self._reader.num_record_batches

    def __iter__(self) -> Iterator[Batch]:
        for batch in map(self._reader.get_batch, range(len(self))):
            tiles = batch["tiles"].values
            pixels = np.frombuffer(tiles.buffers()[1], np.uint8, len(tiles) * tiles.type.byte_width)
            yield Batch(
                batch.drop_columns("tiles").to_pydict(),
                pixels.reshape(len(tiles), *self.size, 3).copy(),
                batch["tiles"].offsets.to_numpy()[:-1],
            )
