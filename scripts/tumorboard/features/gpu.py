"""Runs a backbone on a GPU: bytes from pinned memory, normalised there, in mixed precision."""

from functools import cache

import numpy as np
import torch

from tumorboard.errors import InputError
from tumorboard.features.backbones import Backbone
from tumorboard.features.pixels import Pending
from tumorboard.features.pooling import rooted
from tumorboard.features.probes import is_faithful, keeps_cosine, probes
from tumorboard.features.settings import Extraction

# Real images may do a little worse than the probes, but no more.
_LEAST_COSINE_OF_DATA = 0.995
FULL_PRECISION = "Set 'precision: float32' in its entry under 'features:'."


def launch(backbone: Backbone, pixels: np.ndarray, precision: torch.dtype) -> Pending:
    """Start on some uint8 images, on the backbone's device. On a GPU this does not wait."""
    images, device = torch.from_numpy(pixels), backbone.gain.device
    if device.type != "cuda":
        return _features(backbone, images, precision).numpy
    computing, copying = torch.cuda.current_stream(device), _copying_stream(device)
    # On a stream of its own, the copy runs beside the batch before.
    with torch.cuda.stream(copying):
        images = images.pin_memory().to(device, non_blocking=True)
    computing.wait_stream(copying)
    images.record_stream(computing)
    features = _features(backbone, images, precision).to("cpu", non_blocking=True)
    done = computing.record_event()

    def wait() -> np.ndarray:
        done.synchronize()
        return features.numpy()

    return wait


def faithful_precision(
    backbone: Backbone, size: tuple[int, int], extraction: Extraction
) -> torch.dtype:
    """The first half precision that is allowed, and keeps the features as they are in float32."""

    @cache
    def features(precision: torch.dtype) -> np.ndarray:
        found = launch(backbone, probes(size), precision)()
        return rooted(found) if extraction.square_root else found

    for precision in (torch.float16, torch.bfloat16):
        is_allowed = extraction.precision in ("auto", precision_name(precision))
        if is_allowed and is_faithful(features(precision), features(torch.float32)):
            return precision
    return torch.float32


def check_precision(backbone: Backbone, pixels: np.ndarray, precision: torch.dtype) -> None:
    """Refuse a half precision that fails on these images. A shard must not choose another."""
    found, expected = (launch(backbone, pixels, own)() for own in (precision, torch.float32))
    if np.isfinite(expected).all() and not keeps_cosine(found, expected, _LEAST_COSINE_OF_DATA):
        raise InputError(
            f"{precision_name(precision)} changes the backbone's features of these images. "
            + FULL_PRECISION
        )


def precision_name(precision: torch.dtype) -> str:
    """As a record and the methods text give it."""
    return str(precision).removeprefix("torch.")


@cache
def _copying_stream(device: torch.device) -> torch.cuda.Stream:
    return torch.cuda.Stream(device)


def _features(backbone: Backbone, images: torch.Tensor, precision: torch.dtype) -> torch.Tensor:
    is_half = precision != torch.float32
    with torch.inference_mode(), torch.autocast(images.device.type, precision, is_half):
        return backbone(images).float()
