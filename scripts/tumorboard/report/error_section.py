"""The winner's scores by subgroup, and its worst mistakes."""

from collections.abc import Iterator

from tumorboard.findings.store import Findings
from tumorboard.report import words
from tumorboard.report.blocks import Block, Gallery, Section, Table

_METRICS = ["accuracy", "sensitivity", "specificity", "auc"]


def error_sections(findings: Findings, shareable: bool) -> Iterator[Section]:
    """For each leak-free panel. A shareable page names and shows no sample."""
    blocks: list[Block] = []
    for panel in findings.panels:
        name = words.panel_name(panel)
        if subgroups := findings.rows("subgroups", panel).to_dict("records"):
            rows = [
                {"Subgroup": row["subgroup"], "Level": row["level"]}
                | {"Samples": str(row["samples"]), "Patients": str(row["patients"])}
                | {words.heading(metric): words.bracketed(row, metric) for metric in _METRICS}
                for row in subgroups
            ]
            caption = f"{words.contender(subgroups[0])} by subgroup on {name}, with 95% intervals."
            blocks.append(Table(f"subgroups-{name}", caption, rows))
        if shareable or not (wrong := findings.rows("wrong", panel).to_dict("records")):
            continue
        caption = f"The surest mistakes of {words.contender(wrong[0])} on {name}, one per patient."
        rows = [
            {
                "Sample": row["sample"],
                "Patient": row["patient"],
                "Truth": panel["classes"][row["label"]],
            }
            | {"Probability of positive": f"{row['probability']:.3f}"}
            for row in wrong
        ]
        images = [
            (w["picture"], f"{r['Sample']} ({r['Truth']})")
            for w, r in zip(wrong, rows, strict=True)
            if w["picture"]
        ]
        blocks += [Gallery(caption, images)] if images else []
        blocks.append(Table(f"mistakes-{name}", caption, rows, folded=bool(images)))
    if blocks:
        yield Section("errors", "Errors", blocks)
