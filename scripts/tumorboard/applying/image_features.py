"""Computes a saved model's image features in this process, by the workflow's own steps."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from tumorboard.data.cases import case_features, cases_of
from tumorboard.data.cohort import Cohort
from tumorboard.features.cards import read_card
from tumorboard.features.joining import joined
from tumorboard.storage import read_frame


def image_features(
    images: Cohort, card: dict[str, Any], folder: Path, threads: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The samples, which are cases if the model's were, and their feature table."""
    tables = [_part(images.samples, part, folder, threads) for part in card["parts"]]
    if card["joins_cases"]:
        return cases_of(images).samples, joined([case_features(images, table) for table in tables])
    return images.samples, joined(tables)


def _part(samples: pd.DataFrame, part: dict[str, Any], folder: Path, threads: int) -> pd.DataFrame:
    # Imported here, as morphometry needs no PyTorch.
    if "segmentation" in part:
        from tumorboard.features.measuring import measure_all

        return measure_all(samples, part["segmentation"], threads)[0]
    from tumorboard.features.extract import extract_features
    from tumorboard.features.preprocess import preprocess

    weights = folder / part["weights"]
    height, width = part.get("size") or read_card(weights).size
    with TemporaryDirectory() as scratch:
        pixels, features = Path(scratch, "pixels.arrow"), Path(scratch, "features.parquet")
        preprocess(samples, (height, width), part | {"augment": "none"}, pixels, threads)
        extract_features(pixels, weights, part, features, threads)
        return read_frame(features)
