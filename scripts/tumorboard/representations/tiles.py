"""A pretrained network's embeddings of a slide's tiles."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tumorboard.data.slide_store import tiles_file
from tumorboard.features.accelerator import resolved_accelerator
from tumorboard.features.settings import FeatureRecord, NetworkFiles, one_precision
from tumorboard.made import Made
from tumorboard.provenance import checksum, checksum_of
from tumorboard.representations.backbone import Backbone
from tumorboard.representations.base import Shard, Stages

if TYPE_CHECKING:
    import pandas as pd

    from tumorboard.features.images import Images
    from tumorboard.features.tile_files import TiledSlide

# Raise it whenever the same tissue would give other tiles, or these another file.
_TILING_VERSION = 1


@dataclass
class Tiles(Backbone):
    """A slide's features are the mean of its tiles', which lie in a file of their own."""

    tile_microns: float = field(kw_only=True)

    def plan_shard(self, stages: Stages, shard: Shard) -> Made:
        weights = Path(self.weights) if self.weights else None
        settings = Embedding(self, shard, stages.accelerator)
        version = 1000 * self.version + _TILING_VERSION
        inputs = self._network_inputs(stages)
        return stages.add("embed_slides", self.stem, settings, version, inputs, weights)

    def compute(
        self, images: Images, threads: int, accelerator: str = "auto"
    ) -> tuple[pd.DataFrame, FeatureRecord]:
        from tumorboard.data.cohort import BAG_COLUMN
        from tumorboard.features.pooling import mean_table
        from tumorboard.features.tile_files import summary_of

        accelerator = resolved_accelerator(accelerator)
        rows, encoding = images.rows, self._encoding(accelerator)
        rows = rows.assign(file=[tiles_file(Path(own), encoding) for own in rows["survey"]])
        missing = rows[[not file.exists() for file in rows["file"]]]
        if not missing.empty:
            slides = {
                row.image: self._tiled(Path(row.path), row.survey, row.file)
                for row in missing.itertuples()
            }
            self._embed(slides, threads, accelerator)
        means, records = zip(*map(summary_of, rows["file"]), strict=True)
        table = mean_table(rows["image"], list(means))
        table[BAG_COLUMN] = list(map(str, rows["file"]))
        return table, replace(records[0], precision=one_precision(records))

    def _encoding(self, accelerator: str) -> str:
        """A name for all that determines a slide's file, besides the slide."""
        from tumorboard.features.graphs import precision_on_cpu

        weights = checksum(Path(str(self.weights)))
        settings = replace(self, backbone=self.stem, weights=weights, graph=None)
        if accelerator == "cpu" and self.graph:
            # Slides of another precision are embedded again, and never mixed with these.
            settings.precision = precision_on_cpu(Path(self.graph), self.precision)
        identity = checksum_of(f"{settings} {self.version} {_TILING_VERSION}")
        return f"{self.stem}-{self.tile_microns:g}um-{identity[:12]}"

    def _tiled(self, path: Path, surveyed: str, file: Path) -> TiledSlide:
        from tumorboard.data.surveys import Survey
        from tumorboard.features.tile_files import TiledSlide

        survey, microns = Survey.load(surveyed), self.tile_microns
        tiles = survey.tiles(microns), survey.tile_side(microns), microns
        return TiledSlide(path, survey.facts.microns_per_pixel, *tiles, file)

    def _embed(self, slides: dict[str, TiledSlide], threads: int, accelerator: str) -> None:
        from tumorboard.features.tile_batches import TileBatches
        from tumorboard.features.tile_extraction import embed_slides

        first, second = self._stages((0, 1), accelerator)
        network = NetworkFiles(Path(str(self.weights)), self._graph_folder())
        batches = TileBatches(slides, *first.settled(), threads)
        embed_slides(batches, network, second.extraction, accelerator)

    def describe(self, records: list[FeatureRecord]) -> str:
        network = super().describe(records).replace("the whole image", "each tile")
        return (
            f"{network}, averaged over those of a slide's tiles, {self.tile_microns:g} µm across, "
            "that are at least one third tissue"
        )


@dataclass
class Embedding:
    """The settings of a job that embeds one shard of the slides."""

    tiles: Tiles
    shard: Shard
    accelerator: str
