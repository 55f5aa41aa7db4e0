"""Lists a user's images, from a sheet or from one folder per class."""

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pandas as pd

from tumorboard.data.cohort import Cohort, sample_table
from tumorboard.data.identifiers import patient_column, patient_ids
from tumorboard.data.labels import is_class_name, read_labels
from tumorboard.data.listing import IMAGE_SUFFIXES, beside_sheet, image_files
from tumorboard.data.sheets import Sheet, read_sheet
from tumorboard.data.tables import cohort_facts
from tumorboard.errors import InputError, listed


def read_images(settings: dict[str, Any], fetched: Path | None = None) -> Cohort:
    """The sample table of the images, none of which is opened yet.

    For images to be predicted, `new` in the settings says how the training images were read.
    """
    source = Path(settings["images"])
    if source.is_dir():
        sheet = _folder_as_sheet(source, settings)
    elif source.name.lower().endswith(IMAGE_SUFFIXES):
        sheet = Sheet(source, pd.DataFrame({"path": [source.name]}))
    else:
        sheet = read_sheet(source, ["path"], settings.get("columns"), settings.get("sheet"))
    path = sheet.find("path", "columns")
    names = sheet.filled(path, "Name each row's image, or delete the row.")
    names = names.str.replace("\\", "/", regex=False)
    kept = ~names.map(lambda name: _is_excluded(name, settings)).astype(bool)
    sheet.cells, names = sheet.cells[kept], names[kept]
    if names.empty:
        raise InputError(f"{source}: no image is left. Images end in {listed(IMAGE_SUFFIXES)}.")
    _check_names(source, names)

    labels = read_labels(sheet, settings)
    if (from_names := _patients_in(names, settings, source)) is not None:
        patient: str | None = "patient"
        sheet.cells = sheet.cells.assign(patient=from_names)
    else:
        patient = patient_column(sheet, settings, {path})
    samples = sample_table(
        sheet.cells.drop(columns=[path, labels.column], errors="ignore"),
        sample=names,
        patient=patient_ids(sheet, patient) if patient else names,
        label=labels.values,
        path=[str(source / n if source.is_dir() else beside_sheet(source, n)) for n in names],
    )
    facts = cohort_facts(labels, patient)
    facts["reading"] |= {
        key: settings[key] for key in ("patient_pattern", "exclude") if key in settings
    }
    return Cohort(samples, facts | {"excluded": {"matched 'exclude:'": int((~kept).sum())}})


def _folder_as_sheet(folder: Path, settings: dict[str, Any]) -> Sheet:
    if "patient" in settings:
        raise InputError(f"{folder} is a folder and has no columns. Use 'patient_pattern:'.")
    names = [path.relative_to(folder).as_posix() for path in image_files(folder)]
    classes = [name.partition("/")[0] for name in names]
    new = settings.get("new")
    if new is not None and not any(is_class_name(name, new | settings) for name in set(classes)):
        return Sheet(folder, pd.DataFrame({"path": names}, dtype="str"))
    loose = [name for name in names if "/" not in name and not _is_excluded(name, settings)]
    if loose:
        raise InputError(f"{folder}: {listed(loose)} must be moved into a class's sub-folder.")
    label = settings.get("label") or (new or {}).get("label") or "label"
    return Sheet(folder, pd.DataFrame({"path": names, label: classes}, dtype="str"))


def _is_excluded(name: str, settings: dict[str, Any]) -> bool:
    parts = [name.casefold(), *name.casefold().split("/")]
    patterns = settings.get("exclude") or settings.get("new", {}).get("exclude", [])
    return any(fnmatch(part, pattern.casefold()) for part in parts for pattern in patterns)


def _check_names(source: Path, names: pd.Series) -> None:
    other = names[~names.str.lower().str.endswith(IMAGE_SUFFIXES)]
    if not other.empty:
        raise InputError(
            f"{source}, row {listed(other.index)}: '{other.iloc[0]}' does not end in one of "
            f"{listed(IMAGE_SUFFIXES)}."
        )
    repeated = names[names.duplicated(keep=False)]
    if not repeated.empty:
        rows = listed(repeated.index[repeated == repeated.iloc[0]])
        raise InputError(f"{source}, row {rows}: '{repeated.iloc[0]}' is listed twice. Keep one.")


def _patients_in(names: pd.Series, settings: dict[str, Any], source: Path) -> pd.Series | None:
    """The patients in the file names. The training images' pattern counts only if it fits."""
    own = settings.get("patient_pattern")
    text = own or ("patient" not in settings and settings.get("new", {}).get("patient_pattern"))
    if not text:
        return None
    try:
        pattern = re.compile(text)
    except re.error as error:
        raise InputError(
            f"{source}: 'patient_pattern:' is no regular expression: {error}"
        ) from None
    group = "patient" if "patient" in pattern.groupindex else min(pattern.groups, 1)

    def patient_of(name: str) -> str | None:
        match = pattern.search(name.rpartition("/")[2]) or pattern.search(name)
        return (match[group] or None) if match else None

    patients = names.map(patient_of)
    if not own and patients.isna().all():
        return None
    if patients.isna().any():
        raise InputError(
            f"{source}: 'patient_pattern:' finds no patient in {listed(names[patients.isna()])}. "
            "Widen the pattern, or name those files in 'exclude:'."
        )
    return patients
