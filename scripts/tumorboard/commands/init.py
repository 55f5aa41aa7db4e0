"""`tumorboard init`: a commented configuration for a user's data, checked by reading them."""

import json
import re
from pathlib import Path
from typing import Any

from tumorboard.data.cohort import Cohort
from tumorboard.data.images import read_images
from tumorboard.data.sheets import HeaderlessError, Sheet, read_sheet
from tumorboard.data.tables import read_table
from tumorboard.errors import InputError, listed
from tumorboard.report.words import counted

_LABEL_NAMES = ["label", "diagnosis", "class", "target", "outcome", "malignant", "classification"]
_SETTING = re.compile(r"'(\w+):'")

_TEMPLATE = """\
# Run with: tumorboard run --configfile {file}

datasets:
  # {summary}
  cohort:
{entry}
{new}
studies:
  mine:
    datasets: [cohort]{features}
    # `recommended` is there so that you need not choose. The others show what it gains.
    models: [{models}]
    # No patient is ever on both sides of a fold. More repeats steady the scores.
    evaluation: {{scheme: kfold, folds: {folds}, repeats: {repeats}}}
    ranking: {{metric: auc, voters: [auc, balanced_accuracy, brier]}}
    # Saves the winner in results/mine/model. The threshold may also be `youden`, or
    # `{{sensitivity: 0.95}}`.
    apply: {{threshold: 0.5}}
    {apply_to}
"""


def init(data: Path, output: Path, apply_to: Path | None = None, **settings: Any) -> None:
    """Write the configuration, or say which flag is needed."""
    if output.exists():
        raise InputError(f"{output} exists. Delete it, or name another file with --output.")
    for path in filter(None, (data, apply_to)):
        if not path.exists():
            raise InputError(f"{path} does not exist.")
    try:
        kind, cohort = _read(data, settings)
    except InputError as error:
        raise InputError(
            _SETTING.sub(lambda m: f"--{m[1].replace('_', '-')}", str(error))
        ) from None
    reading = cohort.facts["reading"]
    found = {"positive": reading["positive"]}
    if not data.is_dir():
        found |= {
            "label": reading["label"],
            "patient": None if "patient_pattern" in settings else reading["patient"],
        }
    entry = {kind: str(data)} | {key: value for key, value in (found | settings).items() if value}
    patients = cohort.samples.groupby("label")["patient"].nunique().min()
    if patients < 3:
        raise InputError(
            f"{data} has {counted(patients, 'patient')} in a class. At least 3 are needed."
        )
    is_large = len(cohort.samples) > 10_000
    models = ["recommended", "logistic", *(["knn"] if is_large else ["svm", "random_forest"])]
    new = f"  new:\n    {kind}: {_yaml(str(apply_to))}\n" if apply_to else ""
    text = _TEMPLATE.format(
        file=" ".join(str(output).split()),
        summary=_summary(cohort, kind),
        entry="\n".join(f"    {key}: {_yaml(value)}" for key, value in entry.items()),
        new=new or f"  # New patients to predict:\n  # new:\n  #   {kind}: ...\n",
        features="\n    features: [recommended]" if kind == "images" else "",
        models=", ".join(models),
        folds=min(5, patients),
        repeats=1 if is_large else 3,
        apply_to="apply_to: [new]" if apply_to else "# apply_to: [new]",
    )
    output.write_text(text, encoding="utf-8")
    print(f"{_summary(cohort, kind)}\nWrote {output}. Next: tumorboard run --configfile {output}")


def _read(data: Path, settings: dict[str, Any]) -> tuple[str, Cohort]:
    sheet = None if data.is_dir() else _peek(data, settings)
    kind = "images" if sheet is None or sheet.has_values("path") else "table"
    only_for = {
        "images": {"ignore", "categorical", "decimal"},
        "table": {"exclude", "patient_pattern"},
    }
    for name in only_for[kind] & settings.keys():
        raise InputError(f"'{name}:' does not apply to {data}. Leave it out.")
    if sheet is not None and "label" not in settings:
        named = [
            name
            for name in dict.fromkeys([sheet.label.lower(), *_LABEL_NAMES])
            if sheet.has_values(name)
        ]
        if len(named) != 1 and not sheet.categorical:
            raise InputError(
                f"Say with 'label:' which of {listed(sheet.cells.columns, 40)} is the label."
            )
        settings = settings | {"label": named[0]}
    return kind, (read_images if kind == "images" else read_table)(settings | {kind: data})


def _peek(data: Path, settings: dict[str, Any]) -> Sheet:
    known = [settings["label"]] if "label" in settings else [*_LABEL_NAMES, "path"]
    try:
        return read_sheet(data, known, settings.get("columns"), settings.get("sheet"))
    except HeaderlessError:
        if "label" in settings:
            raise
        raise InputError(
            f"Say with 'label:' which column of {data} is the label. If the header is missing, "
            "name the columns with 'columns:'."
        ) from None


def _summary(cohort: Cohort, kind: str) -> str:
    facts, samples = cohort.facts, cohort.samples
    counts = [f"{(samples['label'] == side).sum():,} {facts['classes'][side]}" for side in (1, 0)]
    text = f"{counted(len(samples), 'image' if kind == 'images' else 'row')} ({', '.join(counts)})"
    if kind == "table":
        text += f" with {counted(cohort.features.shape[1], 'feature')}"
    if facts["patients_known"]:
        text += f", of {counted(samples['patient'].nunique(), 'patient')}."
    else:
        text += (
            ". No patient is known: if one has several samples, set `patient` or `patient_pattern`."
        )
    return " ".join(text.split())


def _yaml(value: Any) -> str:
    """JSON is YAML too, and keeps `007` and `no` as text."""
    return json.dumps(value, ensure_ascii=False)
