"""What the steps of a backbone are told, and what any feature step records. It needs no pandas."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tumorboard.errors import InputError
from tumorboard.records import Scalar

Argument = Scalar | list[Scalar]

# The segmentation that a saved model of format 1 means by `level_set`.
LEVEL_SET_OF_FORMAT_1 = "level_set_of_format_1"
# The files in the folder of an exported backbone.
GRAPH, GRAPH_RECORD = "graph.onnx", "graph.json"


@dataclass
class Framing:
    """How an image is brought to a backbone's input size."""

    # The pixels of its short side before the centre is cut out, or None to squash it whole.
    resize: int | None = None
    interpolation: str = "bilinear"


@dataclass
class ModelCard:
    """What a network's makers say of its use, where its files do not."""

    # To `timm.create_model`, with layers by their names.
    arguments: dict[str, Argument] = field(default_factory=dict)
    mean: list[float] | None = None
    std: list[float] | None = None
    pooling: str | None = None
    # The side of its input.
    side: int | None = None


@dataclass
class Preprocessing:
    """What is done to an image before a backbone sees it."""

    stain: str = "none"
    normalise: bool = True
    clahe: bool = True
    scale: str | int = "whole"
    # None stands for the model's own, until its files have been read.
    framing: Framing | None = field(default_factory=Framing)


@dataclass
class Extraction:
    """Which network, and how its activations become features."""

    backbone: str
    layers: str = "last"
    symmetries: int = 1
    square_root: bool = False
    # Models saved in format 1 were trained on a Transformers model's pooler, always normalised.
    as_format_1: bool = False
    card: ModelCard = field(default_factory=ModelCard)
    # A lower one by name is used where it is faithful and the machine has it, and else float32.
    precision: str = "auto"


@dataclass
class NetworkFiles:
    """A backbone's weights, and the folder of its export, if it has been exported."""

    weights: Path
    graph: Path | None = None


@dataclass
class Outline:
    """What a segmentation made of one image, and what is wrong with the image, if anything."""

    nuclei: int
    coverage: float
    # The diameter of the largest disc that fits into its mask, in pixels.
    widest: float
    flaw: str


@dataclass
class Example:
    """An image before and after a step, each as the address of a small JPEG."""

    image: str
    before: str
    after: str
    # Filled in once the image is given to its sample.
    sample: str = ""
    label: int = 0
    # Of an overlay, which has no `before`.
    outline: Outline | None = None


@dataclass
class FeatureRecord:
    """What really made one part of a feature table."""

    versions: dict[str, str] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)
    # The images in which a segmentation found no nuclei.
    empty: list[str] = field(default_factory=list)
    # Of a backbone: its input's height and width, its weights' SHA-256, and its arithmetic.
    size: tuple[int, int] | None = None
    weights: str | None = None
    precision: str | None = None
    # What is wrong with some images: by their keys, and then by their samples' names.
    flaws: dict[str, str] = field(default_factory=dict)


def one_precision(records: Iterable[FeatureRecord]) -> str | None:
    """That of all the parts of a table. With two, a model could tell the parts apart."""
    precisions = sorted({record.precision for record in records if record.precision})
    if len(precisions) > 1:
        raise InputError(
            f"Some features were computed in {' and some in '.join(precisions)}, on machines that "
            "differ. Set 'precision: float32' in their entry under 'features:'."
        )
    return next(iter(precisions), None)
