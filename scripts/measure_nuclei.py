from pathlib import Path

from tumorboard.job import Output, Settings, run
from tumorboard.data.shards import shard_of
from tumorboard.features.measuring import measure_all
from tumorboard.storage import read_frame, write_frame


def main(samples: Path, features: Output, threads: int, settings: Settings) -> None:
    """Segment each image, and measure its cell groups and nuclei."""
    table, facts = measure_all(
        shard_of(read_frame(samples), settings).reset_index(drop=True),
        settings["segmentation"],
        threads,
    )
    write_frame(table, features, facts)


if __name__ == "__main__":
    run(main)
