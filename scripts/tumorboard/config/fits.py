"""The jobs that fit one model on one feature table's folds."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tumorboard.config.datasets import Dataset
from tumorboard.config.evaluations import Evaluation, fold_count
from tumorboard.config.jobs import Jobs
from tumorboard.config.models import Model, modules_of

# A job's start, in the units of a method's `cost`: importing takes as long as several small fits.
_START_COST = 20


@dataclass
class Fits:
    """Adds the jobs of models that share their features and their folds."""

    jobs: Jobs
    dataset: Dataset
    features: Path
    splits: Path
    evaluation: Evaluation
    seed: int

    def add(self, model: Model) -> Path:
        """Add a model's jobs, and return the place of its predictions."""
        return self._combine(model) if model.members else self._fit(model)

    def _fit(self, model: Model, inner_folds: int = 0) -> Path:
        leaks = self.evaluation["leaks"]
        settings = {
            "model": model.recipe,
            "leaks": [leak for leak in leaks if leak.endswith("_before_split")],
            "without": [] if "outcome_columns" in leaks else self.dataset.outcome_columns,
        } | ({"inner_folds": inner_folds} if inner_folds else {})
        inputs = {"features": self.features, "splits": self.splits}
        stem = f"{model.stem}-inner" if inner_folds else model.stem
        name = self._job("fit", stem, inputs, settings, model.cost * (inner_folds or 1))
        return self.jobs.table("fits", name)

    def _combine(self, model: Model) -> Path:
        recipe = model.recipe
        settings: dict[str, Any] = {key: recipe[key] for key in ("rules", "metas") if key in recipe}
        settings["variants"] = [member.facts["variant"] for member in model.members]
        inner_folds = recipe["parameters"]["inner_folds"]
        if "rules" in recipe:
            settings["search"] = recipe["parameters"]["search"]
            if settings["search"] == "fixed" or "select_on_test" in self.evaluation["leaks"]:
                inner_folds = 0
        inputs = {
            "outer": [self._fit(member) for member in model.members],
            "inner": [self._fit(member, inner_folds) for member in model.members if inner_folds],
        }
        name = self._job("combine", model.stem, inputs, settings, model.cost)
        return self.jobs.table("combined", name)

    def _job(
        self, rule: str, stem: str, inputs: dict[str, Any], settings: dict[str, Any], cost: float
    ) -> str:
        members = max(settings.get("model", {}).get("sizes", [1]))
        return self.jobs.add(
            rule,
            f"{self.features.stem.rpartition('-')[0]}-{stem}",
            inputs | {"samples": self.dataset.samples},
            settings | {"seed": self.seed},
            modules=modules_of(settings),
            cost=_START_COST + cost * fold_count(self.evaluation),
            most_threads=fold_count(self.evaluation) * members,
        )
