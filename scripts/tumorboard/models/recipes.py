"""Builds the model that a configuration's recipe describes, and reads its results."""

from typing import Any

import numpy as np

from tumorboard.loading import load
from tumorboard.models.pipeline import PreparedClassifier

Recipe = dict[str, Any]

_MOST_RANKED_COLUMNS = 40
_CONVERGENCE_POINTS = 51


def build(recipe: Recipe) -> PreparedClassifier:
    """A recipe's estimator, behind its selection and preparation."""
    select = recipe.get("select")
    selector = select and load(select["estimator"])(**select["parameters"])
    return PreparedClassifier(_bare(recipe), recipe["scale"], selector)


def _bare(recipe: Recipe) -> Any:
    inner: dict[str, Any] = {}
    if "learner" in recipe:
        # Its members share the preparation that the recipe has taken over from them.
        inner["estimator"] = _bare(recipe["learner"])
    if "learners" in recipe:
        inner["estimators"] = list(map(build, recipe["learners"]))
    if "meta" in recipe:
        inner["meta"] = build(recipe["meta"])
    return load(recipe["estimator"])(**recipe["parameters"], **inner)


def variant_probabilities(
    recipe: Recipe, model: PreparedClassifier, X: Any
) -> dict[str, np.ndarray]:
    """The probabilities of each variant: a bag's sizes and members, or "" for a lone model."""
    if "sizes" not in recipe:
        return {"": model.predict_proba(X)[:, 1]}
    members = model.estimator_.member_probabilities(model.prepared(X))
    bags = {str(size): model.estimator_.combine(members[:size]) for size in recipe["sizes"]}
    return bags | {f"member-{n}": member for n, member in enumerate(members, start=1)}


def details(model: PreparedClassifier, columns: list[str]) -> dict[str, Any]:
    """What the report shows of a fitted model."""
    found: dict[str, Any] = {}
    if model.selector:
        order = model.steps_[0].order_[: max(model.selector.features, _MOST_RANKED_COLUMNS)]
        found["ranked_columns"] = [columns[position] for position in order]
    if history := getattr(model.estimator_, "history_", None):
        marks = np.linspace(0, model.estimator_.evaluations, _CONVERGENCE_POINTS)
        first, last = (np.interp(marks, *history[n].select("evaluations", "best")) for n in (0, -1))
        found["convergence"] = np.round([marks, first, last], 4).tolist()
    return found
