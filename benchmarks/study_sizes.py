"""Each kind of outcome and of data, from `init` to `predict`, at three sizes.

    python benchmarks/study_sizes.py [NAME ...]

The data are drawn. The last column has the three steps of the run that took the most CPU time.
"""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import drawn_table, run_predict, stage_usage, timed

TUMORBOARD = Path(sys.executable).with_name("tumorboard")
TILES, WIDTH = 200, 768


@dataclass
class Kind:
    """How its file is written for a number of patients, and what `init` is told."""

    write: Callable[[int, Path], None]
    file: str
    flags: list[str]
    sizes: tuple[int, int, int]


def patients(rows: int, columns: int = 30) -> pd.DataFrame:
    X, y = drawn_table(rows, columns)
    table = pd.DataFrame(X.round(3)).add_prefix("marker_")
    return table.assign(patient=[f"P{row}" for row in range(rows)], label=y)


def subtypes(rows: int, file: Path) -> None:
    table = patients(rows)
    noisy = table.iloc[:, :5] + np.random.default_rng(0).normal(0, 4, (rows, 5))
    table.assign(label=noisy.idxmax(axis=1).str.replace("marker", "type")).to_excel(
        file, index=False
    )


def follow_up(rows: int, file: Path) -> None:
    table, rng = patients(rows), np.random.default_rng(0)
    event, censored = rng.exponential(12 - 8 * table["label"]), rng.uniform(1, 15, rows)
    table["label"], table["years"] = (event < censored).astype(int), np.fmin(event, censored)
    table.to_csv(file, index=False)


def genes(columns: int, file: Path) -> None:
    patients(400, columns).to_csv(file, index=False)


def embeddings(slides: int, file: Path) -> None:
    rng, sheet = np.random.default_rng(0), patients(slides, 1)[["patient", "label"]]
    for name, label in sheet.itertuples(index=False):
        tiles = rng.standard_normal((TILES, WIDTH), np.float32)
        tiles[:10, :20] += label
        np.save(file.with_name(f"{name}.npy"), tiles)
    sheet.assign(path=sheet["patient"] + ".npy").to_csv(file, index=False)


KINDS = {
    "subtypes": Kind(subtypes, "t.xlsx", [], (200, 2000, 20_000)),
    "follow-up": Kind(
        follow_up, "t.csv", ["--time", "years", "--horizon", "5"], (200, 2000, 20_000)
    ),
    "genes": Kind(genes, "t.csv", [], (200, 2000, 20_000)),
    "embeddings": Kind(embeddings, "t.csv", [], (25, 100, 400)),
}


def measure(kind: Kind, size: int, folder: Path) -> dict[str, object]:
    def command(*words: str) -> float:
        return timed(
            lambda: subprocess.run(
                [TUMORBOARD, *words], cwd=folder, check=True, capture_output=True
            )
        )

    kind.write(size, folder / kind.file)
    found = {"init (s)": command("init", kind.file, *kind.flags), "run (s)": command("run")}
    usage = stage_usage(folder)
    return found | {
        "predict (s)": run_predict(folder, "results/mine/model", kind.file)["s"],
        "MB": usage["MB"].max(),
        "CPU s": usage["CPU s"].nlargest(3).round(1).to_dict(),
    }


def main(names: list[str]) -> None:
    for name in names or KINDS:
        rows = {}
        for size in KINDS[name].sizes:
            with TemporaryDirectory() as scratch:
                rows[name, size] = measure(KINDS[name], size, Path(scratch))
        print(pd.DataFrame.from_dict(rows, "index").round(1).to_string(), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
