from pathlib import Path

from tumorboard.job import Output, Settings, run
from tumorboard.features.cards import read_card
from tumorboard.features.preprocess import preprocess
from tumorboard.storage import read_frame


def main(
    samples: Path, weights: Path | None, pixels: Output, threads: int, settings: Settings
) -> None:
    """Normalise, equalise, augment and resize images."""
    height, width = settings.get("size") or read_card(weights or Path(settings["weights"])).size
    preprocess(read_frame(samples), (height, width), settings, pixels, threads)


if __name__ == "__main__":
    run(main)
