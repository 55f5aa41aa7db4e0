"""A saved model's card: what it reads, how it decides, and what it learned from."""

import re
import shlex
from dataclasses import dataclass, field

from tumorboard.applying.familiar import Familiar
from tumorboard.applying.trust import Trust
from tumorboard.data.cohort import ImageFacts, Layout
from tumorboard.findings.decision import Decision
from tumorboard.metrics import METRICS
from tumorboard.representations.backbone import Backbone
from tumorboard.representations.base import Representation
from tumorboard.wording import contender_name, series

FORMAT = 2


@dataclass
class TrainedOn:
    """The training data, and the evaluation that chose the model."""

    dataset: str
    # By class.
    samples: list[int]
    patients: int | None
    protocol: str
    optimistic: bool


@dataclass
class Card:
    """`scores` are the ranking's, with their intervals. An undefined one is left out."""

    format: int
    tumorboard_version: str
    model: str
    features: str
    description: str
    decision: Decision
    scores: dict[str, float]
    trained_on: TrainedOn
    layout: Layout
    # Its files lie within the model's folder.
    representation: Representation
    # None for a table.
    images: ImageFacts | None = None
    versions: dict[str, str] = field(default_factory=dict)
    # That of a table's columns and that of images, as it has them. Format 1 kept neither.
    familiar: list[Familiar] = field(default_factory=list)
    # None if it opens as it is.
    trust: Trust | None = None

    def how_to_open(self) -> str:
        """The command, after whatever must be said of it."""
        command = "    tumorboard predict THIS_FOLDER FILES"
        if not self.trust:
            return command
        return f"{self.trust.describe()}\n\n{command} --trust {shlex.join(self.trust.types)}"

    def markdown(self) -> str:
        """The card for people."""
        outcome, data, point = self.layout.outcome, self.trained_on, self.decision.sample
        columns = series([_literal(column.name) for column in self.layout.columns], 40)
        numbered = [f"{_literal(name)} ({label})" for label, name in enumerate(outcome.class_names)]
        sizes = [
            f"{n:,} {_literal(name)}"
            for n, name in zip(data.samples, outcome.class_names, strict=True)
        ]
        patients = (
            "The patients are unknown."
            if data.patients is None
            else f"They are of {data.patients:,} patients."
        )
        metrics = [m for m in ("accuracy", "sensitivity", "specificity", "auc") if m in self.scores]
        reads = self.layout.reading.media if self.images else "a table"
        reads += f" with the columns {columns}" * bool(self.layout.columns)
        backbones = [
            f"{_literal(part.stem)} in {part.precision}"
            for part in self.representation.parts()
            if isinstance(part, Backbone)
        ]
        reads += f", through {series(backbones)}" if backbones else ""
        paragraphs = [
            f"# {_literal(contender_name(self.features, self.model))}",
            f"The model is {_literal(self.description)}. It reads {reads}. "
            f"{_literal(outcome.describe())} Its calls are {series(numbered, 40)}.",
            "Research software, not a medical device. Validate it on your own patients first.",
            self.how_to_open(),
            "## Training data",
            f"The samples of {_literal(data.dataset)} are {series(sizes, 40)}. {patients}",
            "## Scores" + " (optimistic)" * data.optimistic,
            f"From {_literal(data.protocol)}, {outcome.describe_call()} before any calibration, "
            "with 95% intervals. A model that was chosen for these scores tends to do a little "
            "worse.",
            "\n".join(
                f"- {METRICS[m].heading}: {METRICS[m].bracketed(self.scores, m)}" for m in metrics
            ),
            "## Decision",
            f"{self.decision.describe()} Out of fold, that gave a sensitivity of "
            f"{point.sensitivity:.1%} and a specificity of {point.specificity:.1%} per sample.",
            f"Saved by tumorboard {self.tumorboard_version}.",
        ]
        return "\n\n".join(paragraphs) + "\n"


def _literal(text: str) -> str:
    return re.sub(r"([\\`*_<>\[\]#|&~$])", r"\\\1", " ".join(text.split()))
