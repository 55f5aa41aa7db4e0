"""ROC, precision-recall, calibration and decision curves, and confusion matrices."""

import textwrap
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tumorboard.findings.store import Findings
from tumorboard.report import words
from tumorboard.report.canvas import Drawing, colour, marker, new_figure, shortened, side_by_side

_AXES = {
    "roc": ("ROC", "1 − specificity", "Sensitivity"),
    "precision_recall": ("Precision-recall", "Sensitivity", "Precision"),
    "calibration": ("Calibration", "Predicted probability", "Share positive"),
    "decision": ("Decision curve", "Risk threshold", "Net benefit"),
}


def curve_figures(findings: Findings) -> Iterator[Drawing]:
    """Two figures for each panel's leading models."""
    for number, panel in enumerate(findings.panels):
        title, confusion = words.panel_name(panel), findings.rows("confusion", panel)
        first = confusion.iloc[0]
        prevalence = (first["tp"] + first["fn"]) / first[["tp", "fn", "fp", "tn"]].sum()
        yield Drawing(
            f"curves-{title}",
            f"ranking-{number}-end",
            f"The leading models on {title}, all folds pooled. Grey lines show chance, perfect "
            "calibration, and calling everyone positive.",
            _curves(findings.rows("curves", panel), prevalence, title),
        )
        yield Drawing(
            f"confusion-{title}",
            f"ranking-{number}-end",
            f"Confusion matrices on {title}, with each tested sample counted once on average.",
            _confusion(confusion, panel["classes"], title),
        )


def _curves(curves: pd.DataFrame, prevalence: float, title: str) -> Figure:
    rows = 1 if side_by_side(4) == 4 else 2
    figure = new_figure(0.9 + 1.8 * rows)
    grid = dict(zip(_AXES, figure.subplots(rows, 4 // rows).flat, strict=True))
    risks = np.linspace(0, 0.95, 40)
    guides = {
        "roc": ([0, 1], [0, 1]),
        "precision_recall": ([0, 1], [prevalence] * 2),
        "calibration": ([0, 1], [0, 1]),
        "decision": (risks, prevalence - (1 - prevalence) * risks / (1 - risks)),
    }
    for kind, (name, across, up) in _AXES.items():
        grid[kind].plot(*guides[kind], color="0.65", linewidth=0.8)
        grid[kind].set(title=name, xlabel=across, ylabel=up, xlim=(-0.03, 1.03), xticks=[0, 0.5, 1])
        grid[kind].set(ylim=(-0.03, 1.03), yticks=[0, 0.5, 1])
    grid["decision"].set(
        ylim=(-0.1 * prevalence, 1.05 * prevalence), yticks=[0, round(prevalence, 2)]
    )
    handles, labels = [], []
    for number, (_, own) in enumerate(curves.groupby(["features", "model"], sort=False)):
        for kind, points in own.groupby("kind"):
            style = {"marker": marker(number), "ms": 2.5} if kind == "calibration" else {}
            if kind == "precision_recall":
                style = {"drawstyle": "steps-pre"}
            lines = grid[kind].plot(points["x"], points["y"], color=colour(number), lw=1, **style)
        handles += lines
        labels.append(shortened(words.contender(own.iloc[0])))
    figure.legend(handles, labels, loc="outside lower center", ncols=side_by_side(4) // 2)
    figure.suptitle(shortened(title, 80))
    return figure


def _confusion(confusion: pd.DataFrame, classes: list[str], title: str) -> Figure:
    columns = side_by_side(len(confusion))
    rows = -(-len(confusion) // columns)
    figure = new_figure(0.4 + 1.9 * rows)
    names = [textwrap.fill(shortened(name, 20), 10) for name in classes]
    grid = [figure.add_subplot(rows, columns, place + 1) for place in range(len(confusion))]
    for axes, row in zip(grid, confusion.to_dict("records"), strict=True):
        counts = np.array([[row["tn"], row["fp"]], [row["fn"], row["tp"]]])
        shares = counts / counts.sum(axis=1, keepdims=True)
        axes.pcolormesh([-0.5, 0.5, 1.5], [-0.5, 0.5, 1.5], shares, cmap="Blues", vmin=0, vmax=1)
        for (actual, called), count in np.ndenumerate(counts):
            ink = "white" if shares[actual, called] > 0.6 else "black"
            text = f"{round(count, 1):,.10g}\n{shares[actual, called]:.0%}"
            axes.text(called, actual, text, ha="center", va="center", color=ink)
        name = "\non ".join(shortened(part, 20) for part in words.contender(row).split(" on ", 1))
        axes.set(title=name, xlabel="Predicted", ylim=(1.5, -0.5), box_aspect=1)
        axes.set_xticks([0, 1], names)
        axes.set_yticks([0, 1], names, rotation=90, va="center")
    grid[0].set_ylabel("True")
    figure.suptitle(shortened(title, 80))
    return figure
