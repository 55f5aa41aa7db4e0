"""The table that a saved model delivers."""

import numpy as np
import pandas as pd

from tumorboard.data.cohort import Cohort
from tumorboard.findings.decision import Decision
from tumorboard.wording import counted


def calls_table(
    cohort: Cohort, probability: np.ndarray, decision: Decision, doubts: pd.DataFrame
) -> pd.DataFrame:
    """A row per sample, with its own call and its patient's, from the mean of their samples.

    A sample that is not `judgeable` has no probability and no call, and no part in the mean.
    """
    outcome, table = cohort.outcome, cohort.samples[["sample", "patient"]].copy()
    probability = np.where(doubts["judgeable"].to_numpy(dtype=bool)[:, None], probability, np.nan)
    means = pd.DataFrame(probability).groupby(table["patient"]).transform("mean").to_numpy()
    levels = {"": (probability, decision.sample), "patient_": (means, decision.patient)}
    for prefix, (own, point) in levels.items():
        for name, values in outcome.as_columns(own).items():
            table[prefix + name] = values
        call = pd.Series(outcome.call(own, point.threshold), dtype="Int64")
        table[f"{prefix}predicted"] = call = call.mask(np.isnan(own[:, 0]))
        if len(outcome.classes) > 2:
            # By its position alone, grade 2 would read as grade 1.
            names = dict(enumerate(outcome.classes))
            table[f"{prefix}predicted_class"] = call.map(names).astype("str")
    if cohort.is_labelled.any():
        for name in ("label", *outcome.truth_columns):
            known = cohort.samples[name]
            is_whole = pd.api.types.is_integer_dtype(known)
            table[name] = (known.astype("Int64") if is_whole else known).where(cohort.is_labelled)
    return table.assign(warning=doubts["warning"].to_numpy())


def count_doubts(calls: pd.DataFrame, name: str) -> str:
    """A line for the terminal, or nothing if there is no doubt."""
    warned, uncalled = int((calls["warning"] != "").sum()), int(calls["predicted"].isna().sum())
    if not warned:
        return ""
    without = f", and {uncalled:,} of them no call" if uncalled else ""
    return (
        f"{name}: {warned:,} of {counted(len(calls), 'sample')} got a warning{without}. "
        "The column 'warning' says why.\n"
    )
