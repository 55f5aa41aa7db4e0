"""The jobs that fit one model on one feature table's folds."""

from dataclasses import dataclass

from tumorboard.config.models import Model
from tumorboard.config.settings import Evaluation
from tumorboard.instructions.fits import Combining, Fitting
from tumorboard.made import Inputs, Made
from tumorboard.planning.estimators import trials
from tumorboard.planning.jobs import Job, Jobs, stem_of
from tumorboard.recipes import Recipe

# A job's start, in the units of a method's `cost`: reading its table takes as long as a few fits.
_START_COST = 8


@dataclass
class Fits:
    """Adds the jobs of models that share their features and their folds."""

    jobs: Jobs
    samples: Made
    features: Made
    splits: Made
    evaluation: Evaluation
    without: list[str]
    seed: int

    def add(self, model: Model) -> Made:
        """Add a model's jobs, and return its predictions."""
        if model.members:
            return self._combine(model)
        return self._fit(model, one_curve=model.family[0].recipe.method == "score")

    def _fit(self, model: Model, inner_folds: int = 0, one_curve: bool = False) -> Made:
        leaks, largest = self.evaluation.leaks, model.family[-1]
        settings = Fitting(
            largest.recipe,
            self.seed,
            [leak for leak in leaks if leak.endswith("_before_split")],
            self.without,
            [bag.members for bag in model.family if bag.variant],
            inner_folds,
            one_curve,
        )
        inputs: Inputs = {"features": self.features, "splits": self.splits}
        job = Job("fit", model.stem + "-inner" * bool(inner_folds), inputs, settings)
        job.cost, job.most_threads = model.cost * (inner_folds or 1), max(settings.sizes, default=1)
        return self._add(job, [largest.recipe])

    def _combine(self, model: Model) -> Made:
        recipes = {candidate.variant: candidate.recipe for candidate in model.family}
        parameters = model.family[0].recipe.parameters
        search, inner_folds = parameters.get("search"), int(str(parameters["inner_folds"]))
        if search == "fixed" or (search and "select_on_test" in self.evaluation.leaks):
            inner_folds = 0
        inputs: Inputs = {
            "outer": [self._fit(member) for member in model.members],
            "inner": [self._fit(member, inner_folds) for member in model.members if inner_folds],
        }
        variants = [member.candidates[0].variant for member in model.members]
        job = Job(
            "combine", model.stem, inputs, Combining(recipes, variants, self.seed), cost=model.cost
        )
        return self._add(job, list(recipes.values()))

    def _add(self, job: Job, recipes: list[Recipe]) -> Made:
        folds = self.evaluation.folds * self.evaluation.repeats
        job.name, job.inputs["samples"] = f"{stem_of(self.features)}-{job.name}", self.samples
        job.inputs["trials"] = trials(self.jobs, recipes)
        job.cost, job.most_threads = _START_COST + job.cost * folds, job.most_threads * folds
        return self.jobs.add(job, modules=[name for each in recipes for name in each.modules()])
