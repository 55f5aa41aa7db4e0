from pathlib import Path

from tumorboard.job import Output, run
from tumorboard.data.cohort import Cohort
from tumorboard.data.image_files import ImageFiles
from tumorboard.data.views import balancing_views
from tumorboard.features.shards import shard_of
from tumorboard.representations.backbone_stages import PreprocessStage


def main(
    catalogue: Path,
    samples: Path | None,
    weights: Path | None,
    pixels: Output,
    location: ImageFiles,
    threads: int,
    settings: PreprocessStage,
) -> None:
    """Normalise, equalise, augment and resize images."""
    views, settings.weights = None, weights or settings.weights
    if samples:
        cohort = Cohort.load(samples)
        views = dict(zip(cohort.samples["image"], balancing_views(cohort).tolist(), strict=True))
    settings.run(shard_of(catalogue, location, settings.shard), pixels, threads, views)


if __name__ == "__main__":
    run(main)
