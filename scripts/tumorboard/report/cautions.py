"""What should make a reader doubt the answer."""

from collections.abc import Iterator

from tumorboard.evaluation.panels import Panel
from tumorboard.findings.store import Findings
from tumorboard.report.blocks import Block, Caution
from tumorboard.report.image_sections import describe_flaws, flaws_in
from tumorboard.report.words import panel_name
from tumorboard.wording import counted, series

_FEW_PATIENTS = 20
_LOW_SENSITIVITY = 0.5
_LEAKS = {
    "augment_before_split": "augmented views were made before the split",
    "prepare_before_split": "imputation, scaling and selection learned from the test rows too",
    "select_on_test": "searches chose their members on the test rows",
    "outcome_columns": "any columns that give the outcome away were kept",
}
_SHORTCUTS = {
    "column": ("'{}'", "If it is known only after the outcome, list it in 'ignore:'."),
    "site": (
        "the site ('{}')",
        "A model may be telling the sites apart, and not the disease. Check with 'split_by:'.",
    ),
    "image": (
        "an image's {}",
        "The classes were made or saved differently, and a model may be seeing that.",
    ),
}


def cautions(findings: Findings) -> list[Block]:
    """Each once, however many panels it holds for."""
    doubts = [doubt for panel in findings.panels for doubt in _doubts(panel)]
    doubts += [doubt for panel in findings.panels for doubt in _missed_classes(findings, panel)]
    doubts += [*_of_saved_model(findings), *_leaks(findings)]
    firsts = {p.dataset: p for p in sorted(findings.panels, key=lambda p: p.leaks)[::-1]}
    shortcuts = [
        block for panel in reversed(firsts.values()) for block in _shortcuts(findings, panel)
    ]
    inferred = dict.fromkeys(
        f"In {panel.dataset}, '{panel.origin.patients_from}' was taken for the patient, as no "
        "other column could be. If that is wrong, set 'patient:'."
        for panel in findings.panels
        if panel.origin.patients_inferred and panel.origin.patients_known
    )
    blocks: list[Block] = [*shortcuts, *map(Caution, dict.fromkeys(doubts)), *inferred]
    return sorted(blocks, key=lambda block: not isinstance(block, Caution))


def _shortcuts(findings: Findings, panel: Panel) -> Iterator[Block]:
    for row in findings.rows("shortcuts", panel).to_dict("records"):
        subject, remedy = _SHORTCUTS[row["kind"]]
        text = (
            f"In {panel.dataset}, {subject.format(row['name'])} alone has a ROC AUC of "
            f"{row['auc']:.3f}, against the first model's {row['best_auc']:.3f}. {remedy}"
        )
        yield Caution(text) if row["is_suspect"] else text


def _doubts(panel: Panel) -> Iterator[str]:
    name, origin, counts = panel.dataset, panel.origin, panel.counts
    if origin.synthetic:
        yield f"{name} is synthetic: its drawn images and their scores say nothing of real tissue."
    if not origin.patients_known:
        remedy = "'patient:' or 'patient_pattern:'" if origin.images else "'patient:'"
        yield (
            f"The patients of {name} are unknown, so its scores are marked optimistic: they are "
            f"too high if a patient has several {panel.unit}s. Set {remedy} or, if each "
            f"{panel.unit} is of another patient, 'one_per_patient: true'."
        )
    if flaws_in(panel):
        yield describe_flaws(panel)
    if spanning := panel.splits.spanning:
        yield (
            f"In {name}, {counted(spanning, 'patient')} had samples at several levels of "
            f"'{panel.splits.column}'. Each was kept whole, so a level can be on both sides of a "
            "split."
        )
    fewest, scarce = min(zip(counts.patients, panel.outcome.class_titles, strict=True))
    limits = []
    if sum(counts.samples) < origin.whole_size:
        limits.append(f"is a sample, {sum(counts.samples):,} of {origin.whole_size:,} images")
    if fewest < _FEW_PATIENTS:
        unit = "patient" if origin.patients_known else panel.unit
        limits.append(
            f"has only {counted(fewest, f'{scarce!r} {unit}')}, so its scores are uncertain"
        )
    if limits:
        yield f"{name} {', and '.join(limits)}."


def _missed_classes(findings: Findings, panel: Panel) -> Iterator[str]:
    """An average over the classes hides one that is hardly ever found."""
    missed = [
        f"{row['sensitivity']:.0%} of {panel.outcome.class_titles[row['label']]!r}"
        for row in findings.rows("per_class", panel).to_dict("records")
        if row["sensitivity"] < _LOW_SENSITIVITY
    ]
    if missed and not panel.leaks:
        yield f"On {panel_name(panel)}, the first model finds only {series(missed, 8)}."


def _of_saved_model(findings: Findings) -> Iterator[str]:
    point = findings.chosen and findings.chosen.decision.sample
    if point and point.threshold is not None and point.sensitivity < _LOW_SENSITIVITY:
        is_youden = findings.chosen and findings.chosen.decision.rule == "youden"
        yield (
            f"At its threshold the saved model finds only {point.sensitivity:.0%} of the "
            "positives. To find more, set 'apply: {threshold: {sensitivity: 0.9}}'"
            + (", or the threshold 'youden'." if not is_youden else ".")
        )
    for new in (new for new in findings.applications if new.warned):
        yield (
            f"In {new.dataset}, {new.warned:,} of {counted(new.samples, 'sample')} are unlike the "
            f"training data or cannot be judged. {new.file} has a warning for each."
        )


def _leaks(findings: Findings) -> Iterator[str]:
    causes: dict[str, dict[str, None]] = {}
    for panel in (panel for panel in findings.panels if panel.leaks):
        own = [_LEAKS[leak] for leak in panel.protocol.leaks]
        if panel.splits.shares_patients or not own:
            own.insert(0, "the same patients can be in training and in testing")
        causes.setdefault(panel.evaluation, {}).update(dict.fromkeys(own))
    for evaluation, found in causes.items():
        yield f"The evaluation '{evaluation}' is optimistic: {'; '.join(found)}."
