"""What the representations of images have in common."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from tumorboard.features.settings import FeatureRecord
from tumorboard.made import Made
from tumorboard.representations.base import Representation, Shard, Stages

if TYPE_CHECKING:
    import pandas as pd

    from tumorboard.data.cohort import Cohort
    from tumorboard.features.images import Images


@dataclass
class ImageRepresentation(Representation):
    """A new kind needs only `compute` and `describe`."""

    # Raise it whenever the same pixels would give other features. Stored ones are then made again.
    version: ClassVar[int] = 1
    # Whether a case's images at low and high power become one sample.
    joins_cases: ClassVar[bool] = False

    @property
    def stem(self) -> str:
        """Its part of a job's name."""
        return self.kind

    def parts(self) -> list[ImageRepresentation]:
        return [self]

    @abstractmethod
    def compute(self, images: Images, threads: int) -> tuple[pd.DataFrame, FeatureRecord]:
        """A part's table, with `image`, `view` (0) and the features, and its record."""

    def prepare(self, threads: int) -> None:
        """Start on whatever `compute` will need, without waiting for it."""

    def plan_shard(self, stages: Stages, shard: Shard) -> Made:
        """Add the jobs of a part's table for one shard of the images."""
        return stages.add("measure_images", self.stem, Measuring(self, shard), self.version)

    def plan(self, stages: Stages) -> Made:
        shards = [[part.plan_shard(stages, s) for s in stages.shards] for part in self.parts()]
        return stages.align(self.stem, shards)

    def features(self, cohort: Cohort, threads: int) -> pd.DataFrame:
        from tumorboard.features.aligning import aligned
        from tumorboard.features.shards import images_of

        return aligned(
            cohort, [part.compute(images_of(cohort), threads)[0] for part in self.parts()]
        )


@dataclass
class Measuring:
    """The settings of a job that runs `compute`."""

    representation: ImageRepresentation
    shard: Shard
