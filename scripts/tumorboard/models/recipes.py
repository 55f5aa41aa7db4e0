"""Builds and fits the model that a configuration's recipe describes."""

from typing import Any, Self

import numpy as np

from tumorboard.loading import load
from tumorboard.models.base import fit_with_groups, seeded
from tumorboard.models.prepare import Preparer

Recipe = dict[str, Any]


def build(recipe: Recipe) -> Any:
    """A recipe's estimator, without the preparation of its input."""
    inner = {"estimator": build(recipe["learner"])} if "learner" in recipe else {}
    return load(recipe["estimator"])(**recipe["parameters"], **inner)


class RecipeModel:
    """A recipe's preparation and its estimator, fitted together."""

    def __init__(self, recipe: Recipe, seed: int) -> None:
        self.recipe = recipe
        self.preparer = Preparer(recipe["scale"])
        self.estimator = seeded(build(recipe), seed)

    def fit(self, X: Any, y: np.ndarray, groups: np.ndarray, prepare_on: Any = None) -> Self:
        """Fit on training rows. Other rows in `prepare_on` are a leak that a study asked for."""
        if prepare_on is None:
            prepared = self.preparer.fit_transform(X)
        else:
            prepared = self.preparer.fit(prepare_on).transform(X)
        fit_with_groups(self.estimator, prepared, y, groups)
        return self

    def probabilities(self, X: Any) -> dict[str, np.ndarray]:
        """The probabilities of each variant: a bag's sizes and members, or "" for a lone model."""
        prepared = self.preparer.transform(X)
        if "sizes" not in self.recipe:
            return {"": self.estimator.predict_proba(prepared)[:, 1]}
        members = self.estimator.member_probabilities(prepared)
        bags = {str(size): self.estimator.combine(members[:size]) for size in self.recipe["sizes"]}
        return bags | {f"member-{n}": member for n, member in enumerate(members, start=1)}
