"""The scores of a saved model on new, labelled samples."""

from typing import Any

import pandas as pd

from tumorboard.findings.resampling import pooled_scores

_RESAMPLES = 2000


def describe_application(table: pd.DataFrame, card: dict[str, Any], name: str) -> dict[str, Any]:
    """What the report says of one applied data set."""
    found = {key: card[key] for key in ("model", "features", "decision")} | {
        "dataset": name,
        "samples": len(table),
        "patients": table["patient"].nunique(),
        "called_positive": int(table["predicted"].sum()),
    }
    if "label" not in table:
        return found
    scores = {"sample": pooled_scores(table, _RESAMPLES)}
    lesions = table.groupby(["patient", "label"], as_index=False)["probability"].mean()
    if len(lesions) < len(table):
        lesions["predicted"] = (
            lesions["probability"] > card["decision"]["patient"]["threshold"]
        ).astype(int)
        scores["patient"] = pooled_scores(lesions, _RESAMPLES)
    return found | {"scores": scores}
