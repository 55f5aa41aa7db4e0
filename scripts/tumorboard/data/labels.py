"""Decides which samples are positive."""

from contextlib import suppress
from typing import Any

import pandas as pd

from tumorboard.data.text import folded
from tumorboard.errors import InputError, listed, suggestion

# YAML reads `positive: yes` as true.
_SYNONYMS = {"yes": "true", "on": "true", "no": "false", "off": "false"}
_KNOWN_PAIRS = [
    ("negative", "positive"),
    ("benign", "malignant"),
    ("b", "m"),
    ("no", "yes"),
    ("0", "1"),
    ("no-recurrence-events", "recurrence-events"),
]


def binary_labels(
    values: pd.Series, settings: dict[str, Any], place: str
) -> tuple[pd.Series, list[str]]:
    """1 for `positive` values and 0 for the others, and the names of class 0 and class 1."""
    keys = values.map({value: _key(value) for value in values.unique()})
    spelling = dict(zip(keys[::-1], values[::-1], strict=True))
    sides = {side: settings.get(side, []) for side in ("positive", "negative")}
    if not sides["positive"]:
        sides["positive"] = [_evident_positive(spelling, sides["negative"], place)]
    positive, negative = ({_key(name) for name in names} for names in sides.values())
    for side, names in sides.items():
        if names and not any(_key(name) in spelling for name in names):
            hint = suggestion(names[0], spelling.values())
            raise InputError(f"{place} has no label '{names[0]}' (from '{side}:'). {hint}")
    if positive & negative:
        raise InputError(f"{place}: '{listed(positive & negative)}' is positive and negative.")
    others = sorted(spelling.keys() - positive - negative)
    if not negative and not others:
        raise InputError(f"{place}: every sample is positive. Two classes are needed.")
    if len(others) > (0 if negative else 1):
        counts = listed(f"'{spelling[key]}' ({(keys == key).sum():,})" for key in others)
        raise InputError(
            f"{place} has more than two classes. Neither 'positive:' nor 'negative:' names "
            f"{counts}. List each under one of the two, or correct the labels."
        )
    classes = [
        " or ".join(sorted(spelling[key] for key in side & spelling.keys()))
        for side in (negative | set(others), positive)
    ]
    return keys.isin(positive).astype("int8"), classes


def _evident_positive(spelling: dict[str, str], negative: list[str], place: str) -> str:
    """The positive label where it is not given: the only other one, or the one of a known pair."""
    others = spelling.keys() - set(map(_key, negative))
    if negative and len(others) == 1:
        return spelling[others.pop()]
    for pair in _KNOWN_PAIRS:
        if others == set(map(_key, pair)):
            return pair[1]
    raise InputError(
        f"{place}: say in 'positive:' which of {listed(sorted(spelling.values()))} it is."
    )


def _key(label: str) -> str:
    with suppress(ValueError):
        return repr(float(label.replace(",", ".")))
    return _SYNONYMS.get(folded(label), folded(label))
