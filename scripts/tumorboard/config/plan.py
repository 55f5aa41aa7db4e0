"""Expands a configuration into jobs."""

from itertools import product
from pathlib import Path
from typing import Any

from tumorboard.config.accelerator import resolved_accelerator
from tumorboard.config.applying import Applying
from tumorboard.config.datasets import Dataset, Datasets
from tumorboard.config.digests import refuse_overwriting
from tumorboard.config.downloads import Downloads
from tumorboard.config.evaluations import Evaluation, conform_evaluations, split_settings
from tumorboard.config.feature_jobs import FeatureJobs
from tumorboard.config.features import Features, Part
from tumorboard.config.fits import Fits
from tumorboard.config.jobs import Job, Jobs
from tumorboard.config.models import Model, Models
from tumorboard.config.published import conform_published
from tumorboard.config.validate import SCHEMA, conform, refuse, unknown

_STUDY_OUTPUTS = [
    "report.html",
    "predictions.parquet",
    "scores.csv",
    "ranking.csv",
    "figures",
    "tables",
    "model",
]


class Plan:
    """Every job that a configuration needs. Raises InputError for a bad configuration."""

    def __init__(self, raw_config: dict[str, Any]) -> None:
        self.config = config = conform(raw_config, SCHEMA["config"])
        self.results = Path(config["results"]).expanduser()
        self.jobs = Jobs(self.results, Path(config["resources"]).expanduser())
        downloads = Downloads(self.jobs, config.get("mirror"), config["downloads"])
        self.accelerator = resolved_accelerator(config["accelerator"])
        self._models = Models(config["models"])
        self._features = Features(config["features"])
        self._datasets = Datasets(config["datasets"], self.jobs, downloads)
        self._feature_jobs = FeatureJobs(
            self.jobs, downloads, config["seed"], self.accelerator, config["shard_size"]
        )
        for name, study in config["studies"].items():
            self._plan_study(name, study)
        self.downloads = list(downloads.places)
        studies = [
            self.results / name / each for name in config["studies"] for each in _STUDY_OUTPUTS
        ]
        applied = [
            self.results / "{}/applied/{}.csv".format(*name.split("/"))
            for name in self.jobs.by_rule.get("apply", {})
        ]
        outputs = [self.jobs.work, self.results / "index.html", *self.downloads, *studies, *applied]
        refuse_overwriting(self.jobs.user_files, outputs)

    def _plan_study(self, name: str, study: dict[str, Any]) -> None:
        place = f"studies.{name}"
        models = [self._models.named(model, f"{place}.models") for model in study["models"]]
        parts = {
            each: self._features.parts(each, f"{place}.features") for each in study["features"]
        }
        datasets = [
            dataset
            for entry in study["datasets"]
            for dataset in self._datasets.named(entry, f"{place}.datasets")
        ]
        if all("segmentation" in part for own in parts.values() for part in own):
            datasets = list(map(self._feature_jobs.as_cases, datasets))
        model_names = [name for model in models for name in model.variants]
        _refuse_repeats(model_names, f"{place}.models")
        _refuse_repeats([dataset.name for dataset in datasets], f"{place}.datasets")
        if (reference := study["ranking"].get("reference")) not in (None, *model_names):
            raise unknown(f"{place}.ranking.reference", "model", reference, model_names)

        self._plan_scores(name, datasets, parts, models, conform_evaluations(study, place))
        published = conform_published(study.get("published"), f"{place}.published")
        self.jobs.put("rank", Job(name, {}, study["ranking"] | {"published": published}))
        self.jobs.put("draw_figures", Job(name, {}, self.config["figures"]))
        inputs: dict[str, Any] = {"applied": [], "model": []}
        if "apply" in study or "apply_to" in study:
            study = study | {
                "apply": conform(study.get("apply", {}), SCHEMA["apply"], f"{place}.apply")
            }
            applying = Applying(name, study, self._datasets, self._feature_jobs)
            inputs = {
                "applied": applying.plan(datasets, models, parts),
                "model": self.results / name / "model",
            }
        page = self.config["report"] | {
            "title": study.get("title", name),
            "seed": self.config["seed"],
            "features": parts,
            "models": {model: self._models.described(model) for model in study["models"]},
        }
        self.jobs.put("write_report", Job(name, inputs, page))

    def _plan_scores(
        self,
        name: str,
        datasets: list[Dataset],
        parts: dict[str, list[Part]],
        models: list[Model],
        evaluations: dict[str, Evaluation],
    ) -> None:
        place, panels = f"studies.{name}", []
        inputs: dict[str, list[Path]] = {"samples": [], "splits": [], "features": [], "fits": []}
        for dataset, (evaluation_name, evaluation) in product(datasets, evaluations.items()):
            is_augmented = all(own[0].get("augment") == "balance" for own in parts.values())
            if "augment_before_split" in evaluation["leaks"] and (
                dataset.columns or not is_augmented
            ):
                raise refuse(
                    place,
                    "the leak 'augment_before_split' needs image data sets, and "
                    "'augment: balance' in each of the study's features.",
                )
            splits, entries = self._plan_split(dataset, evaluation, place), []
            inputs["samples"].append(dataset.samples)
            inputs["splits"].append(splits)
            for features, table in self._feature_jobs.tables(parts, dataset).items():
                fits = Fits(self.jobs, dataset, table, splits, evaluation, self.config["seed"])
                inputs["features"].append(table)
                for model in models:
                    inputs["fits"].append(fits.add(model))
                    variants = [{"model": name} | facts for name, facts in model.variants.items()]
                    entries.append({"features": features, "models": variants})
            keys = {"dataset": dataset.name, "evaluation": evaluation_name}
            panels.append(
                keys | {"protocol": evaluation, "subgroups": dataset.subgroups, "fits": entries}
            )
        self.jobs.put("score", Job(name, inputs, {"panels": panels}))

    def _plan_split(self, dataset: Dataset, evaluation: Evaluation, place: str) -> Path:
        settings = split_settings(evaluation, self.config["seed"])
        by_column = dataset.columns and evaluation["split_by"] not in ("patient", "sample")
        inputs: dict[str, Any] = {
            "samples": dataset.samples,
            "columns": dataset.columns if by_column else [],
            "lists": [],
        }
        files = None
        if evaluation["scheme"] == "official":
            lists, files = self._datasets.official_folds(dataset, place)
            if files is None:
                inputs["lists"] = lists
            else:
                settings["lists"] = str(lists)
        stem = f"{dataset.stem}-{evaluation['scheme']}-by-{evaluation['split_by']}"
        name = self.jobs.add("split", stem, inputs, settings, files=files)
        return self.jobs.table("splits", name)


def _refuse_repeats(names: list[str], place: str) -> None:
    for name in names:
        if names.count(name) > 1:
            raise refuse(place, f"'{name}' comes up twice.")
