"""Seconds to fit each method and predict a fifth as many rows, on one core, already compiled."""

import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tumorboard.config.models import METHODS, Models, single_recipe
from tumorboard.errors import InputError
from tumorboard.models.base import seeded
from tumorboard.models.recipes import build

# A small table, a larger one, and one magnification's CNN features.
SHAPES = [(500, 30), (5000, 30), (2200, 1920)]
# These cost what their members do.
COMBINED = ("fusion", "stacking")


def seconds(method: str, rows: int, columns: int) -> float:
    rng = np.random.default_rng(0)
    y = (np.arange(rows * 6 // 5) % 3 == 0).astype(int)
    latent = rng.normal(size=(len(y), 20)) + 0.6 * y[:, None]
    X = (latent @ rng.normal(size=(20, columns)) + 3 * rng.normal(size=(len(y), columns))).astype(
        "f"
    )
    model = seeded(build(single_recipe(Models({}).named(method, ""))), 0)
    start = time.perf_counter()
    try:
        model.fit(X[:rows], y[:rows]).predict_proba(X[rows:])
    except InputError:
        return np.nan
    return time.perf_counter() - start


def main() -> None:
    table = {}
    with threadpool_limits(1):
        for method in (name for name in METHODS if name not in COMBINED):
            seconds(method, 60, 3)
            table[method] = {
                f"{rows} x {columns}": seconds(method, rows, columns) for rows, columns in SHAPES
            }
    print(pd.DataFrame(table).T.round(3).to_string(na_rep="refused"))


if __name__ == "__main__":
    main()
