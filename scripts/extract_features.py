from pathlib import Path

from tumorboard.job import Output, Settings, run
from tumorboard.features.extract import extract_features


def main(
    pixels: Path, weights: Path | None, features: Output, threads: int, settings: Settings
) -> None:
    """Run one backbone over one data set."""
    extract_features(pixels, weights or Path(settings["weights"]), settings, features, threads)


if __name__ == "__main__":
    run(main)
