"""Finds the columns that identify a row or a patient, which must never be features."""

import re
from typing import Any

import pandas as pd

from tumorboard.data.sheets import Sheet
from tumorboard.data.text import folded

_PERSON = "patient|pat|pt|subject|subj|participant|person|donor|case|mrn"
_THING = f"{_PERSON}|sample|specimen|record|slide|biopsy|lesion|image|accession|study|hospital|row"
_NUMBER = "ids?|no|nr|num|number|code|code number|name|key|barcode"
_IDENTIFIER = re.compile(
    rf"(.* )?(ids?|identifier|uu?id|mrn)|ids? .*|({_THING}) ?({_NUMBER})"
    r"|patient|subject|participant|donor|case|sample|specimen|accession|index|name|pid"
    r"|file ?name|barcode|unnamed \d+"
)


def identifier_columns(sheet: Sheet) -> list[str]:
    """The columns that are named like identifiers."""
    return [name for name in sheet.cells.columns if _IDENTIFIER.fullmatch(_words(name))]


def patient_column(sheet: Sheet, settings: dict[str, Any], ignored: set[str]) -> str | None:
    """The column that groups the rows: the one named, or else the likeliest identifier."""
    if "patient" in settings:
        return sheet.find(settings["patient"], "patient")
    if (as_in_training := settings.get("new", {}).get("patient")) and sheet.has_values(
        as_in_training
    ):
        return sheet.find(as_in_training, "patient")

    def is_person(name: str) -> bool:
        return bool(re.search(rf"\b({_PERSON})(id|no|nr|number)?\b|^pid$", _words(name)))

    def could_be(name: str) -> bool:
        distinct = sheet.cells[name].nunique()
        if is_person(name):
            return distinct > 0
        counts_rows = _words(name).startswith(("unnamed", "index", "row"))
        names_images = "images" in settings and distinct == len(sheet.cells)
        return distinct > 0 and name not in ignored and not counts_rows and not names_images

    def likelihood(name: str) -> tuple[bool, bool, int]:
        distinct = sheet.cells[name].nunique()
        # An id with very few values is a site's. Of the others, the coarsest is the safest.
        return is_person(name), distinct > len(sheet.cells) / 50, -distinct

    return max(filter(could_be, identifier_columns(sheet)), key=likelihood, default=None)


def patient_ids(sheet: Sheet, column: str) -> pd.Series:
    """Each row's patient. Ids that differ in letter case only are one patient."""
    values = sheet.filled(column, "Give every row its patient, so that none can leak.")
    return values.groupby(values.map(folded)).transform("first")


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no")
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))
