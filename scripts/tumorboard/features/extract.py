"""Runs a backbone over preprocessed images, in constant memory and wherever it is fastest."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

import numpy as np
from tqdm import tqdm

from tumorboard.features.feature_writer import feature_table
from tumorboard.features.graphs import loaded
from tumorboard.features.pixels import Batches, PixelBatches, Writer, one_ahead
from tumorboard.features.pooling import pooled, symmetries_of
from tumorboard.features.runtimes import Network
from tumorboard.features.settings import (
    GRAPH,
    Extraction,
    FeatureRecord,
    NetworkFiles,
)
from tumorboard.provenance import versions


class Extractor(Protocol):
    """A backbone that is ready to run, and the record of how it will."""

    record: FeatureRecord

    def extract(self, batches: Batches, write: Writer) -> None:
        """Hand each batch, with a row of features for each of its views, to `write`."""


@dataclass
class GraphExtractor:
    """An exported backbone on the CPU."""

    network: Network
    extraction: Extraction
    record: FeatureRecord

    def extract(self, batches: Batches, write: Writer) -> None:
        """Hand each batch, with a row of features for each of its views, to `write`."""
        launched = (
            (batch, list(map(self.network, symmetries_of(batch, self.extraction.symmetries))))
            for batch in tqdm(batches, self.extraction.backbone, disable=None)
        )
        for batch, pending in one_ahead(launched):
            write(batch, pooled([wait() for wait in pending], batch, self.extraction))


def extract_features(
    pixels: Path,
    files: NetworkFiles,
    extraction: Extraction,
    accelerator: str,
    features: Path,
    threads: int,
) -> None:
    """Write the feature table of a file of pixels."""
    batches = PixelBatches(pixels)
    first = next(iter(batches)).pixels
    with extractor_for(extraction, files, first, accelerator, threads) as extractor:
        record = replace(extractor.record, examples=batches.record.examples)
        with feature_table(features, record) as write:
            extractor.extract(batches, write)


@contextmanager
def extractor_for(
    extraction: Extraction, files: NetworkFiles, pixels: np.ndarray, accelerator: str, threads: int
) -> Iterator[Extractor]:
    """One for pixels like these. PyTorch takes seconds to import, so only what needs it does."""
    devices = []
    if accelerator != "cpu":
        from tumorboard.features.devices import usable_gpus

        devices = usable_gpus(accelerator)
    with TemporaryDirectory() as scratch:
        folder = files.graph or Path(scratch, "graph")
        if not (devices or files.graph):
            from tumorboard.features.exporting import export_backbone

            export_backbone(extraction, files.weights, pixels.shape[1:3], folder, threads)
        if not devices and (folder / GRAPH).exists():
            network, record = loaded(folder, extraction.precision, threads)
            record.versions |= versions()
            extractor: Extractor = GraphExtractor(network, extraction, record)
        else:
            from tumorboard.features.lightning import LightningExtractor

            extractor = LightningExtractor.ready(
                extraction, files.weights, pixels, devices, threads
            )
        if extraction.precision not in ("auto", used := extractor.record.precision):
            print(
                f"{Path(extraction.backbone).name} runs in {used} here, and not in "
                f"{extraction.precision}. That moves probabilities a little.",
                file=sys.stderr,
            )
        yield extractor
