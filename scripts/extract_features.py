from pathlib import Path

from tumorboard.features.backbones import load_backbone
from tumorboard.features.extract import extract, tuned_extractor
from tumorboard.features.pixels import PixelBatches
from tumorboard.job import Output, Settings, run


def main(
    pixels: Path, weights: Path | None, features: Output, threads: int, settings: Settings
) -> None:
    """Run one backbone over one data set."""
    batches = PixelBatches(pixels)
    backbone = load_backbone(settings["backbone"], weights or Path(settings["weights"]))
    _, first_images = next(iter(batches))
    extractor = tuned_extractor(backbone, first_images[0], threads)
    extract(extractor, batches, features, title=settings["backbone"])


if __name__ == "__main__":
    run(main)
