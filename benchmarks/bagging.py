"""The bagging grid as a workflow run, up to `rankings` and whole, against plain_bagging.py."""

import shutil
import tempfile
from pathlib import Path

import pandas as pd
from common import run_workflow, yardstick

LEARNERS = ["mlp", "svm", "knn"]
BAGS = {
    f"bagged-{learner}": {"method": "bagging", "learner": learner, "members": [3, 5, 7, 9]}
    for learner in LEARNERS
}
CONFIG = {
    "datasets": {"grid": {"table": "grid.parquet", "positive": 1}},
    "models": BAGS,
    "studies": {"grid": {"datasets": ["grid"], "models": [*LEARNERS, *BAGS]}},
}


def from_cold(folder: Path, target: str) -> float:
    for kept in ("results", ".snakemake"):
        shutil.rmtree(folder / kept, ignore_errors=True)
    return run_workflow(folder, CONFIG, target)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        plain = yardstick("plain_bagging.py", folder / "grid.parquet", "--write")
        runs = {to: sorted(from_cold(folder, to) for _ in range(3)) for to in ("rankings", "all")}
        ranking = pd.read_csv(folder / "results/grid/ranking.csv")
    ours = ranking.set_index(ranking["model"].str.removeprefix("bagged-"))["accuracy"]
    accuracy = 100 * pd.DataFrame({"plain": plain["accuracy"], "ours": ours})
    accuracy.loc["mean"] = accuracy.mean()
    print(accuracy.round(2))
    print(f"plain {plain['seconds']:.1f} s")
    for target, own in runs.items():
        times = ", ".join(f"{run:.1f} s" for run in own)
        print(f"{target}: {times}; {plain['seconds'] / own[1]:.1f}x at the median")


if __name__ == "__main__":
    main()
