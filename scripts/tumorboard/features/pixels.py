"""The file of preprocessed images: Arrow batches of uint8 pixels, read one at a time."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

_BATCH_BYTES = 8 * 2**20


@dataclass
class Picture:
    """One preprocessed image or view, height x width x 3."""

    sample: str
    view_of: str
    pixels: np.ndarray


def write_pixels(
    pictures: Iterable[Picture], count: int, size: tuple[int, int], path: Path
) -> None:
    """Store `count` pictures of one size."""
    picture_bytes = size[0] * size[1] * 3
    per_batch = max(16, _BATCH_BYTES // picture_bytes // 16 * 16)
    layout = {"size": size, "batches": -(-count // per_batch)}
    schema = pa.schema(
        {"sample": pa.string(), "view_of": pa.string(), "pixels": pa.binary(picture_bytes)},
        metadata={"layout": json.dumps(layout)},
    )
    remaining = iter(pictures)
    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_stream(file, schema) as writer:
        while batch := list(islice(remaining, per_batch)):
            columns = zip(*((p.sample, p.view_of, p.pixels.tobytes()) for p in batch), strict=True)
            writer.write_batch(pa.record_batch(list(map(list, columns)), schema=schema))


class PixelBatches:
    """The stored batches: their keys as an Arrow table, and pixels as n x height x width x 3."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with pa.OSFile(str(path)) as file:
            layout = json.loads(pa.ipc.open_stream(file).schema.metadata[b"layout"])
        self.size: tuple[int, int] = tuple(layout["size"])
        self._batches: int = layout["batches"]

    def __len__(self) -> int:
        return self._batches

    def __iter__(self) -> Iterator[tuple[dict[str, list[str]], np.ndarray]]:
        with pa.OSFile(str(self.path)) as file:
            for batch in pa.ipc.open_stream(file):
                pixels = np.frombuffer(batch["pixels"].buffers()[1], dtype=np.uint8)
                pixels = pixels[: len(batch) * batch["pixels"].type.byte_width]
                keys = batch.drop_columns("pixels").to_pydict()
                yield keys, pixels.reshape(len(batch), *self.size, 3).copy()
