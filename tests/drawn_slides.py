"""Slides and embeddings in which a few known tiles carry the label."""

import h5py
import numpy as np
import pandas as pd
import tifffile
from PIL import Image

GLASS, TUMOUR, _DARKER = (243, 242, 244), (165, 95, 165), np.array([-55, -40, -25])


def write_slide(path, pixels, microns_per_pixel=1.0, shrinks=(1, 4)):
    """A tiled pyramid without loss."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tifffile.TiffWriter(path) as tiff:
        for shrink in shrinks:
            stated = {}
            if microns_per_pixel:
                per_centimetre = 1e4 / (microns_per_pixel * shrink)
                stated = {"resolution": (per_centimetre,) * 2, "resolutionunit": "CENTIMETER"}
            level = np.asarray(Image.fromarray(pixels).reduce(shrink))
            options = {"tile": (64, 64), "photometric": "rgb", "subfiletype": int(shrink > 1)}
            tiff.write(level, **options, **stated)
    return path


def drawn(rng, tumour=0, across=6, side=64):
    """Tissue within a tile's width of glass, and the corners of its tiles of tumour.

    Tumour is plain, and the other tissue has waves. Their shade, length and direction vary so much
    between slides that they hide a few plain tiles from the mean. So do tiles that are half plain,
    of which a slide without tumour has more.
    """
    y, x = np.indices((across * side, across * side))
    tissue = TUMOUR + rng.uniform(-1, 1) * _DARKER + rng.uniform(-12, 12, 3)
    for _ in range(3):
        phase = np.tensordot(rng.uniform(-1.5, 1.5, 2), [y, x], 1)
        tissue = tissue + np.sin(phase)[..., None] * rng.uniform(8, 30, 3)
    tile, order = y // side * across + x // side, rng.permutation(across**2)
    halves = order[tumour:][: rng.integers(4, 10) - 2 * tumour]
    tissue[np.isin(tile, order[:tumour]) | (np.isin(tile, halves) & (x % side < side / 2))] = TUMOUR
    chosen = np.divmod(order[:tumour], across)
    pixels = np.full(((across + 2) * side, (across + 2) * side, 3), GLASS, dtype=float)
    pixels[side:-side, side:-side] = tissue
    corners = (np.column_stack(chosen[::-1]) + 1) * side
    return pixels.clip(0, 255).astype(np.uint8), corners


def slide_sheet(folder, numbers, **options):
    """A slide for each patient, of whom the odd ones have two tiles of tumour."""
    rows = []
    for number in numbers:
        pixels, corners = drawn(np.random.default_rng(number), 2 * (number % 2), **options)
        write_slide(folder / f"s{number}.tiff", pixels)
        label = ["benign", "malignant"][number % 2]
        rows.append((f"s{number}.tiff", label, f"p{number}", corners.tolist()))
    return pd.DataFrame(rows, columns=["path", "label", "patient", "tumour"])


def write_trident(path, features, encoder="uni_v1"):
    with h5py.File(path, "w") as file:
        file["features"] = features
        file["features"].attrs["encoder"] = encoder
        file["coords"] = np.column_stack(np.divmod(np.arange(len(features)), 4)) * 512
        file["coords"].attrs["patch_size_level0"] = 512
    return path


def embedding_sheet(folder, numbers):
    rows = []
    for number in numbers:
        features = np.random.default_rng(number).normal(number % 2 * 0.5, 1, (12, 8))
        write_trident(folder / f"s{number}.h5", features.astype(np.float32))
        rows.append((f"s{number}.h5", ["benign", "malignant"][number % 2], f"p{number}"))
    return pd.DataFrame(rows, columns=["path", "label", "patient"])
