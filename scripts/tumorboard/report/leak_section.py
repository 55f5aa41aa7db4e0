"""The gap between a leak-free and an optimistic evaluation."""

from collections.abc import Iterator

import pandas as pd

from tumorboard.findings.store import Findings
from tumorboard.report import words
from tumorboard.report.blocks import Block, Section
from tumorboard.report.words import Panel


def leak_pairs(findings: Findings) -> Iterator[tuple[Panel, Panel, pd.DataFrame]]:
    """Each optimistic panel, the leak-free one most like it, and each model's score in both."""
    metric, keys = findings.settings["metric"], ["features", "model"]
    for leaky in filter(lambda panel: panel["optimistic"], findings.panels):
        peers = [
            p for p in findings.panels if p["dataset"] == leaky["dataset"] and not p["optimistic"]
        ]
        if peers:
            likeness = [
                sum(p["protocol"].get(k) == v for k, v in leaky["protocol"].items()) for p in peers
            ]
            honest = peers[likeness.index(max(likeness))]
            sides = [
                findings.rows("ranking", panel)[[*keys, metric]].rename(columns={metric: name})
                for name, panel in (("honest", honest), ("leaky", leaky))
            ]
            yield honest, leaky, sides[0].merge(sides[1], on=keys)


def leak_sections(findings: Findings) -> Iterator[Section]:
    """How much each leak adds."""
    metric = findings.settings["metric"]
    blocks: list[Block] = []
    for honest, leaky, both in leak_pairs(findings):
        gap = both["leaky"] - both["honest"]
        least, most = (words.number(end, metric, "+") for end in (gap.min(), gap.max()))
        span = f" (from {least} to {most})"
        blocks.append(
            f"On {words.dataset_name(honest)}, the optimistic '{leaky['evaluation']}' changes "
            f"{words.METRIC_NAMES[metric]} by {words.difference(gap.mean(), metric)} on average"
            f"{span if len(gap) > 1 else ''} against '{honest['evaluation']}'."
        )
    if blocks:
        yield Section("leak", "The leak", blocks)
