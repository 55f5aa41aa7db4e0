from pathlib import Path

from tumorboard.job import Output, run
from tumorboard.representations.backbone_stages import ExtractStage


def main(
    pixels: Path,
    weights: Path | None,
    graph: Path | None,
    features: Output,
    threads: int,
    settings: ExtractStage,
) -> None:
    """Run one backbone over one shard of the images."""
    settings.weights = weights or settings.weights
    settings.run(pixels, graph, features, threads)


if __name__ == "__main__":
    run(main)
