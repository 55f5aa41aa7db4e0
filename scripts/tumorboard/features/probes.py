"""Judges a lower precision on drawn images, so that the verdict owes nothing to any data set."""

import cv2
import numpy as np

LEAST_COSINE = 0.999
# The errors as a share of how much the probes differ. On real tissue, a linear model's
# probabilities move by about a fifth of that share, and so by less than 0.01.
MOST_RELATIVE_ERROR = 0.045
_PROBES = 8
# Optical densities in red, green and blue.
_HAEMATOXYLIN, _EOSIN = [1.1, 1.6, 0.7], [0.15, 0.75, 0.35]


def probes(size: tuple[int, int]) -> np.ndarray:
    """Fields of stained nuclei in stroma, at four magnifications."""
    rng = np.random.default_rng(0)

    def blots(side: int) -> np.ndarray:
        coarse = rng.normal(size=(size[0] // side + 3, size[1] // side + 3)).astype(np.float32)
        return cv2.resize(coarse, size[::-1], interpolation=cv2.INTER_CUBIC)[..., None]

    def field(nucleus: int) -> np.ndarray:
        nuclei = 1 / (1 + np.exp(-4 * (blots(nucleus) + 0.5 * blots(40) - 1)))
        stroma = (0.6 + 0.2 * blots(2) + 0.15 * blots(6) + 0.25 * blots(30)).clip(0)
        density = (nuclei * _HAEMATOXYLIN + stroma * _EOSIN) * rng.uniform(0.8, 1.2)
        return 245 * np.exp(-density) + rng.normal(0, 3, (*size, 3))

    fields = [field(3 + number % 4 * 2) for number in range(_PROBES)]
    return np.clip(fields, 0, 255).astype(np.uint8)


def is_faithful(found: np.ndarray, expected: np.ndarray) -> bool:
    """Whether the probes' features in a lower precision can stand for those in float32."""
    if not keeps_cosine(found, expected, LEAST_COSINE):
        return False
    spread = np.linalg.norm(expected - expected.mean(axis=0))
    return bool(np.linalg.norm(found - expected) <= MOST_RELATIVE_ERROR * spread)


def keeps_cosine(found: np.ndarray, expected: np.ndarray, cosine: float) -> bool:
    """Whether every row does."""
    if not np.isfinite(found).all():
        return False
    found, expected = found.astype(float), expected.astype(float)
    lengths = np.linalg.norm(found, axis=1) * np.linalg.norm(expected, axis=1)
    return bool(((found * expected).sum(axis=1) >= cosine * lengths).all())
