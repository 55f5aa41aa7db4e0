"""Writes a feature table while it is being computed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tumorboard.features.pixels import Batch, Writer
from tumorboard.features.pooling import check_finite
from tumorboard.features.settings import FeatureRecord
from tumorboard.storage import as_metadata

_ROW_GROUP = 2048


@contextmanager
def feature_table(path: Path, record: FeatureRecord) -> Iterator[Writer]:
    """Appends each batch's features to a Parquet file."""
    table = _Table(path, record)
    yield table.append
    table.flush()
    if table.file:
        table.file.close()


class _Table:
    def __init__(self, path: Path, record: FeatureRecord) -> None:
        self._path, self._record = path, record
        self.file: pq.ParquetWriter | None = None
        self._images: list[str] = []
        self._views: list[int] = []
        self._features: list[np.ndarray] = []

    def append(self, batch: Batch, features: np.ndarray) -> None:
        check_finite(features)
        self._images += batch.images
        self._views += batch.views
        self._features.append(features)
        if len(self._images) >= _ROW_GROUP:
            self.flush()

    def flush(self) -> None:
        if not self._features:
            return
        columns = np.concatenate(self._features).T.astype(np.float32, order="C")
        keys = {"image": self._images, "view": self._views}
        table = pa.table(keys | {f"f{index}": values for index, values in enumerate(columns)})
        table = table.replace_schema_metadata(as_metadata(self._record))
        self.file = self.file or pq.ParquetWriter(
            self._path, table.schema, use_dictionary=False, write_statistics=False
        )
        self.file.write_table(table)
        self._images, self._views, self._features = [], [], []
