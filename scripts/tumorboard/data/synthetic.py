"""Drawn cohorts, so that the image stages can run without a download. Each has a `sheet.csv`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from tumorboard.data.cohort import Cohort, Layout
from tumorboard.data.drawing import paint, patient_stains, scattered
from tumorboard.data.images import read_images
from tumorboard.data.reading import Reading
from tumorboard.instructions.samples import DrawnCohort

Drawn = tuple[dict[str, str | int], Image.Image, Image.Image]


def draw_cohort(folder: Path, settings: DrawnCohort) -> None:
    """Draw each patient's images, the masks of their nuclei, and the sheet."""
    (folder / "masks").mkdir(parents=True)
    draw = _graded_slides if settings.source == "synthetic_slides" else _sections
    rows = []
    for patient in range(settings.patients):
        drawn = draw(patient, np.random.default_rng(patient), settings)
        for number, (row, image, mask) in enumerate(drawn, start=1):
            name = f"P{patient + 1:03}"
            file = f"{name}-{number}.png"
            rows.append({"path": file, "patient": name, **row})
            # Grain hardly compresses, and trying would take longer than the drawing.
            image.save(folder / file, compress_level=0)
            mask.save(folder / "masks" / file)
    pd.DataFrame(rows).to_csv(folder / "sheet.csv", index=False)


def _sections(patient: int, rng: np.random.Generator, settings: DrawnCohort) -> Iterator[Drawn]:
    """Three patients in five are malignant, and tend to larger, more varied and crowded nuclei."""
    is_malignant = patient % 5 % 2 == 0
    atypia, stains = (
        np.clip(rng.normal(0.7 if is_malignant else 0.3, 0.15), 0, 1),
        patient_stains(rng),
    )
    for _ in range(settings.images_per_patient):
        centres = scattered(rng, rng.poisson(45 + 45 * atypia))
        label = "malignant" if is_malignant else "benign"
        yield {"label": label}, *paint(rng, centres, 4 + 3.5 * atypia, atypia, stains)


def _graded_slides(
    patient: int, rng: np.random.Generator, settings: DrawnCohort
) -> Iterator[Drawn]:
    """One case in five is high grade, and tends to loose cells and atypical nuclei."""
    is_high = patient % 5 == 0
    looseness, atypia = np.clip(rng.normal(0.7 if is_high else 0.4, 0.15, 2), 0, 1)
    label, stains = "G3" if is_high else "G2", patient_stains(rng)
    cells = rng.choice(scattered(rng, 6), 300) + rng.normal(0, 9, (300, 2)) @ [1, 1j]
    cells = np.where(rng.random(300) < 0.5 * looseness, scattered(rng, 300), cells)
    yield {"label": label, "magnification": 100}, *paint(rng, cells, 2.6, 0.3, stains)
    yield (
        {"label": label, "magnification": 400},
        *paint(rng, scattered(rng, 28), 7 + 4 * atypia, atypia, stains),
    )


def read_synthetic(reading: Reading, trained: Layout | None = None) -> Cohort:
    """The drawn images, marked as such."""
    sheet = Path(str(reading.path), "sheet.csv")
    positive = [name for name in ("malignant", "G3") if name in sheet.read_text()]
    cohort = read_images(Reading(sheet, "label", positive, patient="patient"), trained)
    return replace(cohort, origin=replace(cohort.origin, synthetic=True))
