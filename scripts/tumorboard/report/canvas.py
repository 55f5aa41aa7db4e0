"""The look of the figures, and their files."""

import base64
import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from tumorboard.naming import unused_slug
from tumorboard.report.blocks import Picture

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000"]
MARKERS = "osD^vPX"
WIDTH = 7.0


@dataclass
class Drawing:
    """A figure with its file name, its section of the page, and its caption."""

    name: str
    section: str
    caption: str
    figure: Figure


def colour(number: int) -> str:
    """The palette's colours, in turn."""
    return PALETTE[number % len(PALETTE)]


def marker(number: int) -> str:
    """The markers, in turn."""
    return MARKERS[number % len(MARKERS)]


def shortened(text: str, most: int = 44) -> str:
    """Text that fits its place in a figure. Its middle goes, as names differ most at the ends."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def new_figure(height: float) -> Figure:
    """A figure of the common width, and a height in inches."""
    return Figure(figsize=(WIDTH, height), layout="constrained")


def save_all(drawings: Iterable[Drawing], folder: Path, settings: dict[str, Any]) -> list[Picture]:
    """Draw and write each figure, and return them as the page shows them."""
    folder.mkdir()
    style: Any = {
        "font.size": 8,
        "font.family": "sans-serif",
        "font.sans-serif": ["DejaVu Sans"],
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": "0.9",
        "legend.frameon": False,
        # A dollar sign in a name is a dollar sign, and text stays editable.
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "tumorboard",
        "pdf.fonttype": 42,
    }
    pictures, names = [], set[str]()
    with mpl.rc_context(style):
        for drawing in drawings:
            name = f"{unused_slug(drawing.name, names)}.{settings['format']}"
            preview = io.BytesIO()
            drawing.figure.savefig(preview, format="svg", metadata={"Date": None})
            if settings["format"] == "svg":
                (folder / name).write_bytes(preview.getvalue())
            else:
                drawing.figure.set_layout_engine("none")
                drawing.figure.savefig(folder / name, dpi=settings["dpi"])
            uri = f"data:image/svg+xml;base64,{base64.b64encode(preview.getvalue()).decode()}"
            pictures.append(Picture(name, drawing.section, drawing.caption, uri))
    return pictures
