from pathlib import Path

from tumorboard.job import Output, run
from tumorboard.representations.backbone_stages import ExportStage


def main(
    weights: Path | None, graph: Output, location: str, threads: int, settings: ExportStage
) -> None:
    """Export a backbone for the CPU, and find the lowest precision that is faithful to it."""
    settings.weights = weights or settings.weights
    # A cluster's nodes may differ, and a data set must have one precision.
    if location == "cluster" and settings.extraction.precision == "auto":
        settings.extraction.precision = "float32"
    settings.run(graph, threads)


if __name__ == "__main__":
    run(main)
