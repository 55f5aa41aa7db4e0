"""Decides which samples are positive."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from tumorboard.data.sheets import Sheet
from tumorboard.data.text import folded
from tumorboard.errors import InputError, listed, suggestion

UNLABELLED = -1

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


@dataclass
class Labels:
    """1, 0 or UNLABELLED for each row; the column; and the spellings that make up each side."""

    values: pd.Series
    column: str | None = None
    sides: dict[str, list[str]] = field(default_factory=dict)

    @property
    def classes(self) -> list[str]:
        """The names of class 0 and class 1."""
        return [" or ".join(self.sides.get(side, [])) for side in ("negative", "positive")]


def read_labels(sheet: Sheet, settings: dict[str, Any]) -> Labels:
    """The labels. Data to be predicted (`new`) may have none, or one class only."""
    new = settings.get("new")
    name = settings.get("label") or (new or {}).get("label") or sheet.label
    if new is not None and "label" not in settings and not sheet.has_values(name):
        return Labels(pd.Series(UNLABELLED, sheet.cells.index))
    column = sheet.find(name, "label")
    values, place = (
        sheet.filled(column, "Label each row, or delete it."),
        f"{sheet.path}, column '{column}'",
    )
    keys = values.map({value: _key(value) for value in values.unique()})
    spelling = dict(zip(keys[::-1], values[::-1], strict=True))

    given = settings if new is None or "positive" in settings else new
    positive, negative = (
        {_key(n) for n in given.get(side, [])} for side in ("positive", "negative")
    )
    for side in ("positive", "negative") if new is None else ():
        if (names := settings.get(side)) and not spelling.keys() & set(map(_key, names)):
            hint = suggestion(names[0], spelling.values())
            raise InputError(f"{place} has no label '{names[0]}' (from '{side}:'). {hint}")
    positive = positive or _evident_positive(spelling, negative, place)
    if positive & negative:
        raise InputError(f"{place}: '{listed(positive & negative)}' is positive and negative.")
    others = sorted(spelling.keys() - positive - negative)
    if len(others) > (0 if negative else 1):
        counts = listed(f"'{spelling[key]}' ({(keys == key).sum():,})" for key in others)
        raise InputError(
            f"{place} has more than two classes. Neither 'positive:' nor 'negative:' names "
            f"{counts}. List each under one of the two, or correct the labels."
        )
    is_positive = keys.isin(positive)
    if new is None and is_positive.nunique() < 2:
        raise InputError(f"{place}: every sample is of one class. Two are needed.")
    if new is not None and others and not is_positive.any() and not is_class_name(others[0], {}):
        raise InputError(f"{place}: is '{spelling[others[0]]}' negative? Name it in 'negative:'.")
    sides = {
        side: sorted(spelling[key] for key in own & spelling.keys())
        for side, own in (("positive", positive), ("negative", negative | set(others)))
    }
    return Labels(is_positive.astype("int8"), column, sides)


def is_class_name(name: str, settings: dict[str, Any]) -> bool:
    """Whether a name is one of the settings' labels, or a customary one."""
    known = [*settings.get("positive", []), *settings.get("negative", [])]
    return _key(name) in map(_key, known + [name for pair in _KNOWN_PAIRS for name in pair])


def _evident_positive(spelling: dict[str, str], negative: set[str], place: str) -> set[str]:
    """Where it is not given: the only label that is not negative, or the second of a known pair."""
    others = spelling.keys() - negative
    if negative and len(others) <= 1:
        return others
    for pair in _KNOWN_PAIRS:
        if others <= set(map(_key, pair)):
            return {_key(pair[1])}
    raise InputError(
        f"{place}: say in 'positive:' which of {listed(sorted(spelling.values()))} it is."
    )


def _key(label: str) -> str:
    with suppress(ValueError):
        return repr(float(label.replace(",", ".")))
    return _SYNONYMS.get(folded(label), folded(label))
