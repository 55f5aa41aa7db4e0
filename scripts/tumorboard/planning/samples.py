"""The jobs that turn a data set's entry into samples."""

from dataclasses import dataclass, replace
from pathlib import Path

from tumorboard.config.datasets import Dataset
from tumorboard.data.image_files import DECODING_VERSION, ImageFiles
from tumorboard.data.listing import BREAKHIS_SIZE
from tumorboard.data.slide_store import Surveying
from tumorboard.instructions.samples import DrawnCohort, ReadSamples
from tumorboard.made import Inputs, Made
from tumorboard.planning.downloads import Downloads
from tumorboard.planning.jobs import Job, Jobs, stem_of
from tumorboard.planning.slides import refuse_other_media, surveying_digest
from tumorboard.planning.user_files import file_digest, text_digest

# Raise them whenever the same entry would give other drawn images, or other labels for the views.
_DRAWING_VERSION, _LABELS_VERSION = 1, 1


@dataclass
class ImageSet:
    """A data set's images, whatever their labels."""

    files: ImageFiles
    catalogue: Made
    # As far as can be told before any job has run.
    count: int
    # A digest of where each lies, which a folder's labels follow from.
    paths: str = ""
    # In bytes.
    size: int = 0


@dataclass
class Samples:
    """One sample table, under the name that results show."""

    name: str
    stem: str
    dataset: Dataset
    fetched: Made | None
    images: ImageSet | None = None
    training: "Samples | None" = None
    # Whether a case's images are one sample.
    joins_cases: bool = False

    @property
    def settings(self) -> ReadSamples:
        """How it is read."""
        return ReadSamples(self.dataset.reader, self.dataset.reading, self.dataset.credit)

    def with_predictors(self, patterns: list[str]) -> "Samples":
        """The same, read with these columns beside its images. A table has all its own."""
        if not self.images:
            return self
        reading = replace(self.dataset.reading, predictors=patterns)
        training = self.training.with_predictors(patterns) if self.training else None
        return replace(self, dataset=replace(self.dataset, reading=reading), training=training)

    @property
    def is_sheet(self) -> bool:
        """Whether a sheet lists the images, and so may give their magnifications."""
        path = self.dataset.reading.path
        is_listed = path.is_file() if path else self.stem == "synthetic_slides"
        return bool(self.images) and self.media == "images" and is_listed

    @property
    def media(self) -> str:
        """What its files are, if it has any: images, slides or embeddings."""
        return self.dataset.reading.media


class SampleJobs:
    """Adds those jobs."""

    def __init__(self, jobs: Jobs, downloads: Downloads) -> None:
        self.jobs, self.downloads = jobs, downloads
        # The jobs that list a sheet's images. Only then can the jobs on those images be named.
        self.listings: list[Made] = []
        self._digests: dict[Path, str] = {}
        self._keyed: dict[str, dict[str, Path]] = {}

    def of(self, name: str, dataset: Dataset, training: Samples | None = None) -> list[Samples]:
        """An entry's sample tables. Each BreakHis magnification is one."""
        path = dataset.reading.path
        stem = dataset.source or Path(str(path)).stem
        if training and training.images and dataset.has_images:
            refuse_other_media(name, dataset.reading.media, training.name, training.media)
        if not dataset.has_images:
            fetched = self.downloads.registered(dataset.file) if dataset.file else None
            return [Samples(name, stem, dataset, fetched, None, training)]
        if dataset.magnifications:
            fetched = None if path else self.downloads.unpacked("BreaKHis_v1.tar.gz")
            return [
                self._with_images(
                    Samples(f"{name}-{m}x", f"{stem}-{m}x", own, fetched, None, training)
                )
                for m in sorted(dataset.magnifications)
                for own in [replace(dataset, reading=replace(dataset.reading, magnification=m))]
            ]
        fetched = None
        if dataset.source:
            drawing = DrawnCohort(dataset.source, dataset.patients, dataset.images_per_patient)
            job = Job("draw_synthetic", stem, {}, drawing)
            fetched = self.jobs.add(job, "", version=_DRAWING_VERSION)
        elif training and not dataset.reading.exclude:
            reading = replace(dataset.reading, exclude=training.dataset.reading.exclude)
            dataset = replace(dataset, reading=reading)
        return [self._with_images(Samples(name, stem, dataset, fetched, None, training))]

    def _with_images(self, samples: Samples) -> Samples:
        dataset, reading, fetched = samples.dataset, samples.dataset.reading, samples.fetched
        job, keyed = Job("check_images", "images", {"fetched": fetched}), {}
        if samples.media != "images":
            job = Job("check_slides", samples.media)
        if fetched:
            files = ImageFiles(fetched.path, ["masks"], reading.magnification, is_fetched=True)
            count = dataset.patients * dataset.images_per_patient
            count = count or BREAKHIS_SIZE[int(str(reading.magnification))]
            watched = str(reading.magnification)
        else:
            files = ImageFiles(self._listed(samples), reading.exclude, reading.magnification)
            files.media = samples.media
            if samples.media == "slides":
                files.slides = Surveying(self.jobs.work, {}, reading.microns_per_pixel)
            if files.path.exists() and repr(files) not in self._keyed:
                self._keyed[repr(files)] = files.keyed()
                self.jobs.user_files += self._keyed[repr(files)].values()
            keyed = self._keyed.get(repr(files), {})
            count, watched = len(keyed), text_digest(keyed) + surveying_digest(files, keyed)
            job.user_bytes = count * _size(next(iter(keyed.values()), None))
            if samples.media == "slides":
                job.user_bytes = sum(map(_size, keyed.values()))
        if samples.training and samples.training.images:
            job.inputs["training"] = samples.training.images.catalogue
        job.location, job.cost = files, count
        catalogue = self.jobs.add(job, watched=watched, version=DECODING_VERSION)
        return replace(
            samples,
            images=ImageSet(files, catalogue, count, text_digest(keyed.values()), job.user_bytes),
        )

    def _listed(self, samples: Samples) -> Path:
        """The folder of the images, or the file in which a job lists those of a sheet."""
        path = Path(str(samples.dataset.reading.path))
        if path.is_dir():
            return path
        job = Job("list_images", samples.stem, {}, samples.dataset.reading)
        self.listings.append(self.jobs.add(job, ".json", watched=self.watch(samples)))
        return self.listings[-1].path

    def watch(self, samples: Samples) -> str:
        """A digest of the user's tables and sheets."""
        reading = samples.dataset.reading
        return "".join(self._digest(own.path) for own in (reading, reading.clinical) if own)

    def _digest(self, path: Path | None) -> str:
        if path is None or path.is_dir():
            return ""
        if path not in self._digests:
            self._digests[path] = file_digest(path)
            self.jobs.user_files.append(path)
        return self._digests[path]

    def read(self, samples: Samples, for_views: bool = False) -> Made:
        """The sample table of a table's rows, or of the images.

        The one that augmented views are made from is named by a version, as features are.
        """
        job = Job("read_table", samples.stem, {"fetched": samples.fetched}, samples.settings)
        watched, modules = self.watch(samples), [samples.dataset.reader.partition(":")[0]]
        if samples.images is None:
            job.user_bytes = _size(samples.dataset.reading.path)
            return self.jobs.add(job, watched=watched, modules=modules)
        training: Inputs = {"training": self.read(samples.training)} if samples.training else {}
        job.inputs |= {"catalogue": samples.images.catalogue} | training
        job.rule, job.location = "read_images", samples.images.files
        return self.jobs.add(
            job,
            watched=watched + samples.images.paths,
            modules=modules,
            version=_LABELS_VERSION if for_views else None,
        )

    def table(self, samples: Samples) -> Made:
        """The sample table that is split and scored, which may be one of cases."""
        rows = self.read(samples)
        if not samples.joins_cases:
            return rows
        return self.jobs.add(Job("list_cases", stem_of(rows), {"images": rows}))


def predictors_of(rows: Made) -> Made:
    """The second output of a job that reads a table."""
    return replace(rows, path=rows.path.with_suffix(".predictors"))


def _size(path: Path | None) -> int:
    return path.stat().st_size if path and path.is_file() else 0
