"""Every job that a configuration needs."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from tumorboard.config.configuration import Configuration
from tumorboard.config.validate import Entry
from tumorboard.features.accelerator import resolved_accelerator
from tumorboard.made import Made
from tumorboard.naming import slug
from tumorboard.planning.downloads import Downloads
from tumorboard.planning.jobs import Job, Jobs
from tumorboard.planning.samples import SampleJobs
from tumorboard.planning.study import StudyPlanner
from tumorboard.planning.user_files import refuse_overwriting, text_digest
from tumorboard.publishing.contents import INDEX, STUDY_ENTRIES, Contents, Publishing


class Plan:
    """Raises InputError for a bad configuration."""

    def __init__(self, raw_config: Entry, files: Sequence[str | Path] = ()) -> None:
        self.config = config = Configuration(raw_config, files)
        self.jobs, self.accelerator = Jobs(config.results), resolved_accelerator(config.accelerator)
        downloads = Downloads(self.jobs, config)
        sample_jobs = SampleJobs(self.jobs, downloads)
        self.studies = {
            name: StudyPlanner(name, config, sample_jobs, self.accelerator).plan()
            for name in config.studies
        }
        self.downloads = list(downloads.files)
        # A study's names are provisional until the images of its sheets have been listed.
        self.unlisted = {
            name: [made for made in parts.listings if not made.path.exists()]
            for name, parts in self.studies.items()
        }
        replaced = [
            config.results / name / entry for name in self.studies for entry in STUDY_ENTRIES
        ]
        replaced += [
            config.results / job.study / job.settings.published  # type: ignore[attr-defined]
            for job in self.jobs.by_rule.get("apply", {}).values()
        ]
        replaced += [self.jobs.work, config.results / INDEX, *(own.path for own in self.downloads)]
        refuse_overwriting(self.jobs.user_files, replaced)

    def published(self, study: str, whole: bool = True) -> Made:
        """What must be made for the study on disk to be this one, or this one up to its ranking."""
        parts, folder = self.studies[study], self.config.results / study
        sources = parts.whole if whole else parts.ranked
        names, on_disk = [made.job for made in sources], Contents.of(folder)
        is_current = on_disk.is_intact(folder) and on_disk.sources[: len(names)] == names
        if is_current and on_disk.sources != names:
            if not whole:
                return sources[-1]
            is_current = False
        # A receipt that is there already must not stand for a study that has changed since.
        stems = (
            f"{slug(study)}-{text_digest([study, *names])[:12]}-{number}" for number in count()
        )
        name = (
            on_disk.receipt
            if is_current
            else next(s for s in stems if not self._receipt(s).exists())
        )
        inside = [str(path) for path in self._inputs_within(folder)]
        needed = sorted(self.jobs.behind([*sources, *parts.listings]))
        job = Job("publish", name, {"parts": sources}, Publishing(folder, name, needed, inside))
        return self.jobs.put(job, self._receipt(name))

    def _receipt(self, name: str) -> Path:
        return self.jobs.work / "publish" / f"{name}.txt"

    def _inputs_within(self, folder: Path) -> list[Path]:
        """The user's tables in the study's folder, where a file of `applied/` may be one."""
        tables = (path.resolve() for path in self.jobs.user_files if path.suffix == ".csv")
        return [
            path.relative_to(folder.resolve())
            for path in tables
            if path.is_relative_to(folder.resolve())
        ]
