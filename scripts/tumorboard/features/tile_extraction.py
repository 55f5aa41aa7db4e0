"""Embeds slides' tiles with the extractor of images, and finishes each slide's file in turn."""

from contextlib import ExitStack
from itertools import groupby
from pathlib import Path

import numpy as np

from tumorboard.errors import InputError
from tumorboard.features.extract import extractor_for
from tumorboard.features.pixels import Batch
from tumorboard.features.pooling import check_finite
from tumorboard.features.settings import Extraction, FeatureRecord, NetworkFiles
from tumorboard.features.tile_batches import TileBatches
from tumorboard.features.tile_files import TileFile, tile_file


class TileWriter:
    """Has one slide's file open at a time, within `files`."""

    def __init__(
        self, batches: TileBatches, encoder: str, record: FeatureRecord, files: ExitStack
    ) -> None:
        self._batches, self._encoder, self._record, self._files = batches, encoder, record, files
        self._open: TileFile | None = None

    def __call__(self, batch: Batch, features: np.ndarray) -> None:
        check_finite(features)
        for key, rows in groupby(range(len(features)), batch.images.__getitem__):
            slide = self._batches.slides[key]
            self._open = self._open or self._files.enter_context(
                tile_file(slide, self._encoder, self._record)
            )
            self._open.append(features[list(rows)])
            if self._open.written == len(slide.coords):
                self._open.is_sound = key not in self._batches.faults
                self._files.close()
                self._open = None


def embed_slides(
    batches: TileBatches, network: NetworkFiles, extraction: Extraction, accelerator: str
) -> None:
    """Write the file of every slide that can be read, and then list those that cannot."""
    first, encoder = next(iter(batches)).pixels, Path(extraction.backbone).name
    with (
        extractor_for(extraction, network, first, accelerator, batches.threads) as extractor,
        ExitStack() as files,
    ):
        extractor.extract(batches, TileWriter(batches, encoder, extractor.record, files))
    if batches.faults:
        faults = "".join(f"\n  {fault}" for fault in batches.faults.values())
        raise InputError(f"Some tiles cannot be read. Replace or remove their slides:{faults}")
