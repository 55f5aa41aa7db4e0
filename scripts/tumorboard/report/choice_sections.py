"""Fusion, stacking and feature selection."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from tumorboard.findings.store import Findings
from tumorboard.report import words
from tumorboard.report.blocks import Block, Section, Table

_MOST_SUBSETS = 3
_MOST_COLUMNS = 12


def _each_model(findings: Findings, table: str) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
    for panel in findings.panels:
        for _, rows in findings.rows(table, panel).groupby(["features", "model"], sort=False):
            yield {"Data": words.panel_name(panel), "Model": words.contender(rows.iloc[0])}, rows


def fusion_sections(findings: Findings) -> Iterator[Section]:
    """Which members each search chose, and how often."""
    if "fusion_choices" not in findings.tables:
        return
    usage, subsets = [], []
    for place, rows in _each_model(findings, "fusion_choices"):
        shares: Any = Counter(dict.fromkeys(rows["learners"].iloc[0], 0))
        for members, share in zip(rows["members"], rows["share"], strict=True):
            shares.update(dict.fromkeys(members, share))
        usage.append(place | {name: f"{100 * share:.0f}" for name, share in shares.items()})
        subsets += [
            place
            | {"Members": " + ".join(row["members"]), "Folds (%)": f"{100 * row['share']:.0f}"}
            for row in rows.head(_MOST_SUBSETS).to_dict("records")
        ]
    blocks: list[Block] = [
        "A search chooses its members anew in each fold, by their accuracy on inner folds of the "
        "training patients. Under the leak 'select_on_test' it chooses on the test rows.",
        Table(
            "fusion-members", "How often each learner was chosen, in per cent of the folds.", usage
        ),
        Table("fusion-subsets", "The commonest choices.", subsets),
    ]
    yield Section("fusion", "Fusion", blocks)


def stacking_sections(findings: Findings) -> Iterator[Section]:
    """Each learner alone and as the meta-learner."""
    if "stacks" not in findings.tables:
        return
    table = []
    for panel in findings.panels:
        stacks = findings.rows("stacks", panel).groupby(["features", "family", "meta"], sort=False)
        for (features, family, meta), rows in stacks:
            stack = words.contender({"model": family, "features": features})
            table.append(
                {"Data": words.panel_name(panel), "Stack": stack, "Learner": meta}
                | {
                    f"{words.heading(metric)}, {row['role']}": words.number(row[metric], metric)
                    for metric in ("accuracy", "rmse")
                    for row in rows.sort_values("role").to_dict("records")
                }
            )
    text = "A meta-learner is fitted on its base learners' predictions for inner folds of patients."
    caption = "Each learner alone and as the meta-learner."
    yield Section("stacking", "Stacking", [text, Table("single-and-stacked", caption, table)])


def selection_sections(findings: Findings) -> Iterator[Section]:
    """Which columns were kept, and how steadily."""
    if "selected" not in findings.tables:
        return
    overview, ranks = [], []
    for place, rows in _each_model(findings, "selected"):
        kept, stability = rows["kept"].iloc[0], rows["stability"].iloc[0]
        overview.append(
            place
            | {"Kept most often": words.series(rows["column"].head(kept).tolist())}
            | {"Stability": words.plain(stability, 2)}
        )
        ranks += [
            place
            | {"Feature": row["column"], "Kept (% of splits)": f"{100 * row['share']:.0f}"}
            | {"Mean rank": f"{row['mean_rank']:.1f}"}
            for row in rows.head(max(kept, _MOST_COLUMNS)).to_dict("records")
        ]
    blocks: list[Block] = [
        "Features are selected anew in each split. Stability is Nogueira's index: 1 if every split "
        "keeps the same features, and 0 if they agree no more than chance would.",
        Table("selection-stability", "The selected features and their stability.", overview),
        Table("feature-ranking", "The ranking of the features.", ranks),
    ]
    yield Section("selection", "Feature selection", blocks)
