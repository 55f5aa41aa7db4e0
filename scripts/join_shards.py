from pathlib import Path

from tumorboard.job import Output, run
from tumorboard.features.joining import join_shards


def main(shards: list[Path], features: Output) -> None:
    """Put the feature tables of a data set's shards one after the other."""
    join_shards(shards, features)


if __name__ == "__main__":
    run(main)
