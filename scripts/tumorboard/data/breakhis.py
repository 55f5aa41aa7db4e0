"""BreakHis (Spanhol, Oliveira, Petitjean and Heutte, 2016): everything is in its file names."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from tumorboard.data.cohort import Cohort, sample_table
from tumorboard.data.listing import BREAKHIS_NAME, BREAKHIS_SIZE, breakhis_files
from tumorboard.errors import InputError, listed

SUBTYPES = {
    "A": "adenosis",
    "F": "fibroadenoma",
    "PT": "phyllodes tumour",
    "TA": "tubular adenoma",
    "DC": "ductal carcinoma",
    "LC": "lobular carcinoma",
    "MC": "mucinous carcinoma",
    "PC": "papillary carcinoma",
}


def read_breakhis(settings: dict[str, Any], fetched: Path | None = None) -> Cohort:
    """One magnification of a whole or partial copy."""
    folder, magnification = fetched or Path(settings["path"]), settings["magnification"]
    found = breakhis_files(folder)
    if magnification not in found:
        remedy = (
            f"Set 'magnifications:' to what it has: {listed(sorted(found))}."
            if found
            else "Their names look like SOB_B_A-14-22549AB-100-001.png."
        )
        raise InputError(f"{folder} has no BreakHis images at {magnification}x. {remedy}")
    facts = {
        "classes": ["benign", "malignant"],
        "patients_known": True,
        "credit": "BreakHis, by Spanhol, Oliveira, Petitjean and Heutte (2016)",
        "whole_size": BREAKHIS_SIZE[magnification],
    }
    return Cohort(breakhis_samples(found[magnification]), facts)


def breakhis_samples(paths: Iterable[Path]) -> pd.DataFrame:
    """The sample table of these files. The patient is the case, which several slides may share."""
    # Where a copy has an image in two formats, the original PNG comes last and is kept.
    ordered = sorted(paths, key=lambda path: (path.suffix.lower() == ".png", path))
    by_name = dict(sorted({path.stem.upper(): path for path in ordered}.items()))
    parts = pd.Series(list(by_name)).str.extract(BREAKHIS_NAME)
    subgroups = parts[["subtype", "slide", "case", "magnification"]].replace({"subtype": SUBTYPES})
    return sample_table(
        subgroups,
        sample=by_name,
        patient=parts["case"],
        label=parts["tumour"] == "M",
        path=map(str, by_name.values()),
    )
