"""What every kind of representation provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Protocol, Self

from tumorboard.features.settings import FeatureRecord
from tumorboard.made import Inputs, Made
from tumorboard.records import Kind

if TYPE_CHECKING:
    import pandas as pd

    from tumorboard.data.cohort import Cohort
    from tumorboard.representations.images import ImageRepresentation

# A shard's number from 0, and how many there are.
Shard = tuple[int, int]


class Stages(Protocol):
    """What the planner offers a representation, for one data set."""

    seed: int
    accelerator: str
    shards: list[Shard]

    def columns(self, patterns: list[str], images: Made | None) -> Made:
        """Those of a table's columns, or all for no patterns, beside any image features."""

    def views_of(self) -> Made | None:
        """The samples whose classes views balance, or None for new data, which get no views."""

    def weights(self, backbone: str, sha256: str | None, revision: str | None) -> Made:
        """The download of a backbone that timm lists, or of another repository's folder."""

    def add(
        self,
        rule: str,
        stem: str,
        settings: object,
        version: int,
        inputs: Inputs | None = None,
        files: Path | None = None,
    ) -> Made:
        """A job on the images, named by `version` in place of its code, and by a user's `files`."""

    def export(
        self, stem: str, settings: object, version: int, inputs: Inputs, files: Path | None
    ) -> Made:
        """Likewise, the job that exports a backbone, which reads no image."""

    def align(self, stem: str, parts: list[list[Made]]) -> Made:
        """The feature table of the samples, from the shards of each part."""


@dataclass
class Representation(Kind, ABC):
    """Its fields are the keys of its entry under `features:`."""

    package: ClassVar[str] = "tumorboard.representations"

    @abstractmethod
    def plan(self, stages: Stages) -> Made:
        """Add the jobs of its feature table."""

    @abstractmethod
    def features(self, cohort: Cohort, threads: int) -> pd.DataFrame:
        """The feature table of new samples, computed in this process."""

    @abstractmethod
    def describe(self, records: list[FeatureRecord]) -> str:
        """What it is, as a phrase for the methods text, from what each of its parts recorded."""

    @property
    def has_views(self) -> bool:
        """Whether augmented views balance the training classes."""
        return False

    def parts(self) -> list[ImageRepresentation]:
        """Those of images whose columns stand side by side in its table."""
        return []

    def column_sets(self) -> list[list[str]]:
        """The patterns of each set of a table's columns that it has, unless it has them all."""
        return []

    def fetched(self, stages: Stages) -> tuple[Self, list[Made]]:
        """Itself with its files filled in, and the jobs that make any of them.

        An export goes by its name alone, so that where the results lie changes no job's name.
        """
        return self, []

    def with_exports(self, folders: list[Path]) -> Self:
        """Itself with those names made places."""
        places = {folder.name: str(folder) for folder in folders}
        return self.relocated(lambda own: places.get(own, own))

    def relocated(self, move: Callable[[str], str]) -> Self:
        """Itself with each of its files in another place, as in a saved model's folder."""
        return self
