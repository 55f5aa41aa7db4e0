"""How the report names and prints things."""

from collections.abc import Sequence
from math import isnan
from typing import Any

METRIC_NAMES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "precision": "precision",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "f1": "F1",
    "gmean": "geometric mean",
    "mcc": "MCC",
    "auc": "ROC AUC",
    "average_precision": "average precision",
    "brier": "Brier score",
    "rmse": "RMSE",
    "recognition": "patient recognition rate",
}
_PLAIN_METRICS = {"mcc", "auc", "average_precision", "brier", "rmse"}

Panel = dict[str, Any]


def scale(metric: str) -> int:
    """100 for a metric that is shown in per cent, else 1."""
    return 1 if metric in _PLAIN_METRICS else 100


def heading(metric: str) -> str:
    """A metric as a column or axis title."""
    name = METRIC_NAMES[metric]
    return name[0].upper() + name[1:] + (" (%)" if scale(metric) == 100 else "")


def number(value: float | None, metric: str, sign: str = "") -> str:
    """A metric's value for a table's cell."""
    if value is None:
        return ""
    if isnan(value):
        return "undefined"
    return f"{value * 100:{sign}z.1f}" if scale(metric) == 100 else f"{value:{sign}z.3f}"


def plain(value: float, decimals: int) -> str:
    """Any other number for a table's cell."""
    return "undefined" if isnan(value) else f"{value:z.{decimals}f}"


def p_value(value: float) -> str:
    """A p-value for a table's cell."""
    return "<0.001" if value < 0.001 else plain(value, 3)


def bracketed(row: Any, metric: str) -> str:
    """A metric's value with its interval."""
    mean, lower, upper = (number(row[metric + end], metric) for end in ("", "_lower", "_upper"))
    return mean if isnan(row[metric]) else f"{mean} ({lower} to {upper})"


def amount(value: float, metric: str) -> str:
    """A metric's value in a sentence."""
    return number(value, metric) + ("%" if scale(metric) == 100 and not isnan(value) else "")


def difference(value: float, metric: str) -> str:
    """A difference between two values of a metric, in a sentence."""
    return number(value, metric, "+") + (" points" if scale(metric) == 100 else "")


def series(items: Sequence[object], most: int = 6) -> str:
    """`a`, `a and b`, `a, b and c`."""
    names = [str(item) for item in items]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    """`1 fold`, `5 folds`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(count: int) -> str:
    """A count that may be `none`."""
    return f"{count:,}" if count else "none"


def contender(row: Any) -> str:
    """A model, with its features unless those are a table's own columns."""
    return row["model"] if row["features"] == "table" else f"{row['model']} on {row['features']}"


def evaluation_name(panel: Any) -> str:
    """An evaluation's name, marked if it leaks."""
    return panel["evaluation"] + (" (optimistic)" if panel["optimistic"] else "")


def dataset_name(panel: Panel) -> str:
    """A data set's name, marked if it is drawn."""
    return panel["dataset"] + (" (synthetic)" if panel.get("synthetic") else "")


def panel_name(panel: Panel) -> str:
    """The data set and, if it says anything, the evaluation."""
    if panel["evaluation"] == "default":
        return dataset_name(panel) + (" (optimistic)" if panel["optimistic"] else "")
    return f"{dataset_name(panel)}, {evaluation_name(panel)}"


def ranking_method(settings: dict[str, Any]) -> str:
    """How the models were ranked."""
    design = {
        "oneway": "one-way, which treats the folds as independent",
        "block": "with folds as blocks, not corrected for their overlap",
        "corrected": "with folds as blocks and the variance corrected for their overlap",
    }[settings["design"]]
    return (
        f"Scores are means over the folds. Models are clustered on "
        f"{METRIC_NAMES[settings['metric']]} by Scott and Knott's (1974) test at the "
        f"{settings['alpha']:g} level, {design}. Within a cluster they are ranked by a Borda "
        f"count over {series([METRIC_NAMES[voter] for voter in settings['voters']], 12)}."
    )


def protocol(panel: Panel) -> str:
    """How a panel was split, as a phrase."""
    settings = panel["protocol"]
    if settings["scheme"] == "official":
        return "the five official BreakHis folds"
    if settings["scheme"] == "5x2":
        scheme = "5×2 cross-validation"
    elif settings["scheme"] == "holdout":
        splits = counted(settings["repeats"], "stratified holdout split")
        scheme = f"{splits} with {settings['test_fraction']:.0%} for testing"
    else:
        repeats = f"{settings['repeats']} repeats of " if settings["repeats"] > 1 else ""
        scheme = f"{repeats}stratified {settings['folds']}-fold cross-validation"
    unit = settings["split_by"]
    if unit == "sample" or (unit == "patient" and not panel["patients_known"]):
        unit = "image" if panel["has_images"] else "row"
    return f"{scheme}, split by {unit}"


def decision(fixed: dict[str, Any]) -> str:
    """How a saved model turns probabilities into calls."""
    rule = fixed["rule"]
    origin = "as configured"
    if rule == "youden":
        origin = "which maximise Youden's index out of fold"
    elif isinstance(rule, dict):
        origin = f"the highest that reach a sensitivity of {rule['sensitivity']:.1%} out of fold"
    sample, patient = fixed["sample"], fixed["patient"]
    return (
        f"A sample is called positive above {sample['threshold']:.3g}, and a patient where the "
        f"mean of their samples is above {patient['threshold']:.3g}, {origin}. Out of fold, "
        f"that gave a sensitivity of {sample['sensitivity']:.1%} and a specificity of "
        f"{sample['specificity']:.1%} per sample. The probabilities are "
        f"{'calibrated by Platt scaling' if fixed['calibration'] else 'not recalibrated'}."
    )
