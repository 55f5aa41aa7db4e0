"""Makes one feature table of several."""

from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from tumorboard.data.cohort import FEATURE_KEYS
from tumorboard.storage import as_metadata, read_facts


def joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Tables of the same rows side by side. Each column gets its part's number."""
    if len(tables) == 1:
        return tables[0]
    parts = (
        t.drop(columns=FEATURE_KEYS).add_prefix(f"{n}:") for n, t in enumerate(tables, start=1)
    )
    return pd.concat([tables[0][FEATURE_KEYS], *parts], axis=1)


def join_shards(shards: list[Path], path: Path) -> None:
    """Tables of the same columns one after the other, with one at a time in memory."""
    # Shards are counted before any image is excluded, so the last may be empty.
    shards = [shard for shard in shards if pq.read_metadata(shard).num_rows]
    facts = list(map(read_facts, shards))
    totals = {"empty": sum(own.get("empty", 0) for own in facts)}
    if "precision" in facts[0]:
        totals["precision"] = " or ".join(sorted({own["precision"] for own in facts}))
    schema = pq.read_schema(shards[0]).with_metadata(as_metadata(facts[0] | totals))
    with pq.ParquetWriter(path, schema, use_dictionary=False, write_statistics=False) as writer:
        for shard in shards:
            writer.write_table(pq.ParquetFile(shard).read())
