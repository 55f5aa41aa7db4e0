"""The jobs that say what a study's best models use."""

from math import ceil
from pathlib import Path

from tumorboard.config.models import Model
from tumorboard.instructions.studies import Explaining, Occluding, Scoring
from tumorboard.made import Inputs, Made
from tumorboard.planning.jobs import Job, Jobs, network_inputs
from tumorboard.representations.backbone import Backbone
from tumorboard.representations.base import Representation, Stages

# In the units of a method's `cost`. Less work is not worth a core that a figure could have.
_COST_PER_CORE, _MOST_CORES = 20, 8


def add_explaining(
    jobs: Jobs, scored: Made, ranked: Made, occluded: list[Made], models: list[Model], seed: int
) -> Made:
    """Any of the models could win, so it is ready for the costliest."""
    scoring = jobs.by_rule["score"][scored.job]
    assert isinstance(scoring.settings, Scoring)
    panels = scoring.settings.panels
    inputs: Inputs = {name: scoring.inputs[name] for name in ("samples", "splits", "features")}
    inputs |= {"scored": scored, "findings": ranked, "occluded": occluded}
    job = Job("explain", scoring.study, inputs, Explaining(panels, seed), study=scoring.study)
    folds = max(panel.protocol.folds for panel in panels)
    cost = max(sum(each.cost for each in [model, *model.members]) for model in models)
    job.most_threads = min(folds, _MOST_CORES, ceil(cost * folds / _COST_PER_CORE))
    recipes = [own.recipe for panel in panels for fit in panel.fits for own in fit.candidates]
    return jobs.add(job, "", modules=[name for recipe in recipes for name in recipe.modules()])


def is_of_backbones(representation: Representation) -> bool:
    """Whether it reads plain images, through backbones alone. Morphometry has its overlays."""
    return {type(part) for part in representation.parts()} == {Backbone}


def add_occluding(
    jobs: Jobs, inputs: Inputs, dataset: str, features: dict[str, Representation], stages: Stages
) -> Made:
    """The job that covers parts of a few of one data set's images."""
    fetched = {name: own.fetched(stages) for name, own in features.items() if is_of_backbones(own)}
    settings = Occluding(dataset, {name: own for name, (own, _) in fetched.items()})
    networks = network_inputs(made for _, files in fetched.values() for made in files)
    job = Job("occlude", dataset, inputs | networks, settings)
    first = next(iter(settings.representations.values())).parts()[0]
    assert isinstance(first, Backbone)
    job.weights = Path(str(first.weights))
    return jobs.add(job)
