"""The settings of a backbone's three jobs. Each imports its libraries only when it runs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tumorboard.data.image_files import ImageFiles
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
        self,
        images: Images,
        pixels: Path,
        threads: int,
        views: dict[str, int] | None = None,
        others: Iterable[Fellow] = (),
    ) -> None:
        """Write the images, each with this many views, and those of some other jobs with them."""
        from tumorboard.features.preprocess import PixelsWanted, preprocess

        jobs = [Fellow(self, pixels), *others]
        wanted = [PixelsWanted(*own.stage.settled(), own.pixels) for own in jobs]
        preprocess(images, wanted, threads, views, self.seed)

    def colouring(self) -> tuple[object, ...]:
        """All that it does to its images before they are resized."""
        return self.shard, self.seed, self.steps.stain, self.steps.normalise, self.steps.clahe

    def settled(self) -> tuple[tuple[int, int], Preprocessing]:
        """The size and the steps, with what only the model's folder tells."""
        from tumorboard.features.model_input import read_model_input

        if self.size:
            return self.size, self.steps
        own = read_model_input(Path(str(self.weights)))
        return own.size, replace(self.steps, framing=self.steps.framing or own.framing)


@dataclass
class Fellow:
    """A job that preprocesses the same images in the same colours, and its output."""

    stage: PreprocessStage
    pixels: Path

    @property
    def ahead(self) -> Path:
        """Where another job leaves that output for it. The name holds the job's own hash."""
        return self.pixels.with_suffix(".ahead")


@dataclass
class PixelPlaces:
    """Where a job finds its images and, if one job is to decode for all, its fellows and itself."""

    files: ImageFiles
    own: Fellow | None = None
    fellows: list[Fellow] = field(default_factory=list)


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
