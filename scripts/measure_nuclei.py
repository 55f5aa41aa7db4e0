from pathlib import Path

from tumorboard.features.measuring import measure_all
from tumorboard.job import Output, Settings, run
from tumorboard.storage import read_frame, write_frame


def main(samples: Path, features: Output, threads: int, settings: Settings) -> None:
    """Segment each image, and measure its cell groups and nuclei."""
    table, facts = measure_all(read_frame(samples), settings["segmentation"], threads)
    write_frame(table, features, facts)


if __name__ == "__main__":
    run(main)
