"""Draws H&E-like images, so that the image stages can run without a download."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from tumorboard.data.cohort import Cohort
from tumorboard.data.images import read_images

WIDTH, HEIGHT = 350, 230
EOSIN = np.array([232.0, 176.0, 204.0])
HAEMATOXYLIN = np.array([92.0, 58.0, 142.0])


def draw_cohort(folder: Path, patients: int, images_per_patient: int) -> None:
    """Draw each patient's images into a folder per class. Three patients in five are malignant.

    Malignant nuclei tend to be larger, more varied and more crowded. Each patient also has a stain
    of their own, which says nothing of the label but lets a model recognise them.
    """
    for patient in range(patients):
        rng = np.random.default_rng(patient)
        is_malignant = patient % 5 % 2 == 0
        atypia = np.clip(rng.normal(0.7 if is_malignant else 0.3, 0.15), 0, 1)
        stains = np.array([EOSIN, HAEMATOXYLIN]) + rng.normal(0, 10, (2, 3))
        class_folder = folder / ("malignant" if is_malignant else "benign")
        class_folder.mkdir(parents=True, exist_ok=True)
        for number in range(1, images_per_patient + 1):
            image = _draw_field(rng, atypia, stains)
            image.save(class_folder / f"P{patient + 1:03}-{number}.png", compress_level=1)


def _draw_field(rng: np.random.Generator, atypia: float, stains: np.ndarray) -> Image.Image:
    fibres = Image.fromarray(rng.random((12, 30), dtype=np.float32))
    density = np.asarray(fibres.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC))
    stroma = 250 - (250 - stains[0]) * (0.4 + 0.9 * density[..., None])
    image = Image.fromarray(stroma.clip(0, 255).astype(np.uint8))
    canvas = ImageDraw.Draw(image)
    turn = np.linspace(0, 2 * np.pi, 14, endpoint=False)
    for _ in range(rng.poisson(45 + 45 * atypia)):
        radius = (4 + 3.5 * atypia) * rng.lognormal(0, 0.08 + 0.22 * atypia)
        ellipse = np.cos(turn) * rng.uniform(1, 1.5) + 1j * np.sin(turn)
        outline = ellipse * radius * rng.normal(1, 0.02 + 0.1 * atypia, len(turn))
        outline = outline * np.exp(1j * rng.uniform(0, np.pi))
        outline += complex(rng.uniform(0, WIDTH), rng.uniform(0, HEIGHT))
        colour = (stains[1] * rng.uniform(0.8, 1.2)).clip(0, 255).astype(int)
        canvas.polygon([(point.real, point.imag) for point in outline], fill=tuple(colour))
    blurred = np.asarray(image.filter(ImageFilter.GaussianBlur(0.8)))
    grain = rng.normal(0, 4, (HEIGHT, WIDTH, 1))
    return Image.fromarray((blurred + grain).clip(0, 255).astype(np.uint8))


def read_synthetic(settings: dict[str, Any], fetched: Path | None = None) -> Cohort:
    """The drawn images, marked as such."""
    cohort = read_images({"images": fetched, "positive": ["malignant"], "patient_pattern": r"P\d+"})
    cohort.facts["synthetic"] = True
    return cohort
