"""What a model's folder says of its input, in timm's or in Transformers' format."""

import json
from dataclasses import dataclass
from pathlib import Path

from tumorboard.errors import InputError


@dataclass
class Card:
    """The input that a backbone was trained on."""

    size: tuple[int, int]
    mean: list[float]
    std: list[float]
    library: str = "timm"


def read_card(folder: Path) -> Card:
    """Read a downloaded or local model folder."""
    try:
        model = json.loads((folder / "config.json").read_bytes())
        if "model_type" not in model or "architecture" in model:
            card = model.get("pretrained_cfg", model)
            return Card(tuple(card["input_size"][1:]), card["mean"], card["std"])
        card = json.loads((folder / "preprocessor_config.json").read_bytes())
        size = card.get("do_center_crop") and card.get("crop_size") or card["size"]  # noqa: RUF021
        if isinstance(size, dict) and "height" in size:
            shape = size["height"], size["width"]
        else:
            side = size["shortest_edge"] if isinstance(size, dict) else size
            shape = side, side
        return Card(shape, card["image_mean"], card["image_std"], "transformers")
    except (OSError, KeyError, ValueError) as error:
        raise InputError(
            f"{folder} does not describe an image model's input ({type(error).__name__}: {error}). "
            "It needs timm's config.json, or Transformers' with preprocessor_config.json."
        ) from None
