"""Pretrained networks that turn uint8 images into feature vectors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import timm
import torch
from huggingface_hub import constants as hub_settings
from torch import nn

from tumorboard.errors import InputError
from tumorboard.features.model_input import ModelInput, read_model_input, timm_input
from tumorboard.features.settings import Argument, Extraction, ModelCard
from tumorboard.features.strictness import strict_loading
from tumorboard.features.tokens import pooled_tokens

# Arguments that would have timm read other files than the weights, or return other features.
_RESERVED = ("pretrained", "checkpoint_path", "cache_dir", "features_only", "model_name")


class Backbone(nn.Module):
    """A network behind its own normalisation. It takes n x height x width x 3 bytes."""

    def __init__(self, network: nn.Module, model_input: ModelInput) -> None:
        super().__init__()
        self.network = network
        mean = torch.tensor(model_input.mean).view(1, -1, 1, 1)
        std = torch.tensor(model_input.std).view(1, -1, 1, 1)
        self.register_buffer("gain", 1 / (255 * std))
        self.register_buffer("offset", -mean / std)
        self.eval()

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.network(pixels.permute(0, 3, 1, 2).float() * self.gain + self.offset)


class _Pooled(nn.Module):
    """A timm model's output as one vector for each image.

    Of several stages it is each one's mean. Early ones describe texture, which transfers well.
    """

    def __init__(self, network: nn.Module, pooling: str | None = None) -> None:
        super().__init__()
        self.network, self.pooling = network, pooling
        self.has_class = getattr(network, "cls_token", None) is not None
        self.prefix = getattr(network, "num_prefix_tokens", 0)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        if self.pooling:
            tokens = self.network.forward_features(images)
            return pooled_tokens(tokens, self.pooling, self.prefix, self.has_class)
        output = self.network(images)
        if isinstance(output, torch.Tensor):
            return self._pooled(output)
        return torch.cat([self._pooled(stage) for stage in output], dim=1)

    def _pooled(self, output: torch.Tensor) -> torch.Tensor:
        if output.dim() == 4:
            is_last = getattr(self.network, "output_fmt", "NCHW") == "NHWC"
            return output.mean(dim=(1, 2) if is_last else (2, 3))
        if output.dim() == 3:
            # With `global_pool: ""`, a transformer gives every token.
            pooling = "class" if self.has_class else "mean"
            return pooled_tokens(output, pooling, self.prefix, self.has_class)
        return output


def backbone_of(extraction: Extraction, weights: Path) -> Backbone:
    """The network that a job's settings describe."""
    use = extraction.layers, extraction.as_format_1, extraction.card
    return load_backbone(extraction.backbone, weights, *use)


def load_backbone(
    name: str,
    weights: Path,
    layers: str = "last",
    as_format_1: bool = False,
    card: ModelCard | None = None,
) -> Backbone:
    """A timm architecture with a weights file, or the model in a folder. Nothing is downloaded."""
    card = card or ModelCard()
    try:
        with _confined():
            if not weights.is_dir():
                return _from_timm(name, layers, {"file": str(weights), "custom_load": False}, card)
            model_input = read_model_input(weights, as_format_1, card).following(card)
            if model_input.library == "timm":
                return _from_timm(f"local-dir:{weights}", layers, None, card)
            if layers == "all" or card.arguments:
                key = "arguments" if card.arguments else "layers: all"
                raise InputError(f"'{key}' needs a timm model, and '{name}' is not one.")
            return _from_transformers(weights, model_input, as_format_1, card)
    except InputError:
        raise
    except Exception as error:  # Each file format fails in its own way.
        cause = " ".join(str(error).split())[:400].rstrip(".")
        remedy = (
            "Check that the weights are whole and that config.json describes them (for timm, "
            "with any 'model_args', or the entry's 'arguments')."
            if weights.is_dir()
            else "Check that the weights are whole and are this architecture's, under timm's names."
        )
        raise InputError(f"{weights} cannot be loaded as '{name}': {cause}. {remedy}") from error


def _from_timm(
    name: str, layers: str, source: dict[str, str | bool] | None, card: ModelCard
) -> Backbone:
    arguments = {key: _argument(key, value) for key, value in card.arguments.items()}
    create = partial(
        timm.create_model, name, pretrained=True, pretrained_cfg_overlay=source, **arguments
    )
    # The whole network is checked in either case: its stages alone leave weights over.
    with strict_loading():
        network = create(num_classes=0)
    model_input = timm_input(network.pretrained_cfg).following(card)
    if layers == "all":
        del network
        network = create(features_only=True)
    backbone = Backbone(_Pooled(network, card.pooling), model_input)
    if card != ModelCard():
        # An entry that does not suit the network fails here, and not within Lightning.
        with torch.no_grad():
            backbone(torch.zeros(1, *model_input.size, 3, dtype=torch.uint8))
    return backbone


def _argument(key: str, value: Argument) -> object:
    """A layer is looked up by its name. Nothing else that could be called can be named."""
    if key.startswith(_RESERVED):
        raise InputError(f"'{key}' cannot be one of a backbone's 'arguments'. Leave it out.")
    if not (key.endswith("_layer") and isinstance(value, str)):
        return value
    name = value.rpartition(".")[2]
    libraries = (nn, timm.layers) if value.startswith(("torch.", "nn.")) else (timm.layers, nn)
    for layer in (getattr(library, name, None) for library in libraries):
        kind = layer.func if isinstance(layer, partial) else layer
        if isinstance(kind, type) and issubclass(kind, nn.Module):
            return layer
    raise InputError(f"'{key}: {value}' names no layer of timm.layers or torch.nn.")


def _from_transformers(
    folder: Path, model_input: ModelInput, as_format_1: bool, card: ModelCard
) -> Backbone:
    # Imported here, as Transformers takes seconds to start.
    from tumorboard.features.encoders import TransformersEncoder, check_normalisation

    backbone = Backbone(TransformersEncoder(folder, as_format_1, card.pooling), model_input)
    if not (as_format_1 or card.mean):
        check_normalisation(folder, model_input)
    ramp = torch.arange(model_input.size[0] * model_input.size[1] * 3).to(torch.uint8)
    with torch.no_grad():
        first, second = (backbone(ramp.view(1, *model_input.size, 3)) for _ in range(2))
    if not torch.allclose(first, second, rtol=1e-4, atol=1e-5, equal_nan=True):
        raise ValueError("it gives other features each time")
    return backbone


@contextmanager
def _confined() -> Iterator[None]:
    """No hub, which a configuration could name parts from, and no code from a pickled file."""
    with (
        patch.object(hub_settings, "HF_HUB_OFFLINE", True),
        patch.dict(os.environ, TORCH_FORCE_WEIGHTS_ONLY_LOAD="1"),
    ):
        yield
