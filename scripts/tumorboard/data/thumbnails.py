"""Small pictures for the report."""

import base64
import io
from typing import Any

import pandas as pd
from PIL import Image

from tumorboard.data.decoding import open_rgb

_SIDE = 360


def thumbnail(image: Image.Image, side: int = _SIDE) -> str:
    """An image as the address of a small JPEG."""
    small, file = image.copy(), io.BytesIO()
    small.thumbnail((side, side))
    small.save(file, "JPEG", quality=80, subsampling=0)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def example_rows(samples: pd.DataFrame) -> pd.Index:
    """The first and the last sample of each class."""
    by_class = samples.groupby("label")
    return by_class.head(1).index.union(by_class.tail(1).index)


def example(row: dict[str, Any], processed: Image.Image) -> dict[str, Any]:
    """A sample before and after some processing."""
    before = thumbnail(open_rgb(row["path"]))
    return {
        "sample": row["sample"],
        "label": row["label"],
        "before": before,
        "after": thumbnail(processed),
    }
