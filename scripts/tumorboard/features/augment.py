"""Geometric views of an image."""

import numpy as np
from PIL import Image
from torchvision.transforms.v2 import functional as transforms

# Quarter turns and mirroring. Tissue has no up or down, and these add no border or blur from
# which a model could learn that a view, and so the smaller class, is before it.
_SYMMETRIES = [(turns, mirror) for turns in range(4) for mirror in (False, True)][1:]


def view(image: Image.Image, number: int, seed: list[int]) -> Image.Image:
    """View 1, 2, ... of an image. Past the seven symmetries, views are random crops too."""
    order = np.random.default_rng(seed).permutation(len(_SYMMETRIES))
    turns, mirror = _SYMMETRIES[order[(number - 1) % len(order)]]
    if number > len(order):
        rng = np.random.default_rng([*seed, number])
        whole = np.array([image.height, image.width])
        kept = np.ceil(whole * rng.uniform(0.8, 0.95)).astype(int)
        image = transforms.crop(image, *rng.integers(0, whole - kept + 1).tolist(), *kept.tolist())
    if mirror:
        image = transforms.horizontal_flip(image)
    return transforms.rotate(image, 90 * turns, expand=True)
