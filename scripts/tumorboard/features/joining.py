"""Puts feature tables of the same rows side by side."""

import pandas as pd

from tumorboard.data.cohort import FEATURE_KEYS


def joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """One table, whose columns start with the number of their part if there are several."""
    if len(tables) == 1:
        return tables[0]
    parts = (
        t.drop(columns=FEATURE_KEYS).add_prefix(f"{n}:") for n, t in enumerate(tables, start=1)
    )
    return pd.concat([tables[0][FEATURE_KEYS], *parts], axis=1)
