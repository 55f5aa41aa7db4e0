"""Builds the model that a configuration's recipe describes, and reads its results."""

from typing import Any

import numpy as np

from tumorboard.loading import load
from tumorboard.models.pipeline import PreparedClassifier
from tumorboard.models.voting import as_members

Recipe = dict[str, Any]

_MOST_RANKED_COLUMNS = 40
_CONVERGENCE_POINTS = 51


def build(recipe: Recipe) -> PreparedClassifier:
    """A recipe's estimator, behind its selection and preparation."""
    select = recipe.get("select")
    selector = select and load(select["estimator"])(**select["parameters"])
    return PreparedClassifier(
        _bare(recipe), recipe["scale"], selector, recipe.get("weight_patients", False)
    )


def _bare(recipe: Recipe) -> Any:
    inner: dict[str, Any] = {}
    if "learner" in recipe:
        # Its members share the preparation that the recipe has taken over from them.
        inner["estimator"] = _bare(recipe["learner"])
    if "learners" in recipe:
        inner["estimators"] = list(map(build, recipe["learners"]))
    if "meta" in recipe:
        inner["meta"] = build(recipe["meta"])
    estimator = load(recipe["estimator"])(**recipe["parameters"], **inner)
    tune = recipe.get("tune")
    return load(tune["estimator"])(estimator, **tune["parameters"]) if tune else estimator


def variant_probabilities(
    recipe: Recipe, model: PreparedClassifier, X: Any
) -> dict[str, np.ndarray]:
    """The probabilities of each variant: "" or a bag's sizes, and an ensemble's members."""
    if "learner" not in recipe:
        return {"": model.predict_proba(X)[:, 1]}
    members = model.estimator_.member_probabilities(model.prepared(X))
    sizes = {str(size): size for size in recipe.get("sizes", [])} or {"": len(members)}
    wholes = {variant: model.estimator_.combine(members[:size]) for variant, size in sizes.items()}
    return wholes | as_members(members)


def details(model: PreparedClassifier, columns: list[str]) -> dict[str, Any]:
    """What the report shows of a fitted model."""
    found: dict[str, Any] = {}
    if model.selector:
        order = model.steps_[0].order_[: max(model.selector.features, _MOST_RANKED_COLUMNS)]
        found["ranked_columns"] = [columns[position] for position in order]
    if history := getattr(model.estimator_, "history_", None):
        marks = np.linspace(0, model.estimator_.evaluations, _CONVERGENCE_POINTS)
        first, last = (
            np.interp(marks, history[n]["evaluations"], history[n]["best"]) for n in (0, -1)
        )
        found["convergence"] = np.round([marks, first, last], 4).tolist()
    return found
