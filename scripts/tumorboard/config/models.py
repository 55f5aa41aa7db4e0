"""Resolves the names under `models:` into recipes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from math import prod
from pathlib import Path

from tumorboard.config.estimators import with_estimator
from tumorboard.config.validate import REGISTRY, SCHEMA, Entry, conform, refuse, unknown, with_keys
from tumorboard.recipes import Candidate, Recipe, Selection

METHODS = REGISTRY["methods"]
_MOST_FOR_ALL_SUBSETS = 12
# What an ensemble hands down to its learners.
_STEPS = ("select", "weight_patients")


@dataclass
class Model:
    """The candidates that a name stands for, which one set of fits yields."""

    stem: str
    cost: float
    candidates: list[Candidate]
    # All those of its entry, of which a study may have asked for one.
    family: list[Candidate]
    # The learners of a fusion or a stack, each of which has jobs of its own.
    members: list["Model"] = field(default_factory=list)

    @property
    def recipe(self) -> Recipe:
        """That of a single model."""
        (candidate,) = self.candidates
        return candidate.recipe


class Models:
    """The configuration's models. A method's name needs no entry."""

    def __init__(self, entries: dict[str, Entry], folders: Sequence[Path] = ()) -> None:
        # Where a user's own module may lie.
        self._folders = [*folders, Path()]
        self._entries = {
            name: _conform_model(name, entries.get(name, {})) for name in [*METHODS, *entries]
        }
        self._family_of: dict[str, str] = {}
        for family in entries:
            for name in _variants(family, self._entries[family]).keys() - {family}:
                if name in self._entries or name in self._family_of:
                    raise refuse(f"models.{family}", f"it gives '{name}', a name already in use.")
                self._family_of[name] = family
        for name in entries:
            self.named(name, "models")

    def named(
        self, name: str, place: str, within: tuple[str, ...] = (), steps: Entry | None = None
    ) -> Model:
        """A model, a family such as `bagged-svm`, or one of its own such as `bagged-svm-3`."""
        if name in self._family_of:
            model = self.named(self._family_of[name], place, within, steps)
            return replace(model, candidates=[each for each in model.family if each.name == name])
        if name not in self._entries:
            raise unknown(place, "model", name, [*self._entries, *self._family_of])
        if name in within:
            raise refuse(f"models.{name}", f"it contains itself: {' > '.join((*within, name))}.")
        entry = (steps or {}) | self._entries[name]
        resolve = {"bag": self._bag, "boost": self._boost, "combined": self._combined}
        kind = METHODS[entry["method"]].get("ensemble")
        return resolve.get(kind, self._plain)(name, entry, (*within, name))

    def _single(self, name: str, key: str, within: tuple[str, ...], entry: Entry) -> Model:
        place = f"models.{within[-1]}.{key}"
        model = self.named(name, place, within, {s: entry[s] for s in _STEPS if s in entry})
        if len(model.candidates) > 1:
            raise refuse(place, f"'{name}' stands for several models. Name a single one.")
        if model.members:
            raise refuse(place, f"'{name}' is a fusion or a stack, which cannot be a member.")
        return model

    def _plain(self, name: str, entry: Entry, within: tuple[str, ...]) -> Model:
        known, tune = METHODS[entry["method"]], entry.get("tune", {})
        if entry["method"] == "score":
            if "column" not in self._entries[name] or self._entries[name].keys() & {
                "select",
                "tune",
            }:
                raise refuse(
                    f"models.{name}", "a score needs 'column', and takes no 'select' or 'tune'."
                )
            entry = {key: value for key, value in entry.items() if key != "select"}
        fixed = [key for key in known["settings"] if key in entry and key not in tune]
        recipe = replace(
            _recipe(entry, [key for key in fixed if key != "calibrate"]),
            scale=known.get("scale"),
            select=Selection(**entry["select"]) if "select" in entry else None,
            weight_patients=entry.get("weight_patients", False),
            tune=tune,
            calibrate="calibrate" in fixed and entry["calibrate"],
        )
        if entry["method"] == "estimator":
            recipe = with_estimator(recipe, entry, f"models.{name}", self._folders)
        cost = known["cost"] * (5 * prod(map(len, tune.values())) if tune else 1)
        return _model(recipe.short_name, cost, [Candidate(name, recipe, name)])

    def _bag(self, name: str, entry: Entry, within: tuple[str, ...]) -> Model:
        learner = self._single(entry["learner"], "learner", within, entry)
        recipe = replace(_recipe(entry, ["voting"]), learner=learner.recipe)
        bags = [
            Candidate(
                own,
                recipe.with_parameters(n_members=size),
                name,
                str(size),
                size,
                [entry["learner"]],
            )
            for own, size in _variants(name, entry).items()
        ]
        stem = f"{recipe.method.replace('bagging', 'bagged')}-{learner.stem}"
        fits = 2 if METHODS[learner.recipe.method].get("shares") else bags[-1].members
        return _model(stem, learner.cost * fits, bags)

    def _boost(self, name: str, entry: Entry, within: tuple[str, ...]) -> Model:
        known = METHODS[entry["method"]]
        learner = self._single(entry["learner"], "learner", within, entry)
        keys = [key for key in known["settings"] if key != "learner"]
        recipe = replace(_recipe(entry, keys), learner=learner.recipe)
        candidate = Candidate(name, recipe, name, "", entry["rounds"], [entry["learner"]])
        cost = learner.cost * entry["rounds"] + known.get("cost", 0)
        return _model(f"{recipe.method}-{learner.stem}", cost, [candidate])

    def _combined(self, name: str, entry: Entry, within: tuple[str, ...]) -> Model:
        members = [self._single(each, "learners", within, entry) for each in entry["learners"]]
        if entry.get("search") == "all" and len(members) > _MOST_FOR_ALL_SUBSETS:
            raise refuse(
                f"models.{name}",
                f"'search: all' takes at most {_MOST_FOR_ALL_SUBSETS} learners. Use 'greedy'.",
            )
        recipe = _recipe(entry, [key for key in ("search", "inner_folds") if key in entry])
        recipe.learners = [member.recipe for member in members]
        candidates, cost = [], 0.0
        for number, (own, value) in enumerate(_variants(name, entry).items()):
            candidate = Candidate(own, recipe, name, str(number), len(members), entry["learners"])
            if "meta" in entry:
                meta = self._single(value, "meta", within, {})
                candidate.recipe, candidate.meta = replace(recipe, meta=meta.recipe), value
                cost += meta.cost
            else:
                candidate.recipe = recipe.with_parameters(rule=value)
            candidates.append(candidate)
        return replace(_model(recipe.method, cost, candidates), members=members)


def _model(stem: str, cost: float, candidates: list[Candidate]) -> Model:
    return Model(stem, cost, candidates, candidates)


def _recipe(entry: Entry, keys: list[str]) -> Recipe:
    known = METHODS[entry["method"]]
    parameters = {key: entry[key] for key in keys} | known.get("fixed", {})
    return Recipe(entry["method"], known["about"], known["estimator"], parameters)


def _variants(name: str, entry: Entry) -> Entry:
    """A list under the method's `varies` key gives a model per value, named after it."""
    values = entry.get(METHODS[entry["method"]].get("varies"))
    if not isinstance(values, list):
        return {name: values}
    ordered = sorted(values) if isinstance(values[0], int) else values
    return {f"{name}-{value}": value for value in ordered}


def _conform_model(name: str, entry: Entry) -> Entry:
    place = f"models.{name}"
    method = entry.get("method", name if name in METHODS else None)
    method = entry.get("method", "estimator") if "estimator" in entry else method
    if method is None:
        for key in (
            k for own in ("method", "estimator") for k in get_close_matches(own, entry, 1, 0.8)
        ):
            raise unknown(place, "key", key, ["method", "estimator"])
        raise refuse(place, "'method' is missing. For a class of your choice, give 'estimator'.")
    if str(method) not in METHODS:
        raise unknown(f"{place}.method", "method", method, METHODS)
    settings = METHODS[method]["settings"]
    common = {"method": {}, "select": SCHEMA["select"], "weight_patients": {"type": "boolean"}}
    if "ensemble" not in METHODS[method]:
        lists = {key: {"type": "array", "items": s, "minItems": 1} for key, s in settings.items()}
        common["tune"] = with_keys(lists)
    return conform(entry | {"method": method}, with_keys(common | settings), place)
