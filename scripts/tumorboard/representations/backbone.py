"""The pooled activations of a pretrained network, at one scale."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, ClassVar, Self

from tumorboard.features.accelerator import resolved_accelerator
from tumorboard.features.settings import (
    Argument,
    Extraction,
    FeatureRecord,
    Framing,
    ModelCard,
    Preprocessing,
)
from tumorboard.made import Inputs, Made
from tumorboard.representations.backbone_stages import ExportStage, ExtractStage, PreprocessStage
from tumorboard.representations.base import Shard, Stages
from tumorboard.representations.images import ImageRepresentation
from tumorboard.wording import series

if TYPE_CHECKING:
    import pandas as pd

    from tumorboard.features.images import Images

_STEPS = {
    "stain": "Reinhard stain normalisation",
    "normalise": "min-max normalisation",
    "clahe": "CLAHE",
}
_POOLINGS = {
    "class": "the class token",
    "mean": "the mean of the patch tokens",
    "class_and_mean": "the class token and the mean of the patch tokens",
}


@dataclass
class Backbone(ImageRepresentation):
    """`size` is known from `crop` or from timm's list. Without `weights`, they are downloaded."""

    version: ClassVar[int] = 1

    backbone: str
    stain: str
    normalise: bool
    clahe: bool
    augment: str
    scale: str | int
    symmetries: int
    square_root: bool
    layers: str
    size: tuple[int, int] | None = None
    weights: str | None = None
    sha256: str | None = None
    # For a saved model of format 1, whose Transformers networks were pooled in another way.
    as_format_1: bool = False
    precision: str = "auto"
    # The folder of its export. Without one, it is exported wherever it runs on a CPU.
    graph: str | None = None
    revision: str | None = None
    # What its model card says.
    arguments: dict[str, Argument] = field(default_factory=dict)
    mean: list[float] | None = None
    std: list[float] | None = None
    resize: int | None = None
    crop: int | str | None = None
    interpolation: str = "bilinear"
    pooling: str | None = None

    @property
    def stem(self) -> str:
        return Path(self.backbone).name

    @property
    def has_views(self) -> bool:
        return self.augment == "balance"

    def _stages(self, shard: Shard, accelerator: str) -> tuple[PreprocessStage, ExtractStage]:
        side = self.crop if isinstance(self.crop, int) else None
        framing = None if self.crop == "own" else Framing(self.resize or side, self.interpolation)
        steps = Preprocessing(self.stain, self.normalise, self.clahe, self.scale, framing)
        card = ModelCard(self.arguments, self.mean, self.std, self.pooling, side)
        use = self.layers, self.symmetries, self.square_root, self.as_format_1
        extraction = Extraction(self.backbone, *use, card, self.precision)
        weights = Path(self.weights) if self.weights else None
        return (
            PreprocessStage(steps, shard, self.size, None if self.size else weights),
            ExtractStage(extraction, accelerator, weights),
        )

    def plan_shard(self, stages: Stages, shard: Shard) -> Made:
        first, second = self._stages(shard, stages.accelerator)
        network = self._network_inputs(stages)
        inputs: Inputs = {"weights": [] if self.size else network["weights"]}
        if self.has_views and (samples := stages.views_of()):
            inputs["samples"], first.seed = samples, stages.seed
        stem = f"{self.size[0]}px" if self.size else self.stem
        pixels = stages.add("preprocess", stem, first, self.version, inputs, first.weights)
        inputs = {"pixels": pixels, **network}
        return stages.add(
            "extract_features", self.stem, second, self.version, inputs, second.weights
        )

    def compute(self, images: Images, threads: int) -> tuple[pd.DataFrame, FeatureRecord]:
        from tumorboard.storage import read_frame, read_record

        first, second = self._stages((0, 1), resolved_accelerator("auto"))
        with TemporaryDirectory() as scratch:
            pixels, features = Path(scratch, "pixels"), Path(scratch, "features")
            first.run(images, pixels, threads)
            second.run(pixels, self._graph_folder(), features, threads)
            return read_frame(features), read_record(FeatureRecord, features)

    def prepare(self, threads: int) -> None:
        if self.graph and resolved_accelerator("auto") == "cpu":
            from tumorboard.features.graphs import load_ahead

            load_ahead(Path(self.graph), self.precision, threads)

    def _graph_folder(self) -> Path | None:
        return Path(self.graph) if self.graph else None

    def _download(self, stages: Stages) -> list[Made]:
        return [] if self.weights else [stages.weights(self.backbone, self.sha256, self.revision)]

    def _export(self, stages: Stages) -> Made:
        extract = self._stages((0, 1), "cpu")[1]
        settings = ExportStage(
            replace(extract.extraction, symmetries=1), self.size, extract.weights
        )
        inputs: Inputs = {"weights": self._download(stages)}
        return stages.export(self.stem, settings, self.version, inputs, extract.weights)

    def _network_inputs(self, stages: Stages) -> Inputs:
        graph = [self._export(stages)] if stages.accelerator == "cpu" else []
        return {"weights": self._download(stages), "graph": graph}

    def fetched(self, stages: Stages) -> tuple[Self, list[Made]]:
        download, export = self._download(stages), self._export(stages)
        weights = str(download[0].path) if download else self.weights
        return replace(self, weights=weights, graph=export.path.name), [*download, export]

    def relocated(self, move: Callable[[str], str]) -> Self:
        return replace(self, weights=move(str(self.weights)), graph=self.graph and move(self.graph))

    def describe(self, records: list[FeatureRecord]) -> str:
        (record,) = records
        steps = [text for key, text in _STEPS.items() if getattr(self, key) not in (False, "none")]
        scales = {"whole": "the whole image", "native": "tiles at the image's own resolution"}
        view = scales.get(str(self.scale), f"tiles, {self.scale} across the short side,")
        if self.crop and self.scale == "whole":
            view += ", framed as its makers do," if self.crop == "own" else ", cut to its centre,"
        layer = "every stage" if self.layers == "all" else "the last layer"
        pooled = _POOLINGS.get(str(self.pooling), "the pooled activations")
        revision = f"revision {self.revision}; " * bool(self.revision)
        return (
            f"{pooled} of {layer} of {self.stem} "
            f"({revision}weights SHA-256 {record.weights}; {record.precision}) on {view} at "
            f"{'×'.join(map(str, record.size or ()))} pixels"
            + f", averaged over {self.symmetries} symmetries" * (self.symmetries > 1)
            + ", square-rooted" * self.square_root
            + f", after {series(steps)}" * bool(steps)
        )
