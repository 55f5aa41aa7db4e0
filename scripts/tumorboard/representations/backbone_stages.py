"""The settings of a backbone's three jobs. Each imports its libraries only when it runs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tumorboard.features.settings import Extraction, NetworkFiles, Preprocessing
from tumorboard.representations.base import Shard

if TYPE_CHECKING:
    from tumorboard.features.images import Images


@dataclass
class PreprocessStage:
    """Prepares the images, for all backbones of one input size."""

    steps: Preprocessing
    shard: Shard
    size: tuple[int, int] | None
    # Where the size is unknown, the user's folder that tells it. A download comes as an input.
    weights: Path | None = None
    seed: int = 0

    def run(
        self, images: Images, pixels: Path, threads: int, views: dict[str, int] | None = None
    ) -> None:
        """Write the images, each with this many views."""
        from tumorboard.features.preprocess import preprocess

        preprocess(images, *self.settled(), pixels, threads, views, self.seed)

    def settled(self) -> tuple[tuple[int, int], Preprocessing]:
        """The size and the steps, with what only the model's folder tells."""
        from tumorboard.features.model_input import read_model_input

        if self.size:
            return self.size, self.steps
        own = read_model_input(Path(str(self.weights)))
        return own.size, replace(self.steps, framing=self.steps.framing or own.framing)


@dataclass
class ExportStage:
    """Prepares the network for the CPU, for all data sets."""

    extraction: Extraction
    size: tuple[int, int] | None
    weights: Path | None = None

    def run(self, folder: Path, threads: int) -> None:
        """Write the graph and its record."""
        from tumorboard.features.exporting import export_backbone
        from tumorboard.features.model_input import input_size

        weights = Path(str(self.weights))
        export_backbone(self.extraction, weights, self.size or input_size(weights), folder, threads)


@dataclass
class ExtractStage:
    """Runs the network over the images."""

    extraction: Extraction
    accelerator: str
    weights: Path | None = None

    def run(self, pixels: Path, graph: Path | None, features: Path, threads: int) -> None:
        """Write the features of the pixels."""
        from tumorboard.features.extract import extract_features

        files = NetworkFiles(Path(str(self.weights)), graph)
        extract_features(pixels, files, self.extraction, self.accelerator, features, threads)
