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

from tumorboard.errors import InputError
from tumorboard.features.feature_writer import feature_table
from tumorboard.features.pixels import Batches, PixelBatches, Writer, one_ahead
from tumorboard.features.pooling import pooled, symmetries_of
from tumorboard.features.runtimes import Network, has_bfloat16, network_in
from tumorboard.features.settings import (
    GRAPH,
    GRAPH_RECORD,
    Extraction,
    FeatureRecord,
    NetworkFiles,
)
from tumorboard.provenance import versions
from tumorboard.storage import read_json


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
            extractor: Extractor = _from_graph(extraction, folder, threads)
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


def precision_on_cpu(extraction: Extraction, folder: Path) -> str:
    """That in which this machine runs an exported backbone."""
    is_faithful = read_json(FeatureRecord, folder / GRAPH_RECORD).precision == "bfloat16"
    is_lower = is_faithful and extraction.precision in ("auto", "bfloat16") and has_bfloat16()
    return "bfloat16" if is_lower else "float32"


def _from_graph(extraction: Extraction, folder: Path, threads: int) -> GraphExtractor:
    try:
        record = read_json(FeatureRecord, folder / GRAPH_RECORD)
        precision = precision_on_cpu(extraction, folder)
        network = network_in(folder / GRAPH, precision, threads)
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # Each runtime has errors of its own.
        raise InputError(
            f"{folder} is not a whole exported backbone ({' '.join(str(error).split())[:200]}). "
            "Copy it again or, within results/_work, delete it."
        ) from error
    record = replace(record, versions=record.versions | versions(), precision=precision)
    return GraphExtractor(network, extraction, record)
