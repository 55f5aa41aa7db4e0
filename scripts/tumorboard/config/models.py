"""Resolves the names under `models:` into recipes that a fit job can build."""

from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from math import prod
from typing import Any

from tumorboard.config.validate import REGISTRY, SCHEMA, conform, refuse, unknown, with_keys

Recipe = dict[str, Any]
Entry = dict[str, Any]

METHODS = REGISTRY["methods"]
_MOST_FOR_ALL_SUBSETS = 12
# What an ensemble hands down to its learners.
_STEPS = ("select", "weight_patients")


@dataclass
class Model:
    """One job's recipe, and the models that it yields."""

    stem: str
    recipe: Recipe
    cost: float
    # By the name that results show: the variant in the job's file, and facts for the report.
    variants: dict[str, dict[str, Any]]
    # The learners of a fusion or a stack, each of which has jobs of its own.
    members: list["Model"] = field(default_factory=list)

    @property
    def facts(self) -> dict[str, Any]:
        """Those of a single model."""
        (facts,) = self.variants.values()
        return facts


class Models:
    """The configuration's models. A method's name needs no entry."""

    def __init__(self, entries: dict[str, Entry]) -> None:
        self.entries = {
            name: _conform_model(name, entries.get(name, {})) for name in [*METHODS, *entries]
        }
        self.family_of: dict[str, str] = {}
        for family in entries:
            for name in _variant_names(family, self.entries[family]).keys() - {family}:
                if name in self.entries or name in self.family_of:
                    raise refuse(f"models.{family}", f"it gives '{name}', a name already in use.")
                self.family_of[name] = family
        for name in entries:
            self.named(name, "models")

    def named(
        self, name: str, place: str, within: tuple[str, ...] = (), steps: Entry | None = None
    ) -> Model:
        """A model, a family such as `bagged-svm`, or one of its own such as `bagged-svm-3`."""
        if name in self.family_of:
            family = self.named(self.family_of[name], place, within, steps)
            return replace(family, variants={name: family.variants[name]})
        if name not in self.entries:
            raise unknown(place, "model", name, [*self.entries, *self.family_of])
        if name in within:
            raise refuse(f"models.{name}", f"it contains itself: {' > '.join((*within, name))}.")
        entry = (steps or {}) | self.entries[name]
        resolve = {"bag": self._bag, "boost": self._boost, "combined": self._combined}
        kind = METHODS[entry["method"]].get("ensemble")
        return resolve.get(kind, self._plain)(name, entry, (*within, name))

    def described(self, name: str) -> dict[str, Any]:
        """A model's settings, and a phrase for the methods text."""
        entry = self.entries[self.family_of.get(name, name)]
        about = METHODS[entry["method"]]["about"]
        learners = entry.get("learners") or ([entry["learner"]] if "learner" in entry else [])
        about += f" of {', '.join(learners)}" if learners else ""
        about += (
            f", after {entry['select']['method'].upper()} selection" if "select" in entry else ""
        )
        return {
            "entry": entry,
            "about": about + (", tuned on inner folds" if "tune" in entry else ""),
        }

    def _single(
        self, name: str, key: str, within: tuple[str, ...], steps: Entry | None = None
    ) -> Model:
        place = f"models.{within[-1]}.{key}"
        model = self.named(name, place, within, steps)
        if len(model.variants) > 1:
            raise refuse(place, f"'{name}' stands for several models. Name a single one.")
        if model.members:
            raise refuse(place, f"'{name}' is a fusion or a stack, which cannot be a member.")
        return model

    def _plain(self, name: str, entry: Entry, within: tuple[str, ...]) -> Model:
        method, known = entry["method"], METHODS[entry["method"]]
        parameters = {key: entry[key] for key in known["settings"] if key in entry}
        recipe = {"estimator": known["estimator"], "parameters": parameters}
        recipe["scale"] = known.get("scale")
        uncalibrated = method == "svm" and not entry["calibrate"]
        facts = {"variant": "", "method": method, "uncalibrated": uncalibrated}
        if "select" in entry:
            recipe["select"] = {"estimator": REGISTRY["selector"], "parameters": entry["select"]}
            facts["select"] = entry["select"]
        cost = known["cost"]
        if "tune" in entry:
            tuning = {"grid": entry["tune"], "weight_patients": entry.get("weight_patients", False)}
            recipe["tune"] = {"estimator": REGISTRY["tuner"], "parameters": tuning}
            cost *= 5 * prod(map(len, entry["tune"].values()))
        elif entry.get("weight_patients"):
            recipe["weight_patients"] = True
        return Model(method, recipe, cost, {name: facts})

    def _bag(self, name: str, entry: Entry, within: tuple[str, ...]) -> Model:
        learner = self._single(entry["learner"], "learner", within, _steps(entry))
        names = _variant_names(name, entry)
        sizes = sorted(names.values())
        parameters = {"n_members": sizes[-1], "voting": entry["voting"]}
        recipe = _around(learner, entry["method"], parameters) | {"sizes": sizes}
        facts = learner.facts | {
            "method": entry["method"],
            "family": name,
            "learner": entry["learner"],
        }
        variants = {n: facts | {"variant": str(size), "members": size} for n, size in names.items()}
        stem = f"{entry['method'].replace('bagging', 'bagged')}-{learner.stem}"
        return Model(stem, recipe, learner.cost * sizes[-1], variants)

    def _boost(self, name: str, entry: Entry, within: tuple[str, ...]) -> Model:
        method, known = entry["method"], METHODS[entry["method"]]
        learner = self._single(entry["learner"], "learner", within, _steps(entry))
        parameters = {key: entry[key] for key in known["settings"] if key != "learner"}
        facts = {
            "variant": "",
            "method": method,
            "uncalibrated": True,
            "family": name,
            "members": entry["rounds"],
        }
        facts |= {key: value for key, value in learner.facts.items() if key == "select"}
        cost = learner.cost * entry["rounds"] + known.get("cost", 0)
        return Model(
            f"{method}-{learner.stem}", _around(learner, method, parameters), cost, {name: facts}
        )

    def _combined(self, name: str, entry: Entry, within: tuple[str, ...]) -> Model:
        method, names = entry["method"], _variant_names(name, entry)
        members = [self._single(n, "learners", within, _steps(entry)) for n in entry["learners"]]
        recipe = {
            "estimator": METHODS[method]["estimator"],
            "parameters": {key: entry[key] for key in ("inner_folds", "search") if key in entry},
            "learners": list(map(single_recipe, members)),
            "scale": None,
        }
        facts = {
            "method": method,
            "learners": entry["learners"],
            "uncalibrated": False,
            "family": name,
            "members": len(members),
        }
        if method == "fusion":
            if entry["search"] == "all" and len(members) > _MOST_FOR_ALL_SUBSETS:
                raise refuse(
                    f"models.{name}",
                    f"'search: all' takes at most {_MOST_FOR_ALL_SUBSETS} learners. Use 'greedy'.",
                )
            recipe["rules"] = sorted(names.values())
            facts["search"] = entry["search"]
            variants = {n: facts | {"variant": rule} for n, rule in names.items()}
            return Model(method, recipe, 0, variants, members)
        metas = [self._single(meta, "meta", within) for meta in names.values()]
        recipe["metas"] = {str(n): single_recipe(meta) for n, meta in enumerate(metas)}
        variants = {
            variant: facts | {"variant": str(n), "meta": meta}
            for n, (variant, meta) in enumerate(names.items())
        }
        return Model(method, recipe, sum(meta.cost for meta in metas), variants, members)


def _steps(entry: Entry) -> Entry:
    return {key: entry[key] for key in _STEPS if key in entry}


def _around(learner: Model, method: str, parameters: Entry) -> Recipe:
    """An ensemble of one learner, which takes over that learner's selection and preparation."""
    inner = single_recipe(learner)
    return {key: inner[key] for key in ("scale", *_STEPS) if key in inner} | {
        "estimator": METHODS[method]["estimator"],
        "parameters": parameters | METHODS[method].get("fixed", {}),
        "learner": inner,
    }


def single_recipe(model: Model) -> Recipe:
    """The recipe of one model alone, where its job's recipe may be that of a whole family."""
    recipe, variant = dict(model.recipe), model.facts["variant"]
    if recipe.pop("sizes", None):
        recipe["parameters"] = recipe["parameters"] | {"n_members": int(variant)}
    if recipe.pop("rules", None):
        recipe["parameters"] = recipe["parameters"] | {"rule": variant}
    if metas := recipe.pop("metas", None):
        recipe["meta"] = metas[variant]
    return recipe


def modules_of(settings: Any) -> list[str]:
    """The modules that hold the estimators which any part of the settings names."""
    if isinstance(settings, list):
        return [module for part in settings for module in modules_of(part)]
    if not isinstance(settings, dict):
        return []
    own = [settings["estimator"].partition(":")[0]] if "estimator" in settings else []
    return own + modules_of(list(settings.values()))


def _variant_names(name: str, entry: Entry) -> dict[str, Any]:
    """A list under the method's `varies` key gives a model per value, named after it."""
    values = entry.get(METHODS[entry["method"]].get("varies"))
    if not isinstance(values, list):
        return {name: values}
    ordered = sorted(values) if isinstance(values[0], int) else values
    return {f"{name}-{value}": value for value in ordered}


def _conform_model(name: str, entry: Entry) -> Entry:
    place = f"models.{name}"
    method = entry.get("method", name if name in METHODS else None)
    if method is None:
        for key in get_close_matches("method", entry):
            raise unknown(place, "key", key, ["method"])
        raise refuse(place, "'method' is missing.")
    if str(method) not in METHODS:
        raise unknown(f"{place}.method", "method", method, METHODS)
    settings = METHODS[method]["settings"]
    common = {"method": {}, "select": SCHEMA["select"], "weight_patients": {"type": "boolean"}}
    if "ensemble" not in METHODS[method]:
        lists = {key: {"type": "array", "items": s, "minItems": 1} for key, s in settings.items()}
        common["tune"] = with_keys(lists)
    schema = with_keys(common | settings)
    return conform(entry | {"method": method}, schema, place)
