"""Joins a sheet's low- and high-magnification images into one row per case.

A case is a patient's images of one label. A sheet without patients, or with a single
magnification, stays as it is.
"""

import numpy as np
import pandas as pd

from tumorboard.data.cohort import FEATURE_KEYS, Cohort
from tumorboard.data.folds import linked
from tumorboard.data.text import folded
from tumorboard.errors import InputError, listed


def cases_of(images: Cohort) -> Cohort:
    """The sample table of the cases."""
    samples = images.samples
    if _is_high_power(images) is None:
        return images
    case = _case_names(samples)
    # Cases that share an image must stay on one side, as the images would.
    link = linked(case, samples["pixel_digest"]).astype(str)
    cases = samples.assign(sample=case, pixel_digest=link).drop(columns=_magnification(samples))
    facts = images.facts | {"images_joined": len(samples)}
    return Cohort(cases.drop_duplicates("sample").reset_index(drop=True), facts)


def case_features(images: Cohort, features: pd.DataFrame) -> pd.DataFrame:
    """Each case's cell groups at low power, and its nuclei at high power, as means over images."""
    is_high = _is_high_power(images)
    if is_high is None:
        return features
    values = features.drop(columns=FEATURE_KEYS)
    wanted = np.equal.outer(is_high, values.columns.str.startswith("nuclei_"))
    means = values.where(wanted).groupby(_case_names(images.samples), sort=False).mean()
    return Cohort(
        pd.DataFrame({"sample": means.index}), {}, means.reset_index(drop=True)
    ).feature_table()


def _case_names(samples: pd.DataFrame) -> pd.Series:
    has_both = samples.groupby("patient")["label"].transform("nunique") > 1
    side = samples["label"].map({0: " (negative)", 1: " (positive)"})
    return samples["patient"] + side.where(has_both, "")


def _magnification(samples: pd.DataFrame) -> str | None:
    return next((name for name in samples if folded(name) == "magnification"), None)


def _is_high_power(images: Cohort) -> np.ndarray | None:
    column = _magnification(images.samples)
    if column is None or not images.facts["patients_known"]:
        return None
    text = images.samples[column].fillna("").map(folded).replace({"low": "100", "high": "400"})
    power = pd.to_numeric(text.str.strip("x× ").str.replace(",", "."), errors="coerce").to_numpy()
    if not (power > 0).all():
        unclear = listed(images.samples["sample"][~(power > 0)])
        raise InputError(
            f"The magnification of {unclear} is unclear. Write it as 100, 100x or low."
        )
    return None if power.min() == power.max() else power > np.sqrt(power.min() * power.max())
