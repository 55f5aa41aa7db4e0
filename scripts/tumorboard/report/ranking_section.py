"""The ranking of each panel."""

from collections.abc import Iterator

from tumorboard.findings.store import Findings
from tumorboard.report import words
from tumorboard.report.blocks import Section, Table

_USUAL_METRICS = ["accuracy", "precision", "sensitivity", "specificity", "f1", "auc"]
_LONG_TABLE = 20


def ranking_sections(findings: Findings) -> Iterator[Section]:
    """How the models were ranked, then a plot and a table for each panel."""
    settings = findings.settings
    voters = words.series([words.METRIC_NAMES[voter] for voter in settings["voters"]])
    design = {
        "oneway": "one-way, which treats the folds as independent",
        "block": "with folds as blocks, not corrected for their overlap",
        "corrected": "with folds as blocks and the variance corrected for their overlap",
    }[settings["design"]]
    method = (
        f"Models are clustered on {words.METRIC_NAMES[settings['metric']]} by the Scott-Knott test "
        f"at the {settings['alpha']:g} level ({design}). Within a cluster they are ranked by a "
        f"Borda count over {voters}. Scores are means over the folds."
    )
    yield Section("ranking", "Ranking", [method])
    metrics = dict.fromkeys([settings["metric"], *_USUAL_METRICS, *settings["voters"]])
    for number, panel in enumerate(findings.panels):
        name = words.panel_name(panel)
        rows = [
            {"Rank": str(row["rank"]), "Model": words.contender(row)}
            | {words.heading(metric): words.number(row[metric], metric) for metric in metrics}
            | {"Cluster": str(row["cluster"]), "Borda": f"{row['borda']:g}"}
            for row in findings.rows("ranking", panel).to_dict("records")
        ]
        caption = f"Ranking on {name}: {words.protocol(panel)}."
        table = Table(f"ranking-{name}", caption, rows, folded=len(rows) > _LONG_TABLE)
        yield Section(f"ranking-{number}", name, [table], level=3)
