"""Runs a backbone in PyTorch under Lightning: on a GPU, or where it could not be exported."""

import logging
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment

from tumorboard.errors import InputError
from tumorboard.features.backbones import Backbone, backbone_of
from tumorboard.features.devices import Gpu, claim
from tumorboard.features.gpu import (
    FULL_PRECISION,
    check_precision,
    faithful_precision,
    launch,
    precision_name,
)
from tumorboard.features.pixels import Batch, Batches, Pending, Writer, one_ahead
from tumorboard.features.pooling import pooled, symmetries_of
from tumorboard.features.settings import Extraction, FeatureRecord
from tumorboard.provenance import checksum, versions

# Larger batches fall out of the processor's cache.
_EAGER_CPU_BATCH = 4
_CHECKED_IMAGES = 16


@dataclass
class _Launched(Batch):
    """A batch that the GPU is working on already."""

    pending: list[Pending]


class LightningExtractor(LightningModule):
    """A backbone on its device, in its precision."""

    def __init__(self, backbone: Backbone, extraction: Extraction) -> None:
        super().__init__()
        self.backbone, self.extraction = backbone, extraction
        self.gpu: Gpu | None = None
        self.arithmetic, self.record = torch.float32, FeatureRecord()

    @classmethod
    def ready(
        cls,
        extraction: Extraction,
        weights: Path,
        pixels: np.ndarray,
        devices: list[int],
        threads: int,
    ) -> Self:
        """On one of these GPUs if there are any, and tried on pixels like these."""
        torch.set_num_threads(threads)
        extractor, size = cls(backbone_of(extraction, weights), extraction), pixels.shape[1:3]
        backbone = extractor.backbone.to(memory_format=torch.channels_last)
        if devices:
            extractor.gpu = claim(devices)
            torch.cuda.set_device(extractor.gpu.index)
            # Or float32 would have only ten bits in a convolution.
            torch.backends.cudnn.allow_tf32 = False
            backbone.cuda(extractor.gpu.index)
            extractor.arithmetic = faithful_precision(backbone, size, extraction)
        if extractor.arithmetic != torch.float32:
            check_precision(backbone, pixels[:_CHECKED_IMAGES], extractor.arithmetic)
        ran = {"weights": checksum(weights), "precision": precision_name(extractor.arithmetic)}
        extractor.record = FeatureRecord(versions(), size=size, **ran)  # type: ignore[arg-type]
        return extractor

    def extract(self, batches: Batches, write: Writer) -> None:
        """Hand each batch, with a row of features for each of its views, to `write`."""
        self._write = write
        for library in ("pytorch_lightning", "lightning_fabric"):
            logging.getLogger(library).setLevel(logging.WARNING)
        with warnings.catch_warnings():
            # These are about Lightning's own workings, and none bears on the features.
            warnings.filterwarnings("ignore", ".*(LeafSpec|infer the batch indices|`srun` command)")
            try:
                ahead = _Overlapped(self, batches) if self.gpu else batches
                _trainer(self.gpu).predict(self, dataloaders=ahead, return_predictions=False)
            finally:
                if self.gpu:
                    self.gpu.release()

    def transfer_batch_to_device(self, batch: Batch, device: Any, dataloader_idx: int) -> Batch:
        return batch

    def predict_step(self, batch: Batch) -> np.ndarray:
        pending = batch.pending if isinstance(batch, _Launched) else self.launch(batch)
        features = pooled([wait() for wait in pending], batch, self.extraction)
        if self.arithmetic != torch.float32 and not np.isfinite(features).all():
            raise InputError(f"The backbone overflows in half precision. {FULL_PRECISION}")
        return features

    def on_predict_batch_end(self, features: np.ndarray, batch: Batch, *_: int) -> None:
        self._write(batch, features)

    def launch(self, batch: Batch) -> list[Pending]:
        """Start on each of the batch's symmetries."""
        views = symmetries_of(batch, self.extraction.symmetries)
        if self.gpu:
            return [launch(self.backbone, view, self.arithmetic) for view in views]
        return [self._on_cpu(view).copy for view in views]

    def _on_cpu(self, pixels: np.ndarray) -> np.ndarray:
        parts = np.split(pixels, range(_EAGER_CPU_BATCH, len(pixels), _EAGER_CPU_BATCH))
        return np.concatenate([launch(self.backbone, part, self.arithmetic)() for part in parts])


@dataclass
class _Overlapped:
    """Launches each batch before handing on the one before, so that the GPU never waits."""

    extractor: LightningExtractor
    batches: Batches

    def __len__(self) -> int:
        return len(self.batches)

    def __iter__(self) -> Iterator[Batch]:
        launch = self.extractor.launch
        return one_ahead(_Launched(**vars(own), pending=launch(own)) for own in self.batches)


def _trainer(gpu: Gpu | None) -> Trainer:
    return Trainer(
        accelerator="cuda" if gpu else "cpu",
        devices=[gpu.index] if gpu else 1,
        # Snakemake has placed this job already, whatever SLURM's variables say.
        plugins=[LightningEnvironment()],
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=sys.stdout.isatty(),
    )
