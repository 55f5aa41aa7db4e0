"""Paints H&E-like fields of nuclei."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

WIDTH, HEIGHT = 350, 230
_EOSIN, _HAEMATOXYLIN = (232, 176, 204), (92, 58, 142)
_TURN = np.linspace(0, 2 * np.pi, 14, endpoint=False)


def patient_stains(rng: np.random.Generator) -> np.ndarray:
    """The colours of stroma and nuclei. They say nothing of a label, but give a patient away."""
    return np.array([_EOSIN, _HAEMATOXYLIN]) + rng.normal(0, 10, (2, 3))


def scattered(rng: np.random.Generator, count: int) -> np.ndarray:
    """Places anywhere in the field, as complex numbers."""
    return rng.uniform(0, WIDTH, count) + 1j * rng.uniform(0, HEIGHT, count)


def paint(
    rng: np.random.Generator, centres: np.ndarray, radius: float, atypia: float, stains: np.ndarray
) -> tuple[Image.Image, Image.Image]:
    """A field and the mask of its nuclei. With atypia, from 0 to 1, they vary and some go dark."""
    fibres = Image.fromarray(rng.random((12, 30), dtype=np.float32))
    density = np.asarray(fibres.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC))
    stroma = 250 - (250 - stains[0]) * (0.4 + 0.9 * density[..., None])
    image, mask = (
        Image.fromarray(stroma.clip(0, 255).astype(np.uint8)),
        Image.new("1", (WIDTH, HEIGHT)),
    )
    for centre in centres:
        ellipse = np.cos(_TURN) * rng.uniform(1, 1.5) + 1j * np.sin(_TURN)
        ellipse *= (
            radius * rng.lognormal(0, 0.08 + 0.22 * atypia) * np.exp(1j * rng.uniform(0, np.pi))
        )
        outline = centre + ellipse * rng.normal(1, 0.02 + 0.1 * atypia, len(_TURN))
        shade = 0.4 if rng.random() < 0.06 * atypia else rng.uniform(0.85, 1.15)
        corners = [(point.real, point.imag) for point in outline]
        ImageDraw.Draw(image).polygon(corners, tuple((stains[1] * shade).clip(0, 255).astype(int)))
        ImageDraw.Draw(mask).polygon(corners, 1)
    blurred = np.asarray(image.filter(ImageFilter.GaussianBlur(0.8)))
    grain = rng.normal(0, 4, (HEIGHT, WIDTH, 1))
    return Image.fromarray((blurred + grain).clip(0, 255).astype(np.uint8)), mask
