"""A paper's figures beside ours."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tumorboard.evaluation.metrics import METRICS, direction
from tumorboard.findings.store import Findings
from tumorboard.report import words
from tumorboard.report.blocks import Block, Section, Table

Row = dict[str, Any]

_MANY_SPLITS = 20


def published_sections(findings: Findings) -> Iterator[Section]:
    """The paper's figure, and ours under each evaluation, for each model that both have."""
    blocks: list[Block] = []
    for metric in METRICS:
        rows, spread = [], []
        for paper, ours in pairs(findings, metric):
            place = {"Data set": paper["dataset"], "Model": words.contender(paper)}
            if "evaluation" in paper:
                place["Split"] = paper["evaluation"]
            cells = {column_title(row, paper): _cell(row, metric) for row in ours}
            rows.append(place | {"Paper": words.number(paper[metric], metric)} | cells)
            spread += [
                place
                | {"Evaluation": column_title(row, paper), "Splits": str(len(scores))}
                | {"Lowest": words.number(scores.min(), metric)}
                | {"Highest": words.number(scores.max(), metric)}
                | {"Paper": words.number(paper[metric], metric)}
                | {"As good as the paper": str(_reaching(scores, paper[metric], metric))}
                for row, scores in with_many_splits(findings, ours, metric)
            ]
        suffix = "" if metric == "accuracy" else f"-{metric}"
        if rows:
            caption = f"{words.heading(metric)}: the paper's and ours, with 95% intervals."
            is_minor = bool(blocks) and len(rows) > 12
            blocks.append(Table(f"paper-and-ours{suffix}", caption, rows, folded=is_minor))
        if spread:
            caption = f"{words.heading(metric)} of single splits, and how many reach the paper's."
            blocks.append(Table(f"paper-among-splits{suffix}", caption, spread))
    if blocks:
        text = (
            f"The figures of {findings.settings['published']['citation']}, beside ours. Only an "
            "evaluation that is not marked optimistic says what to expect of new patients."
        )
        yield Section("published", "The paper and this study", [text, *blocks])


def pairs(findings: Findings, metric: str) -> Iterator[tuple[Row, list[Row]]]:
    """Each published row that has the metric, with our rows for it, the optimistic first."""
    papers = [row for row in findings.published if metric in row]
    if not papers:
        return
    ours = [
        row | {"known_as": row["model"]} for row in findings.tables["ranking"].to_dict("records")
    ]
    if "best_bags" in findings.tables:
        # A paper's figure for a family of bags is that of its best size.
        best = findings.tables["best_bags"][
            ["dataset", "evaluation", "features", "model", "family"]
        ]
        ours += (
            best.rename(columns={"family": "known_as"})
            .merge(findings.tables["ranking"])
            .to_dict("records")
        )
    ours.sort(key=lambda row: not row["optimistic"])
    for paper in papers:
        wanted = paper["dataset"], paper["features"], paper["model"]
        same = [
            row
            for row in ours
            if (row["dataset"], row["features"], row["known_as"]) == wanted
            and row["evaluation"].startswith(paper.get("evaluation", ""))
        ]
        if same:
            yield paper, same


def with_many_splits(
    findings: Findings, ours: list[Row], metric: str
) -> Iterator[tuple[Row, np.ndarray]]:
    folds = findings.tables["folds"]
    for row in ours:
        panel = findings.panel_of(row)
        if panel["protocol"]["scheme"] == "holdout" and panel["folds"] >= _MANY_SPLITS:
            keys = ["dataset", "evaluation", "features", "model"]
            yield (
                row,
                folds.loc[
                    (folds[keys] == [row[key] for key in keys]).all(axis=1), metric
                ].to_numpy(),
            )


def _reaching(scores: np.ndarray, published: float, metric: str) -> int:
    # Papers round to a hundredth of a per cent.
    return int(((scores - published) * direction(metric) >= -5e-5).sum())


def column_title(row: Row, paper: Row) -> str:
    name = row["evaluation"].removeprefix(paper.get("evaluation", "")).strip(" -_") or "ours"
    return words.evaluation_name(row | {"evaluation": name})


def _cell(row: Row, metric: str) -> str:
    return words.number(row[metric], metric) if row["optimistic"] else words.bracketed(row, metric)
