"""Where a panel's winner goes wrong."""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from tumorboard.data.decoding import open_rgb
from tumorboard.data.thumbnails import thumbnail
from tumorboard.errors import InputError
from tumorboard.evaluation.panels import SUBGROUP_PREFIX
from tumorboard.findings.predictions import Contender, Predictions
from tumorboard.findings.resampling import pooled_scores

_MOST_WRONG = 8
_MOST_LEVELS = 20


def error_findings(
    predictions: Predictions, winner: Contender, cohort: pd.DataFrame, resamples: int
) -> Iterator[tuple[str, pd.DataFrame]]:
    """`subgroups` has scores by level; `wrong` the samples that it is surest of, and wrong."""
    keys = {"features": winner[0], "model": winner[1]}
    cohort = cohort.dropna(axis=1, how="all").set_index("sample")
    rows = predictions.rows.assign(
        probability=predictions.probability[winner], predicted=predictions.predicted[winner]
    )
    for column in cohort.filter(regex=f"^{SUBGROUP_PREFIX}"):
        level_of = rows["sample"].map(cohort[column])
        for level in sorted(level_of.value_counts().index[:_MOST_LEVELS]):
            own = rows[level_of == level]
            counts = {"samples": own["sample"].nunique(), "patients": own["patient"].nunique()}
            place = {"subgroup": column.removeprefix(SUBGROUP_PREFIX), "level": level}
            yield "subgroups", pd.DataFrame([keys | place | counts | pooled_scores(own, resamples)])

    samples = rows.groupby(["sample", "patient", "label"], as_index=False)["probability"].mean()
    samples["error"] = (samples["probability"] - samples["label"]).abs()
    # One per patient, or a single hard patient would fill the list.
    wrong = samples[samples["error"] > 0.5].sort_values("error", ascending=False, kind="stable")
    wrong = wrong.drop_duplicates("patient").head(_MOST_WRONG)
    pictures = [
        _picture(cohort.at[name, "path"]) if "path" in cohort else "" for name in wrong["sample"]
    ]
    yield "wrong", wrong.assign(**keys, picture=pd.Series(pictures, wrong.index, dtype="str"))


def _picture(path: str) -> str:
    # A downloaded data set may have been deleted since, to free the disk.
    with suppress(InputError):
        return thumbnail(open_rgb(path), 240)
    return ""
