"""Lets one job decode the images for the backbones of every input size.

Each size keeps a job and a name of its own. With one job for all, a backbone of a new size would
rename the others' pixels, and have their features computed again.
"""

from dataclasses import replace

from tumorboard.planning.jobs import Job, Jobs
from tumorboard.representations.backbone_stages import Fellow, PixelPlaces, PreprocessStage


def with_fellows(job: Job, jobs: Jobs) -> PixelPlaces:
    """The location of a preprocessing job, with the others whose pixels it can make on the way."""
    assert isinstance(job.location, PixelPlaces)

    def fellow(other: Job) -> Fellow:
        assert isinstance(other.settings, PreprocessStage)
        return Fellow(other.settings, jobs.work / "preprocess" / f"{other.name}.arrow")

    def work(other: Job) -> tuple[object, ...]:
        return other.fed_by("catalogue"), other.fed_by("samples"), fellow(other).stage.colouring()

    fellows = [
        fellow(other)
        for other in jobs.by_rule["preprocess"].values()
        # A size that only a model's folder tells may not have been downloaded yet.
        if other.name != job.name and work(other) == work(job) and fellow(other).stage.size
    ]
    return replace(job.location, own=fellow(job), fellows=fellows)
