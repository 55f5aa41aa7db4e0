"""From the features of single tiles to those of a view of an image, or of a slide."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from tumorboard.errors import InputError
from tumorboard.features.pixels import Batch
from tumorboard.features.settings import Extraction


def symmetries_of(batch: Batch, count: int) -> Iterator[np.ndarray]:
    """Of the eight symmetries of square tiles, those that differ most. Other tiles have four."""
    pixels = batch.pixels
    sides = [pixels, pixels.swapaxes(1, 2)] if pixels.shape[1] == pixels.shape[2] else [pixels]
    turned = (np.flip(side, axes) for axes in ((), (1, 2), (1,), (2,)) for side in sides)
    return map(np.ascontiguousarray, islice(turned, count))


def pooled(by_symmetry: list[np.ndarray], batch: Batch, extraction: Extraction) -> np.ndarray:
    """Each view's features: the mean over its tiles and their symmetries."""
    features = np.mean(by_symmetry, axis=0)
    tiles = np.diff(batch.starts, append=len(features))
    means = np.add.reduceat(features, batch.starts) / tiles[:, None]
    return rooted(means) if extraction.square_root else means


def rooted(features: np.ndarray) -> np.ndarray:
    """Pooled activations have long tails, which would let a few images steer a linear model."""
    return np.sign(features) * np.sqrt(np.abs(features))


def check_finite(features: np.ndarray) -> None:
    """Refuse what a broken backbone gives."""
    if not np.isfinite(features).all():
        raise InputError("The backbone gives values that are not finite. Check its weights.")


def mean_table(images: pd.Series, means: list[np.ndarray]) -> pd.DataFrame:
    """A part's table, for the slides with these keys."""
    keys = pd.DataFrame({"image": images.to_numpy(), "view": 0})
    return pd.concat([keys, pd.DataFrame(np.array(means)).add_prefix("f")], axis=1)
