"""What every source becomes: a sample table and, for a table, a feature table.

The sample table has one row per sample: `sample`, `patient` and `label` (1 = positive); for
images `path` and `pixel_digest`; then any subgroups. A feature table has `sample`, `view_of`
(the sample that the row was made from, itself unless augmented), then the features.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from tumorboard.data.folds import linked

SAMPLE_COLUMNS = ["sample", "patient", "label", "path", "pixel_digest"]
FEATURE_KEYS = ["sample", "view_of"]


@dataclass
class Cohort:
    """A data set as read."""

    samples: pd.DataFrame
    # `classes` (negative, positive), `patients_known`, and optionally `credit` and `synthetic`.
    facts: dict[str, Any]
    features: pd.DataFrame = field(default_factory=pd.DataFrame)

    def feature_table(self) -> pd.DataFrame:
        """The features, behind their keys."""
        keys = pd.DataFrame(dict.fromkeys(FEATURE_KEYS, self.samples["sample"]))
        return pd.concat([keys, self.features], axis=1)


def sample_table(subgroups: pd.DataFrame | None = None, **columns: Any) -> pd.DataFrame:
    """A sample table from its columns, in order, and any further ones."""
    table = pd.DataFrame({name: list(values) for name, values in columns.items()})
    table = table.astype({"sample": "str", "patient": "str", "label": "int8"})
    if subgroups is None:
        return table
    further = subgroups.drop(columns=SAMPLE_COLUMNS, errors="ignore")
    return pd.concat([table, further.astype("str").reset_index(drop=True)], axis=1)


def groups_of(samples: pd.DataFrame, column: str = "patient") -> np.ndarray:
    """What must stay on one side: rows that share the column's value, and identical images."""
    return linked(*(samples[key] for key in (column, "pixel_digest") if key in samples))
