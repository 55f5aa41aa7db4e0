"""The jobs that save a study's final model and apply it to new data sets."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tumorboard.config.datasets import Dataset, Datasets
from tumorboard.config.feature_jobs import FeatureJobs
from tumorboard.config.features import Part
from tumorboard.config.jobs import Job
from tumorboard.config.models import Model, modules_of, single_recipe
from tumorboard.config.validate import refuse, unknown
from tumorboard.naming import slug


@dataclass
class Applying:
    """Plans for every model that could win, as only the ranking will tell which does."""

    name: str
    study: dict[str, Any]
    datasets: Datasets
    feature_jobs: FeatureJobs

    def plan(
        self, trained_on: list[Dataset], models: list[Model], parts: dict[str, list[Part]]
    ) -> list[Path]:
        """Add the jobs, and return the places of what the report reads of them."""
        settings, jobs = self.study["apply"], self.feature_jobs.jobs
        by_name = self._allowed("dataset", {dataset.name: dataset for dataset in trained_on})
        if len(by_name) > 1:
            raise refuse(
                f"studies.{self.name}.apply", f"name one of {', '.join(by_name)} in 'dataset'."
            )
        (training,) = by_name.values()
        recipes = self._allowed(
            "model",
            {
                name: single_recipe(replace(model, variants={name: facts}))
                for model in models
                for name, facts in model.variants.items()
            },
        )
        parts = {} if training.columns else self._allowed("features", parts)
        tables = self.feature_jobs.tables(parts, training)
        weights = self.feature_jobs.weights
        final = {key: settings[key] for key in ("threshold", "calibrate")} | {
            "dataset": training.name,
            "recipes": recipes,
            "features": list(tables),
            "without": training.outcome_columns,
            "seed": self.feature_jobs.seed,
            "parts": {
                name: [p | {"weights": str(weights(p))} if "backbone" in p else p for p in own]
                for name, own in parts.items()
            },
        }
        inputs: dict[str, Any] = {"samples": training.samples, "features": list(tables.values())}
        inputs["weights"] = [
            weights(p)
            for own in parts.values()
            for p in own
            if "backbone" in p and "weights" not in p
        ]
        jobs.put("fit_final", Job(self.name, inputs, final, modules_of(recipes)))
        return [
            self._plan_application(new, training, parts)
            for entry in self.study.get("apply_to", [])
            for new in self.datasets.as_new(entry, training, f"studies.{self.name}.apply_to")
        ]

    def _allowed(self, key: str, choices: dict[str, Any]) -> dict[str, Any]:
        named = self.study["apply"].get(key)
        if named is not None and named not in choices:
            raise unknown(f"studies.{self.name}.apply.{key}", key, named, choices)
        return choices if named is None else {named: choices[named]}

    def _plan_application(
        self, new: Dataset, training: Dataset, parts: dict[str, list[Part]]
    ) -> Path:
        jobs = self.feature_jobs.jobs
        settings = {
            "dataset": new.name,
            "independent_patients": self.study["apply"]["independent_patients"],
        }
        inputs: dict[str, Any] = {"training": training.images or training.samples, "features": []}
        modules = []
        if training.columns:
            # Which columns a table needs, and of what type, is the saved model's to say.
            inputs["new"], settings["entry"] = new.reading.inputs["fetched"], new.reading.settings
            modules = new.reading.modules
        else:
            new = self.feature_jobs.as_cases(new) if training.images else new
            plain = {
                n: [p | {"augment": "none"} if "augment" in p else p for p in own]
                for n, own in parts.items()
            }
            tables = self.feature_jobs.tables(plain, new)
            inputs |= {
                "new": [new.images or new.samples, new.samples],
                "features": list(tables.values()),
            }
            settings["features"] = list(tables)
        file = new.name if re.fullmatch(r"\w[\w .+-]*", new.name) else slug(new.name)
        if f"{self.name}/{file}" in jobs.by_rule.get("apply", {}):
            raise refuse(
                f"studies.{self.name}.apply_to", f"two data sets would be written to {file}.csv."
            )
        jobs.put("apply", Job(f"{self.name}/{file}", inputs, settings, modules))
        return jobs.work / "studies" / self.name / "applied" / f"{file}.json"
