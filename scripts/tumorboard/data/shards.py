"""A large image set is worked on in shards of consecutive samples."""

from typing import Any

import pandas as pd


def shard_of(samples: pd.DataFrame, settings: dict[str, Any]) -> pd.DataFrame:
    """The rows of the settings' `shard`, [number from 0, count], or all rows without one."""
    number, count = settings.get("shard", (0, 1))
    size = -(-len(samples) // count)
    return samples.iloc[number * size : (number + 1) * size]
