from pathlib import Path

from tumorboard.job import Output, run, staged
from tumorboard.data.cohort import Cohort
from tumorboard.data.views import balancing_views
from tumorboard.features.shards import shard_of
from tumorboard.representations.backbone_stages import Fellow, PixelPlaces, PreprocessStage


def main(
    catalogue: Path,
    samples: Path | None,
    weights: Path | None,
    pixels: Output,
    location: PixelPlaces,
    threads: int,
    settings: PreprocessStage,
) -> None:
    """Normalise, equalise, augment and resize images."""
    if location.own and location.own.ahead.exists():
        location.own.ahead.replace(pixels)
        return
    views, settings.weights = None, weights or settings.weights
    if samples:
        cohort = Cohort.load(samples)
        views = dict(zip(cohort.samples["image"], balancing_views(cohort).tolist(), strict=True))
    waiting = [own for own in location.fellows if not (own.pixels.exists() or own.ahead.exists())]
    with staged({own.pixels.name: own.ahead for own in waiting}) as drafts:
        others = [Fellow(own.stage, drafts[own.pixels.name]) for own in waiting]
        images = shard_of(catalogue, location.files, settings.shard)
        settings.run(images, pixels, threads, views, others)


if __name__ == "__main__":
    run(main)
