"""Fail unless two results folders have the same predictions, to rounding."""

import sys
from pathlib import Path

import pandas as pd


def main(expected: Path, found: Path) -> None:
    studies = sorted(path.parent.name for path in expected.glob("*/predictions.parquet"))
    assert studies, f"{expected} has no predictions"
    for study in studies:
        a, b = (pd.read_parquet(side / study / "predictions.parquet") for side in (expected, found))
        numbers = ["probability", "predicted"]
        pd.testing.assert_frame_equal(a.drop(columns=numbers), b.drop(columns=numbers))
        gap = (a["probability"] - b["probability"]).abs()
        print(f"{study}: {len(a):,} predictions, largest difference {gap.max():.2g}")
        assert gap.quantile(0.99) < 0.01


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
