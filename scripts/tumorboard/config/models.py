"""Resolves the names under `models:` into recipes that a fit job can build."""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from tumorboard.config.validate import REGISTRY, conform, refuse, unknown, with_keys

Recipe = dict[str, Any]

METHODS = REGISTRY["methods"]


@dataclass
class Model:
    """One fit job's recipe, and the models that it yields."""

    stem: str
    recipe: Recipe
    cost: float
    # By the name that results show: the variant in the fit's file, and facts for the report.
    variants: dict[str, dict[str, Any]]


class Models:
    """The configuration's models. A method's name needs no entry."""

    def __init__(self, entries: dict[str, dict[str, Any]]) -> None:
        self.entries = {
            name: _conform_model(name, entries.get(name, {})) for name in [*METHODS, *entries]
        }
        self.families = {name: self._resolve(name, ()) for name in entries}
        self.family_of: dict[str, str] = {}
        for family, model in self.families.items():
            for name in model.variants.keys() - {family}:
                if name in self.entries:
                    raise refuse(f"models.{family}", f"it gives '{name}', a name already in use.")
                self.family_of[name] = family

    def named(self, name: str, place: str) -> Model:
        """A model, a family such as `bagged-svm`, or one of its own such as `bagged-svm-3`."""
        if name in self.family_of:
            family = self.families[self.family_of[name]]
            return Model(family.stem, family.recipe, family.cost, {name: family.variants[name]})
        if name not in self.entries:
            raise unknown(place, "model", name, [*self.entries, *self.family_of])
        return self._resolve(name, ())

    def _resolve(self, name: str, within: tuple[str, ...]) -> Model:
        if name in within:
            raise refuse(f"models.{name}", f"it contains itself: {' > '.join((*within, name))}.")
        parameters = dict(self.entries[name])
        method = parameters.pop("method")
        if method == "bagging":
            return self._bag(name, parameters, (*within, name))
        known = METHODS[method]
        recipe = {
            "estimator": known["estimator"],
            "parameters": known.get("fixed", {}) | parameters,
            "scale": known.get("scale"),
        }
        uncalibrated = method == "svm" and not parameters["calibrate"]
        facts = {"variant": "", "method": method, "uncalibrated": uncalibrated}
        return Model(method, recipe, known["cost"], {name: facts})

    def _learner(self, name: str, place: str, within: tuple[str, ...]) -> Model:
        if name not in self.entries:
            raise unknown(place, "learner", name, self.entries)
        learner = self._resolve(name, within)
        if list(learner.variants) != [name]:
            raise refuse(place, f"'{name}' stands for several models. Name a single one.")
        return learner

    def _bag(self, name: str, entry: dict[str, Any], within: tuple[str, ...]) -> Model:
        learner = self._learner(entry["learner"], f"models.{name}.learner", within)
        members = entry["members"]
        sizes = sorted(members) if isinstance(members, list) else [members]
        recipe = {
            "estimator": METHODS["bagging"]["estimator"],
            "parameters": {"n_members": sizes[-1], "voting": entry["voting"]},
            "learner": learner.recipe,
            "sizes": sizes,
            "scale": learner.recipe["scale"],
        }
        facts = learner.variants[entry["learner"]] | {
            "method": "bagging",
            "family": name,
            "learner": entry["learner"],
        }
        variants = {
            f"{name}-{size}" if isinstance(members, list) else name: facts
            | {"variant": str(size), "members": size}
            for size in sizes
        }
        return Model(f"bagged-{learner.stem}", recipe, learner.cost * sizes[-1], variants)


def modules_of(recipe: Recipe) -> list[str]:
    """The modules that hold a recipe's estimators."""
    inner = modules_of(recipe["learner"]) if "learner" in recipe else []
    return [recipe["estimator"].partition(":")[0], *inner]


def _conform_model(name: str, entry: dict[str, Any]) -> dict[str, Any]:
    place = f"models.{name}"
    method = entry.get("method", name if name in METHODS else None)
    if method is None:
        for key in get_close_matches("method", entry):
            raise unknown(place, "key", key, ["method"])
        raise refuse(place, "'method' is missing.")
    if str(method) not in METHODS:
        raise unknown(f"{place}.method", "method", method, METHODS)
    schema = with_keys({"method": {}} | METHODS[method]["settings"])
    return conform(entry | {"method": method}, schema, place)
