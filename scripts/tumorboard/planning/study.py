"""The jobs of one study."""

from dataclasses import dataclass, replace
from itertools import product

from tumorboard.config.settings import Evaluation
from tumorboard.data.listing import files_under
from tumorboard.instructions.samples import Splitting
from tumorboard.instructions.studies import (
    Judging,
    Page,
    PlannedFit,
    PlannedPanel,
    Scoring,
)
from tumorboard.made import Inputs, Made
from tumorboard.planning.checks import check_study
from tumorboard.planning.estimators import saving_trials
from tumorboard.planning.explaining import add_explaining, add_occluding, is_of_backbones
from tumorboard.planning.fits import Fits
from tumorboard.planning.jobs import Job
from tumorboard.planning.representing import on_features
from tumorboard.planning.samples import Samples, predictors_of
from tumorboard.planning.saving import SavingPlanner
from tumorboard.planning.slides import add_slide_maps
from tumorboard.planning.study_jobs import StudyJobs
from tumorboard.planning.user_files import file_digest, text_digest


@dataclass
class StudyParts:
    """The folders whose public parts make up a study: all, or only those up to its ranking."""

    ranked: list[Made]
    whole: list[Made]
    listings: list[Made]


class StudyPlanner(StudyJobs):
    """Adds them."""

    def plan(self) -> StudyParts:
        """Add every job, and return the study's parts."""
        study, listed = self.study, len(self.sample_jobs.listings)
        datasets = [
            replace(samples, joins_cases=self._is_by_case(samples))
            for name in study.datasets
            for samples in self._samples(name, "datasets")
        ]
        features = {samples.name: self._representations(samples) for samples in datasets}
        check_study(study, self.place, datasets, self.models, features)
        scored = self._score(datasets)
        saving = SavingPlanner(self.name, self.config, self.sample_jobs, self.accelerator)
        apply = study.apply and saving.settled(study.apply, datasets)
        judging = Judging(study.ranking, study.published, apply)
        trials = saving_trials(self.sample_jobs.jobs, self.models, apply)
        ranked = self._add("rank", {"scored": scored, "trials": trials}, judging)
        model, applied = saving.plan(apply, datasets, ranked) if apply else ([], [])
        occluded = self._occlude(datasets, {"scored": scored, "findings": ranked})
        explained = add_explaining(
            self.sample_jobs.jobs, scored, ranked, occluded, self.models, self.config.seed
        )
        found: Inputs = {"findings": ranked, "applied": applied, "explained": explained}
        figures = self._add("draw_figures", found, self.config.figures)
        inputs: Inputs = {**found, "figures": figures}
        tiled = [samples.name for samples in datasets if samples.media != "images"]
        inputs["slides"] = add_slide_maps(self.sample_jobs.jobs, scored, ranked, tiled, self.config)
        settings = Page(study.title, self.config.seed, self.config.shareable)
        whole = [scored, ranked, explained, figures, self._add("write_report", inputs, settings)]
        return StudyParts(whole[:2], whole + model + applied, self.sample_jobs.listings[listed:])

    def _is_by_case(self, samples: Samples) -> bool:
        return samples.is_sheet and all(
            not own.column_sets() and all(part.joins_cases for part in own.parts())
            for own in self._representations(samples).values()
        )

    def _score(self, datasets: list[Samples]) -> Made:
        files: dict[str, list[Made]] = {"samples": [], "splits": [], "features": [], "fits": []}
        panels = []

        def named(kind: str, made: Made) -> str:
            files[kind] += [made] * (made not in files[kind])
            return made.path.name

        for samples, (name, evaluation) in product(datasets, self.study.evaluations.items()):
            table, splits = self.sample_jobs.table(samples), self._split(samples, evaluation)
            representations, stages = self._representations(samples), self._stages(samples)
            tables = {key: own.plan(stages) for key, own in representations.items()}
            chosen = self._chosen_features(samples)
            without = samples.dataset.outcome_columns * ("outcome_columns" not in evaluation.leaks)
            about = evaluation, without, self.config.seed
            fits = [
                PlannedFit(named("fits", planner.add(model)), key, model.candidates)
                for key, features in tables.items()
                for planner in [Fits(self.sample_jobs.jobs, table, features, splits, *about)]
                for model in on_features(self.models, key, representations[key], key in chosen)
            ]
            keys = samples.name, name, evaluation, samples.dataset.subgroups, without
            names = {key: named("features", features) for key, features in tables.items()}
            made = named("samples", table), named("splits", splits)
            panels.append(PlannedPanel(*keys, *made, names, representations, fits))
            if samples.dataset.subgroups and not samples.images:
                panels[-1].predictors = named("features", predictors_of(table))
        files["checks"] = [
            made
            for samples in datasets
            for made in self._subgroups_checked(samples, self.sample_jobs.table(samples))
        ]
        return self._add("score", dict(files), Scoring(panels))

    def _occlude(self, datasets: list[Samples], inputs: Inputs) -> list[Made]:
        """For the first data set of plain images alone, as it runs the backbones again."""
        for samples in datasets if self.config.image_maps else []:
            features = self._representations(samples)
            if any(map(is_of_backbones, features.values())):
                inputs = inputs | {"samples": self.sample_jobs.table(samples)}
                about = samples.name, features, self._stages(samples)
                return [add_occluding(self.sample_jobs.jobs, inputs, *about)]
        return []

    def _split(self, samples: Samples, evaluation: Evaluation) -> Made:
        table, dataset, watched = self.sample_jobs.table(samples), samples.dataset, ""
        leaks = ["augment_before_split"] * evaluation.splits_views
        settings = Splitting(replace(evaluation, leaks=leaks), self.config.seed)
        inputs: Inputs = {"samples": table}
        if evaluation.by_column and not samples.images:
            inputs["predictors"] = predictors_of(table)
        if evaluation.scheme == "official" and dataset.official_folds:
            lists = [p for p in files_under(dataset.official_folds) if p.name.startswith("dsfold")]
            settings.official_folds = dataset.official_folds
            watched = text_digest(map(file_digest, lists))
        elif evaluation.scheme == "official":
            inputs["lists"] = self.sample_jobs.downloads.unpacked("mkfold.tar.gz")
        stem = f"{samples.stem}-{evaluation.scheme}-by-{evaluation.split_by}"
        return self.sample_jobs.jobs.add(Job("split", stem, inputs, settings), watched=watched)
