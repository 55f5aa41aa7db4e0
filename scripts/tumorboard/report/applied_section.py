"""The saved model on new data."""

from collections.abc import Iterator
from typing import Any

from tumorboard.report import words
from tumorboard.report.blocks import Block, Section, Table

_METRICS = ["accuracy", "sensitivity", "specificity", "precision", "f1", "auc", "brier"]


def applied_sections(applications: list[dict[str, Any]]) -> Iterator[Section]:
    """What was predicted, and an external validation where the new samples have labels."""
    if not applications:
        return
    first = applications[0]
    blocks: list[Block] = [
        f"{words.contender(first)} was fitted on all the study's data, and saved in model/. "
        + words.decision(first["decision"])
    ]
    blocks += [
        f"On {each['dataset']} ({words.counted(each['samples'], 'sample')} of "
        f"{words.counted(each['patients'], 'patient')}), it calls {each['called_positive']:,} "
        "samples positive. Each call is in applied/."
        for each in applications
    ]
    yield Section("applied", "New patients", blocks)
    columns = {
        f"{each['dataset']}, per {level}": scores
        for each in applications
        for level, scores in each.get("scores", {}).items()
    }
    if columns:
        rows = [
            {"Measure": words.heading(metric)}
            | {title: words.bracketed(scores, metric) for title, scores in columns.items()}
            for metric in _METRICS
        ]
        caption = "Scores on new patients at the fixed thresholds, with 95% intervals."
        yield Section(
            "validation", "External validation", [Table("external-validation", caption, rows)]
        )
