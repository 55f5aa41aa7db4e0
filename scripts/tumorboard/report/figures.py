"""All the figures of a study."""

import json
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from tumorboard.findings.store import Findings
from tumorboard.report.bagging_figures import bagging_figures
from tumorboard.report.canvas import save_all
from tumorboard.report.curve_figures import curve_figures
from tumorboard.report.ensemble_figures import stacking_figures
from tumorboard.report.overview_figures import (
    cost_figures,
    critical_difference_figures,
    leak_figures,
)
from tumorboard.report.published_figures import published_figures
from tumorboard.report.ranking_figures import ranking_figures
from tumorboard.report.search_figures import search_figures

_KINDS = [
    published_figures,
    ranking_figures,
    curve_figures,
    search_figures,
    critical_difference_figures,
    leak_figures,
    cost_figures,
    bagging_figures,
    stacking_figures,
]


def draw_figures(
    findings: Findings, folder: Path, previews: Path, settings: dict[str, Any]
) -> None:
    """Write a file for each figure, and one with all of them for the page."""
    drawings = chain.from_iterable(draw(findings) for draw in _KINDS)
    previews.write_text(json.dumps(list(map(asdict, save_all(drawings, folder, settings)))))
