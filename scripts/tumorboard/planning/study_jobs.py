"""What the planners of a study's parts have in common."""

from collections.abc import Iterable

from tumorboard.config.configuration import Configuration
from tumorboard.instructions.samples import Subgrouping
from tumorboard.made import Inputs, Made
from tumorboard.planning.jobs import Job
from tumorboard.planning.representing import for_scores, on_features, representations_for
from tumorboard.planning.samples import SampleJobs, Samples, predictors_of
from tumorboard.planning.stages import DatasetStages
from tumorboard.representations.base import Representation


class StudyJobs:
    """Knows a study's models, data sets and features, and adds jobs in its name."""

    def __init__(
        self, name: str, config: Configuration, jobs: SampleJobs, accelerator: str
    ) -> None:
        self.name, self.place, self.study = name, f"studies.{name}", config.studies[name]
        self.config, self.sample_jobs, self.accelerator = config, jobs, accelerator
        self.models = [config.models.named(m, f"{self.place}.models") for m in self.study.models]

    def _add(
        self, rule: str, inputs: Inputs, settings: object, modules: Iterable[str] = ()
    ) -> Made:
        job = Job(rule, self.name, inputs, settings, study=self.name)
        return self.sample_jobs.jobs.add(job, "", modules=modules)

    def _samples(self, name: str, key: str, training: Samples | None = None) -> list[Samples]:
        dataset = self.config.datasets.named(name, f"{self.place}.{key}")
        return self.sample_jobs.of(name, dataset, training)

    def _subgroups_checked(self, samples: Samples, rows: Made) -> list[Made]:
        """A job of its own, so that other subgroups read and fit nothing again."""
        if not samples.dataset.subgroups:
            return []
        inputs: Inputs = {"samples": rows}
        if not samples.images:
            inputs["predictors"] = predictors_of(rows)
        settings = Subgrouping(samples.name, samples.dataset.subgroups)
        job = Job("check_subgroups", samples.stem, inputs, settings)
        return [self.sample_jobs.jobs.add(job, ".checked")]

    def _stages(self, samples: Samples) -> DatasetStages:
        config = self.config
        return DatasetStages(
            samples, self.sample_jobs, config.seed, self.accelerator, config.shard_size
        )

    def _chosen_features(self, samples: Samples) -> dict[str, Representation]:
        about = self.study.features, self.config.features, f"{self.place}.features"
        return representations_for(samples, *about)

    def _representations(self, samples: Samples) -> dict[str, Representation]:
        """The study's features that a model uses, and those of any existing score."""
        chosen = self._chosen_features(samples)
        every = chosen | {n: own for n, own in for_scores(self.models).items() if n not in chosen}
        return {n: own for n, own in every.items() if on_features(self.models, n, own, n in chosen)}
