"""A CSV file of 100,000 rows x 50 columns, from reading to the report."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import run_workflow, stage_usage


def main() -> None:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100_000, 50))
    label = X[:, :5].sum(axis=1) + 2 * X[:, 5] * X[:, 6] + rng.normal(size=len(X)) > 0
    study = {"datasets": ["large"], "models": ["logistic", "recommended"], "apply": {}}
    config = {"datasets": {"large": {"table": "large.csv"}}, "studies": {"s": study}}
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(X.round(4)).add_prefix("f").assign(label=1 * label).to_csv(
            Path(folder, "large.csv"), index=False
        )
        seconds = run_workflow(Path(folder), config)
        print(pd.read_csv(Path(folder, "results/s/ranking.csv"))[["model", "accuracy", "auc"]])
        peak = stage_usage(Path(folder))["MB"].max()
    print(f"{seconds:.0f} s, and {peak:.0f} MB in the largest process")


if __name__ == "__main__":
    main()
