"""For the jobs that fetch, read and split a data set."""

from dataclasses import dataclass, field
from pathlib import Path

from tumorboard.config.settings import Evaluation
from tumorboard.data.reading import Reading


@dataclass
class Fetching:
    """A download. `name` is the one under which a mirror holds it."""

    name: str
    sha256: str | None = None
    # The zip that the file is a member of, or its repository on the hub.
    zip: str | None = None
    repository: str | None = None
    revision: str = "main"


@dataclass
class Addresses:
    """Where a download is looked for, which cannot change what it is."""

    mirror: str | None
    url: str | None = None


@dataclass
class DrawnCohort:
    """A synthetic data set."""

    source: str
    patients: int
    images_per_patient: int = 2


@dataclass
class ReadSamples:
    """A data set, and the function that reads it."""

    reader: str
    reading: Reading
    credit: str | None = None


@dataclass
class ReadNew:
    """A data set for a saved model. Images come read, as their features need no model."""

    name: str
    independent_patients: bool
    table: ReadSamples | None = None
    joins_cases: bool = False
    # Columns of the training data that the model will not use.
    without: list[str] = field(default_factory=list)
    # The patterns of those that it may use.
    only: list[str] = field(default_factory=lambda: ["*"])


@dataclass
class Splitting:
    """The folds of one evaluation. Of its leaks, only that which changes the folds is listed."""

    evaluation: Evaluation
    seed: int
    official_folds: Path | None = None


@dataclass
class Subgrouping:
    """The columns by which a data set's scores are to be broken down."""

    dataset: str
    subgroups: list[str]


@dataclass
class Aligning:
    """How many shards each part of a feature table has."""

    shards: list[int] = field(default_factory=list)
    joins_cases: bool = False


@dataclass
class Selecting:
    """The columns of a feature table, and what messages call their table."""

    patterns: list[str]
    source: str
    is_new: bool = False
