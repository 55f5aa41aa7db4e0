"""Who is in the study: the flow of samples, Table 1, gaps, and the folds."""

from collections.abc import Iterator
from math import isnan
from typing import Any

from tumorboard.findings.store import Findings
from tumorboard.report import words
from tumorboard.report.blocks import Block, Section, Table
from tumorboard.report.words import Panel


def cohort_section(findings: Findings) -> Section:
    """Each data set once, and then each evaluation's folds."""
    cohorts = {panel["dataset"]: panel for panel in findings.panels}.values()
    flow = [row for panel in cohorts for row in _flow(panel)]
    blocks: list[Block] = [*(_duplicates(panel) for panel in cohorts)]
    blocks.append(Table("flow", "The flow of samples and patients.", flow, folded=False))
    for panel in cohorts:
        blocks += _characteristics(panel)
    folds = [
        {"Data": words.panel_name(panel), "Repeat": str(fold["repeat"]), "Fold": str(fold["fold"])}
        | {
            f"{side.capitalize()} {what}": str(count)
            for side in ("training", "test")
            for what, count in zip(("samples", "positives", "patients"), fold[side], strict=True)
        }
        | {"Patients in both": str(fold["shared"])}
        for panel in findings.panels
        for fold in panel["fold_counts"]
    ]
    caption = "Counts per fold. Augmented views count only where they were split like samples."
    return Section(
        "cohort", "Cohort", [*blocks, Table("folds", caption, folds, printed=len(folds) <= 100)]
    )


def _flow(panel: Panel) -> Iterator[dict[str, str]]:
    def step(text: str, samples: int, patients: int | None = None) -> dict[str, str]:
        known = str(patients) if patients is not None and panel["patients_known"] else ""
        return {
            "Data set": words.dataset_name(panel),
            "Step": text,
            "Samples": str(samples),
            "Patients": known,
        }

    excluded = {reason: count for reason, count in panel.get("excluded", {}).items() if count}
    analysed = sum(panel["samples"])
    kept = panel.get("images_joined", analysed)
    yield step(
        "Read", kept + sum(excluded.values()), panel.get("patients_read", panel["all_patients"])
    )
    for reason, count in excluded.items():
        yield step(
            f"Excluded: {reason}",
            count,
            panel.get("patients_read", panel["all_patients"]) - panel["all_patients"],
        )
    yield step(
        "Joined into cases" if kept != analysed else "Analysed", analysed, panel["all_patients"]
    )
    for label, side in ((1, "Positive"), (0, "Negative")):
        yield step(
            f"{side}: {panel['classes'][label]}", panel["samples"][label], panel["patients"][label]
        )


def _duplicates(panel: Panel) -> str:
    name = words.dataset_name(panel)
    if panel["has_images"]:
        found = words.counted(panel["duplicates"], "duplicate image")
        return f"{name} has {found}" + (
            ", kept on the original's side of every drawn fold." if panel["duplicates"] else "."
        )
    table = panel["features"]["table"]
    return (
        f"{name} has {words.counted(table['columns'], 'feature')}, "
        f"{words.counted(sum(table['missing'].values()), 'missing value')}, and "
        f"{words.counted(table['identical_rows'], 'row')} with the same features as an earlier one."
    )


def _characteristics(panel: Panel) -> Iterator[Table]:
    name, table = words.dataset_name(panel), panel["features"].get("table", {})
    titles = [f"{panel['classes'][label]} (n = {panel['samples'][label]})" for label in (0, 1)]
    rows = [
        {"Characteristic": row["column"] + (f": {row['level']}" if "level" in row else "")}
        | {titles[label]: _cell(row, label, panel) for label in (0, 1)}
        for row in panel["table_one"] + table.get("table_one", [])
    ]
    if rows:
        described = len({row["column"] for row in table.get("table_one", [])})
        cut = f" The first {described} features." if described < table.get("columns", 0) else ""
        caption = f"Table 1 of {name}: median (quartiles), or samples (per cent).{cut}"
        yield Table(
            f"table-one-{name}", caption, list({r["Characteristic"]: r for r in rows}.values())
        )
    if table.get("missing"):
        gaps = [
            {
                "Feature": column,
                "Missing": str(count),
                "Per cent": f"{100 * count / sum(panel['samples']):.1f}",
            }
            for column, count in table["missing"].items()
        ]
        yield Table(f"missing-{name}", f"Missing values in {name}.", gaps)


def _cell(row: dict[str, Any], label: int, panel: Panel) -> str:
    if "counts" in row:
        return (
            f"{row['counts'][label]} ({100 * row['counts'][label] / panel['samples'][label]:.0f})"
        )
    median, low, high = row["quartiles"][label]
    return "undefined" if isnan(median) else f"{median:.4g} ({low:.4g} to {high:.4g})"
