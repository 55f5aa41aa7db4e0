from pathlib import Path

from tumorboard.job import Output, run
from tumorboard.data.image_files import ImageFiles
from tumorboard.features.shards import shard_of
from tumorboard.representations.tiles import Embedding
from tumorboard.storage import write_frame


def main(
    catalogue: Path,
    weights: Path | None,
    graph: Path | None,
    features: Output,
    location: ImageFiles,
    threads: int,
    settings: Embedding,
) -> None:
    """Embed the tiles of those slides in a shard that have no file yet."""
    tiles = settings.tiles.relocated(lambda own: str(weights or own))
    tiles.graph = str(graph) if graph else None
    slides = shard_of(catalogue, location, settings.shard)
    table, record = tiles.compute(slides, threads, settings.accelerator)
    write_frame(table, features, record)


if __name__ == "__main__":
    run(main)
