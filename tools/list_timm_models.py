"""Rewrite the list of timm's pretrained models and their input sizes.

The list lets backbones of one size share a preprocessing job without the Snakefile importing timm.
"""

import csv
from pathlib import Path

import timm
from timm.models import get_pretrained_cfg

LISTING = Path(__file__).parents[1] / "scripts/tumorboard/config/timm_models.csv"


def defaults_first(name: str) -> tuple[str, bool, str]:
    architecture, _, tag = name.partition(".")
    return architecture, tag != get_pretrained_cfg(architecture).tag, tag


def main() -> None:
    with LISTING.open("w", newline="") as listing:
        writer = csv.writer(listing, lineterminator="\n")
        writer.writerow(["name", "height", "width", "repository"])
        for name in sorted(timm.list_pretrained(), key=defaults_first):
            card = get_pretrained_cfg(name)
            repository = (card.hf_hub_id or "").replace(name, "*")
            writer.writerow([name, *card.input_size[1:], repository])


if __name__ == "__main__":
    main()
