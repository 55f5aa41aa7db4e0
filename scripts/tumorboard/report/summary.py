"""The top of the page: the answer, and what should make the reader doubt it."""

from collections.abc import Iterator
from math import isnan
from typing import Any

from tumorboard.evaluation.metrics import direction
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
_BASELINES = {"logistic": "logistic regression", "majority": "the majority class"}


def summary(findings: Findings) -> Section:
    """The best model of each leak-free panel. Optimistic results are never the answer."""
    answers = [" ".join(_answer(findings, p)) for p in findings.panels if not p["optimistic"]]
    answers = answers or ["This study has no leak-free evaluation, so it names no best model."]
    doubts = dict.fromkeys(doubt for panel in findings.panels for doubt in _doubts(panel))
    cautions = [*map(Caution, doubts), *map(Caution, _leaks(findings))]
    # With many data sets, the doubts would otherwise be off the first screen.
    blocks: list[Block] = [answers[0], *cautions, *answers[1:]]
    return Section("summary", "Summary", blocks)


def _answer(findings: Findings, panel: Panel) -> Iterator[str]:
    metric = findings.settings["metric"]
    best, *others = findings.rows("ranking", panel).to_dict("records")
    mean, lower, upper = (
        words.amount(best[metric + end], metric) for end in ("", "_lower", "_upper")
    )
    yield (
        f"On {words.panel_name(panel)}, {words.contender(best)} "
        f"{'ranks first' if others else 'is the only model'}, with {words.METRIC_NAMES[metric]} "
        f"{mean} (95% interval {lower} to {upper}), from {words.protocol(panel)}."
    )
    if others:
        tied = [words.contender(row) for row in others if row["cluster"] == best["cluster"]]
        if panel["folds"] == 1:
            yield "One split cannot show whether the models differ."
        elif not tied:
            yield "It stands apart from every other model."
        else:
            rivals = "any other model" if len(tied) == len(others) > 1 else words.series(tied, 4)
            yield f"It cannot be told from {rivals}."
    leads = findings.rows("baselines", panel).to_dict("records")
    for lead in reversed(leads):
        yield _against(lead, findings.settings)
    if len(leads) == 1:
        yield "To compare it with logistic regression, add 'logistic' to the models."
    if others:
        (corrected,) = findings.rows("selection_bias", panel)["corrected"]
        expected = words.amount(corrected, metric)
        yield f"Allowing for the choice among {len(others) + 1} models, expect {expected}."


def _against(lead: dict[str, Any], settings: dict[str, Any]) -> str:
    if lead["is_winner"]:
        return "It is itself a logistic regression."
    metric = lead["metric"]
    measure = "" if metric == settings["metric"] else f"{words.METRIC_NAMES[metric]} "
    rival = f"{_BASELINES[lead['baseline']]} ({measure}{words.amount(lead['score'], metric)})"
    if isnan(lead["p"]):
        return f"It cannot be tested against {rival}."
    if lead["p"] >= settings["alpha"]:
        return f"It is not shown to beat {rival}."
    return (
        f"It {'beats' if lead['difference'] * direction(metric) > 0 else 'is worse than'} {rival}."
    )


def _doubts(panel: Panel) -> Iterator[str]:
    name = panel["dataset"]
    if giveaways := panel["features"].get("table", {}).get("giveaways"):
        yield (
            f"In {name}, {words.series(list(map(repr, giveaways)))} alone predicts the "
            "label almost perfectly. If it is known only after the diagnosis, list it in 'ignore:'."
        )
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
    fewest, scarce = min(zip(panel["patients"], panel["classes"], strict=True))
    limits = []
    if sum(panel["samples"]) < panel.get("whole_size", 0):
        limits.append(f"is a sample, {sum(panel['samples']):,} of {panel['whole_size']:,} images")
    if fewest < _FEW_PATIENTS:
        limits.append(f"has only {fewest} '{scarce}' patients, so its scores are uncertain")
    if limits:
        yield f"{name} {', and '.join(limits)}."


def _leaks(findings: Findings) -> Iterator[str]:
    causes: dict[str, dict[str, None]] = {}
    for panel in filter(lambda panel: panel["optimistic"], findings.panels):
        own = [_LEAKS[leak] for leak in panel["protocol"]["leaks"]]
        if panel["shared_patients"] or not own:
            own.insert(0, "the same patients can be in training and in testing")
        causes.setdefault(panel["evaluation"], {}).update(dict.fromkeys(own))
    for evaluation, found in causes.items():
        yield f"The evaluation '{evaluation}' is optimistic: {'; '.join(found)}."
