"""Expands a configuration into jobs."""

from itertools import product
from pathlib import Path
from typing import Any

from tumorboard.config.datasets import Dataset, conform_dataset, official_folds, plan_dataset
from tumorboard.config.downloads import Downloads
from tumorboard.config.evaluations import (
    Evaluation,
    conform_evaluations,
    split_settings,
)
from tumorboard.config.features import SEGMENTATIONS, conform_features, plan_features
from tumorboard.config.fits import Fits
from tumorboard.config.jobs import Job, Jobs
from tumorboard.config.models import Models
from tumorboard.config.morphometry import as_cases
from tumorboard.config.published import conform_published
from tumorboard.config.validate import REGISTRY, SCHEMA, conform, refuse, unknown

# What the `features` key of a result says for a table's own columns.
TABLE_FEATURES = "table"


class Plan:
    """Every job that a configuration needs. Raises InputError for a bad configuration."""

    def __init__(self, raw_config: dict[str, Any]) -> None:
        self.config = config = conform(raw_config, SCHEMA["config"])
        self.results = Path(config["results"]).expanduser()
        self.jobs = Jobs(self.results, Path(config["resources"]).expanduser())
        self._downloads = Downloads(self.jobs, config.get("mirror"), config["downloads"])
        self._models = Models(config["models"])
        sources = {name: {"source": name} for name in REGISTRY["sources"]}
        self._dataset_entries = {
            name: conform_dataset(entry, f"datasets.{name}")
            for name, entry in (sources | config["datasets"]).items()
        }
        self._feature_entries = {
            name: conform_features(name, config["features"].get(name, {}))
            for name in [*REGISTRY["backbones"], *SEGMENTATIONS, *config["features"]]
        }
        self._datasets: dict[str, list[Dataset]] = {}
        for name, study in config["studies"].items():
            self._plan_study(name, study)

    def _plan_study(self, name: str, study: dict[str, Any]) -> None:
        place = f"studies.{name}"
        evaluations = conform_evaluations(study, place)
        models = [self._models.named(model, f"{place}.models") for model in study["models"]]
        datasets = [each for entry in study["datasets"] for each in self._named(entry, place)]
        _refuse_repeats([name for model in models for name in model.variants], f"{place}.models")
        _refuse_repeats([dataset.name for dataset in datasets], f"{place}.datasets")
        for features in study["features"]:
            if features not in self._feature_entries:
                raise unknown(f"{place}.features", "features", features, self._feature_entries)

        if all("segmentation" in self._feature_entries[name] for name in study["features"]):
            datasets = [as_cases(dataset, self.jobs) for dataset in datasets]
        reference, names = (
            study["ranking"].get("reference"),
            [n for m in models for n in m.variants],
        )
        if reference not in (None, *names):
            raise unknown(f"{place}.ranking.reference", "model", reference, names)

        panels, samples, splits, feature_tables, fits = [], [], [], [], []
        for dataset, (evaluation_name, evaluation) in product(datasets, evaluations.items()):
            tables = self._feature_tables(dataset, study["features"], evaluation, place)
            samples.append(dataset.samples)
            feature_tables += tables.values()
            splits.append(self._plan_split(dataset, evaluation, place))
            entries = []
            for (features, table), model in product(tables.items(), models):
                planner = Fits(
                    self.jobs, dataset, table, splits[-1], evaluation, self.config["seed"]
                )
                fits.append(planner.add(model))
                variants = [{"model": name} | facts for name, facts in model.variants.items()]
                entries.append({"features": features, "models": variants})
            panels.append(
                {
                    "dataset": dataset.name,
                    "evaluation": evaluation_name,
                    "protocol": evaluation,
                    "fits": entries,
                }
            )

        inputs = {"samples": samples, "splits": splits, "features": feature_tables, "fits": fits}
        self.jobs.put("score", Job(name, inputs, {"panels": panels}))
        published = conform_published(study.get("published"), f"{place}.published")
        self.jobs.put("rank", Job(name, {}, study["ranking"] | {"published": published}))
        self.jobs.put("draw_figures", Job(name, {}, self.config["figures"]))
        page = {
            "title": study.get("title", name),
            "seed": self.config["seed"],
        }
        self.jobs.put("write_report", Job(name, {}, page))

    def _named(self, name: str, place: str) -> list[Dataset]:
        if name not in self._dataset_entries:
            raise unknown(f"{place}.datasets", "data set", name, self._dataset_entries)
        if name not in self._datasets:
            entry = self._dataset_entries[name]
            self._datasets[name] = plan_dataset(name, entry, self.jobs, self._downloads)
        return self._datasets[name]

    def _feature_tables(
        self, dataset: Dataset, names: list[str], evaluation: Evaluation, place: str
    ) -> dict[str, Path]:
        if "augment_before_split" in evaluation["leaks"] and (
            dataset.columns
            or any(self._feature_entries[n].get("augment") != "balance" for n in names)
        ):
            raise refuse(
                place,
                "the leak 'augment_before_split' needs image data sets, and 'augment: balance' "
                "in each of the study's features.",
            )
        if dataset.columns:
            return {TABLE_FEATURES: dataset.columns}
        seed, jobs, downloads = self.config["seed"], self.jobs, self._downloads
        return {
            name: plan_features(name, self._feature_entries[name], dataset, seed, jobs, downloads)
            for name in names
        }

    def _plan_split(self, dataset: Dataset, evaluation: Evaluation, place: str) -> Path:
        settings = split_settings(evaluation, self.config["seed"])
        by_column = dataset.columns and evaluation["split_by"] not in ("patient", "sample")
        inputs: dict[str, Any] = {
            "samples": dataset.samples,
            "columns": dataset.columns if by_column else [],
            "lists": [],
        }
        files_digest = None
        if evaluation["scheme"] == "official":
            lists, files_digest = official_folds(dataset, self._downloads, place)
            if files_digest is None:
                inputs["lists"] = lists
            else:
                settings["lists"] = str(lists)
        stem = f"{dataset.stem}-{evaluation['scheme']}-by-{evaluation['split_by']}"
        name = self.jobs.add("split", stem, inputs, settings, files_digest=files_digest)
        return self.jobs.table("splits", name)


def _refuse_repeats(names: list[str], place: str) -> None:
    for name in names:
        if names.count(name) > 1:
            raise refuse(place, f"'{name}' comes up twice.")
