"""The top of the page: the answer, and what should make the reader doubt it."""

from collections.abc import Iterator

from tumorboard.findings.store import Findings
from tumorboard.report import words
from tumorboard.report.blocks import Block, Caution, Section
from tumorboard.report.words import Panel

_FEW_PATIENTS = 20
_LEAKS = {
    "augment_before_split": "augmented views were made before the split",
    "prepare_before_split": "imputation, scaling and selection learned from the test rows too",
    "select_on_test": "searches chose their members on the test rows",
    "outcome_columns": "any columns that give the outcome away were kept",
}


def summary(findings: Findings) -> Section:
    """The best model of each leak-free panel. Optimistic results are never the answer."""
    blocks: list[Block] = [_answer(findings, p) for p in findings.panels if not p["optimistic"]]
    if not blocks:
        blocks = ["This study has no leak-free evaluation, so it names no best model."]
    doubts = dict.fromkeys(doubt for panel in findings.panels for doubt in _doubts(panel))
    return Section("summary", "Summary", [*blocks, *map(Caution, doubts)])


def _answer(findings: Findings, panel: Panel) -> str:
    metric = findings.settings["metric"]
    best, *others = findings.rows("ranking", panel).to_dict("records")
    score = f"{words.METRIC_NAMES[metric]} {words.amount(best[metric], metric)}"
    verb = "ranks first" if others else "is the only model"
    text = (
        f"On {words.panel_name(panel)}, {words.contender(best)} {verb}, with {score} "
        f"({words.protocol(panel)})."
    )
    tied = [words.contender(row) for row in others if row["cluster"] == best["cluster"]]
    if not others:
        return text
    if panel["folds"] == 1:
        return f"{text} One split cannot show whether the models differ."
    if not tied:
        return f"{text} The Scott-Knott test sets it apart from every other model."
    rivals = "any other model" if len(tied) == len(others) > 1 else words.series(tied)
    return f"{text} The Scott-Knott test cannot tell it from {rivals}."


def _doubts(panel: Panel) -> Iterator[str]:
    name = panel["dataset"]
    if panel.get("synthetic"):
        yield f"{name} is synthetic: its drawn images and their scores say nothing of real tissue."
    if not panel["patients_known"]:
        unit, remedy = ("row", "'patient:'")
        if panel["has_images"]:
            unit, remedy = ("image", "'patient:' or 'patient_pattern:'")
        yield (
            f"{name} has no patient information, so it is split by {unit}. If a patient has "
            f"several {unit}s, its scores are too high: set {remedy}."
        )
    if sum(panel["samples"]) < panel.get("whole_size", 0):
        yield f"{name} is a sample: {sum(panel['samples']):,} of {panel['whole_size']:,} images."
    fewest, scarce = min(zip(panel["patients"], panel["classes"], strict=True))
    if fewest < _FEW_PATIENTS:
        yield f"{name} has only {fewest} '{scarce}' patients, so its scores are uncertain."
    if panel["optimistic"]:
        causes = [_LEAKS[leak] for leak in panel["protocol"]["leaks"]]
        if panel["shared_patients"] or not causes:
            causes.insert(0, "the same patients can be in training and in testing")
        yield f"The evaluation '{panel['evaluation']}' is optimistic: {'; '.join(causes)}."
