"""Runs a backbone on a GPU: bytes from pinned memory, normalised there, in mixed precision."""

import numpy as np
import torch

from tumorboard.errors import InputError
from tumorboard.features.backbones import Backbone

LEAST_COSINE = 0.9995


def uses_gpu(accelerator: str) -> bool:
    """What `auto`, `cpu` or `gpu` means on this machine."""
    if accelerator == "gpu" and not torch.cuda.is_available():
        cause = "sees no GPU" if torch.version.cuda else "was built without CUDA"
        raise InputError(
            f"'accelerator: gpu' is set, but PyTorch on this machine {cause}. Run where there is "
            "one, or set 'accelerator: auto'."
        )
    return accelerator != "cpu" and torch.cuda.is_available()


def forward(backbone: Backbone, pixels: np.ndarray, precision: torch.dtype) -> np.ndarray:
    """The features of some uint8 images, on the backbone's device."""
    images, device = torch.from_numpy(pixels), backbone.gain.device
    if device.type == "cuda":
        images = images.pin_memory().to(device, non_blocking=True)
    with torch.inference_mode(), torch.autocast(device.type, precision, precision != torch.float32):
        return backbone(images).float().cpu().numpy()


def faithful_precision(backbone: Backbone, pixels: np.ndarray) -> torch.dtype:
    """The first half precision that keeps these images' features as they are in float32."""
    expected = forward(backbone, pixels, torch.float32)
    for precision in (torch.float16, torch.bfloat16):
        found = forward(backbone, pixels, precision)
        lengths = np.linalg.norm(found, axis=1) * np.linalg.norm(expected, axis=1)
        if ((found * expected).sum(axis=1) >= LEAST_COSINE * lengths).all() and np.isfinite(
            found
        ).all():
            return precision
    return torch.float32
