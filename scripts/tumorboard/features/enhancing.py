"""What is done to an image's colours. No step looks at another image, so none can leak."""

import cv2
import numpy as np
from PIL import Image

from tumorboard.features.settings import Preprocessing

CLAHE_CLIP_LIMIT = 2.0
CLAHE_TILES = (8, 8)
# A well-stained H&E field, in OpenCV's 8-bit CIELAB.
STAIN_MEAN, STAIN_DEVIATION = np.array([175, 150, 116]), np.array([38, 9, 7])


def match_stain(pixels: np.ndarray) -> np.ndarray:
    """Reinhard's (2001) colour transfer: a fixed mean and deviation in each CIELAB channel."""
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB)
    mean, deviation = (values.ravel() for values in cv2.meanStdDev(lab))
    # The floor keeps the noise of a blank field from being blown up into tissue.
    gain = STAIN_DEVIATION / np.maximum(deviation, STAIN_DEVIATION / 4)
    table = (np.arange(256)[:, None, None] - mean) * gain + STAIN_MEAN
    return cv2.cvtColor(
        cv2.LUT(lab, table.round().clip(0, 255).astype(np.uint8)), cv2.COLOR_LAB2RGB
    )


def stretch_intensity(pixels: np.ndarray) -> np.ndarray:
    """Min-max normalisation, over all channels together so that the hue stays."""
    if pixels.min() == pixels.max():
        return pixels
    return cv2.normalize(pixels, np.empty_like(pixels), 0, 255, cv2.NORM_MINMAX)


def equalise(pixels: np.ndarray) -> np.ndarray:
    """Contrast-limited adaptive histogram equalisation of the lightness in CIELAB."""
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB)
    lightness = cv2.createCLAHE(CLAHE_CLIP_LIMIT, CLAHE_TILES).apply(cv2.extractChannel(lab, 0))
    return cv2.cvtColor(cv2.insertChannel(lightness, lab, 0), cv2.COLOR_LAB2RGB)


def enhance(image: Image.Image, steps: Preprocessing) -> Image.Image:
    """The steps that are asked for."""
    choices = [
        (steps.stain == "reinhard", match_stain),
        (steps.normalise, stretch_intensity),
        (steps.clahe, equalise),
    ]
    if not (wanted := [step for is_wanted, step in choices if is_wanted]):
        return image
    pixels = np.asarray(image)
    for step in wanted:
        pixels = step(pixels)
    return Image.fromarray(pixels)
