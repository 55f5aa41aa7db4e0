"""What a representation is offered to plan its jobs with."""

from pathlib import Path

from tumorboard.data.listing import files_under
from tumorboard.instructions.samples import Aligning, Selecting
from tumorboard.made import Inputs, Made
from tumorboard.planning.jobs import BACKBONE_RULES, Job, stem_of
from tumorboard.planning.samples import SampleJobs, Samples, predictors_of
from tumorboard.planning.slides import slide_shards
from tumorboard.planning.user_files import file_digest, text_digest
from tumorboard.representations.backbone_stages import PixelPlaces


class DatasetStages:
    """The `Stages` of one data set."""

    def __init__(
        self, samples: Samples, jobs: SampleJobs, seed: int, accelerator: str, shard_size: int
    ) -> None:
        self._samples, self._sample_jobs, self._jobs = samples, jobs, jobs.jobs
        self.seed, self.accelerator = seed, accelerator
        count = max(1, -(-samples.images.count // shard_size)) if samples.images else 1
        if samples.images and samples.media == "slides":
            count = slide_shards(samples.images.count, samples.images.size, shard_size)
        self.shards = [(number, count) for number in range(count)]

    def columns(self, patterns: list[str], images: Made | None) -> Made:
        samples = self._samples
        rows = self._sample_jobs.read(samples.with_predictors(patterns))
        if not patterns:
            return predictors_of(rows)
        inputs: Inputs = {"samples": rows, "predictors": predictors_of(rows), "images": images}
        settings = Selecting(
            patterns, str(samples.dataset.reading.path or samples.stem), bool(samples.training)
        )
        stem = f"{stem_of(images) if images else samples.stem}-columns"
        return self._jobs.add(Job("select_columns", stem, inputs, settings))

    def views_of(self) -> Made | None:
        is_new = self._samples.training is not None
        return None if is_new else self._sample_jobs.read(self._samples, for_views=True)

    def weights(self, backbone: str, sha256: str | None, revision: str | None) -> Made:
        return self._sample_jobs.downloads.weights(backbone, sha256, revision)

    def add(
        self,
        rule: str,
        stem: str,
        settings: object,
        version: int,
        inputs: Inputs | None = None,
        files: Path | None = None,
    ) -> Made:
        images = self._samples.images
        assert images is not None
        # Neither the data set's name nor its sheet's is in the job's, as neither changes a pixel.
        job = Job(rule, stem, inputs or {}, settings, images.files)
        job.cost = images.count / len(self.shards)
        if rule == "preprocess":
            job.location = PixelPlaces(images.files)
        if rule == "embed_slides":
            job.user_bytes = images.size // len(self.shards)
        if "pixels" not in job.inputs:
            job.inputs["catalogue"] = images.catalogue
        return self._add(job, ".arrow" if rule == "preprocess" else ".parquet", version, files)

    def export(
        self, stem: str, settings: object, version: int, inputs: Inputs, files: Path | None
    ) -> Made:
        return self._add(Job("export_backbone", stem, inputs, settings), "", version, files)

    def _add(self, job: Job, suffix: str, version: int, files: Path | None) -> Made:
        own = [files, *files_under(files)] if files else []
        self._jobs.user_files += own
        if job.rule in ("export_backbone", *BACKBONE_RULES):
            job.weights = files or job.fed_by("weights")[0].path
        watched = text_digest(file_digest(path) for path in own if path.is_file())
        return self._jobs.add(job, suffix, watched=watched, version=version)

    def align(self, stem: str, parts: list[list[Made]]) -> Made:
        samples = self._samples
        inputs: Inputs = {
            "images": self._sample_jobs.read(samples),
            "shards": [shard for part in parts for shard in part],
        }
        settings = Aligning(list(map(len, parts)), samples.joins_cases)
        return self._jobs.add(Job("align_features", f"{samples.stem}-{stem}", inputs, settings))
