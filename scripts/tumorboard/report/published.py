"""A paper's figures beside ours."""

from collections.abc import Iterator
from typing import Any

from tumorboard.findings.store import Findings
from tumorboard.report import words
from tumorboard.report.blocks import Section, Table

PAPER = "paper"

Row = dict[str, Any]


class Published:
    """The rows of a study's `published:` table that are about its data sets."""

    def __init__(self, table: dict[str, Any] | None, findings: Findings) -> None:
        datasets = {panel["dataset"] for panel in findings.panels}
        rows = [{"features": "table"} | row for row in table["rows"]] if table else []
        self.rows = [row for row in rows if row["dataset"] in datasets]
        self.citation = table["citation"] if table else ""

    def find(self, dataset: str, features: str, model: str) -> Row:
        """What the paper says of a model, which may be nothing."""
        wanted = (dataset, features, model)
        return next(
            (r for r in self.rows if (r["dataset"], r["features"], r["model"]) == wanted), {}
        )


def published_sections(findings: Findings, published: Published) -> Iterator[Section]:
    """The paper's figure, and ours under each evaluation, for each model that both have."""
    metric = findings.settings["metric"]
    ours = findings.tables["ranking"].to_dict("records")
    # A paper's figure for a family of bags is that of its best size.
    if "best_bags" in findings.tables:
        best_bags = findings.tables["best_bags"]
        ours += best_bags.assign(model=best_bags["family"]).to_dict("records")
    ours.sort(key=lambda row: not row["optimistic"])
    rows = []
    for paper in published.rows:
        same = [r for r in ours if all(r[k] == paper[k] for k in ("dataset", "features", "model"))]
        if same:
            rows.append(
                {"Data set": paper["dataset"], "Model": words.contender(paper)}
                | {"Paper": words.number(paper.get(metric), metric)}
                | {words.evaluation_name(row): words.number(row[metric], metric) for row in same}
            )
    if rows:
        text = (
            f"The figures of {published.citation}, beside ours under each evaluation. "
            "Only an evaluation that is not marked optimistic says what to expect of new patients."
        )
        table = Table("paper-and-ours", f"{words.heading(metric)}: the paper's and ours.", rows)
        yield Section("published", "The paper and this study", [text, table])
