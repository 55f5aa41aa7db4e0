"""Each stage of an image study, and `tumorboard predict`, at three sizes that are tenfold apart."""

import tempfile
from pathlib import Path

import pandas as pd
from common import run_predict, run_workflow, stage_usage
from stand_in import build_stand_in

DATASET = {"images": "images.csv", "patient": "patient", "positive": "M"}
STUDY = {"datasets": ["images"], "features": ["mobilenet_v2"], "models": ["logistic"], "apply": {}}
CONFIG = {"datasets": {"images": DATASET}, "studies": {"s": STUDY}}


def measure(folder: Path, every: int) -> pd.DataFrame:
    sheet = build_stand_in(folder, every).rename(columns={"class": "label", "slide": "patient"})
    sheet[["path", "label", "patient"]].to_csv(folder / "images.csv", index=False)
    run_workflow(folder, CONFIG, "--until", "download")
    seconds = run_workflow(folder, CONFIG)
    table = stage_usage(folder).rename(columns={"CPU s": "s"}).drop("download")
    table.loc["the whole run (wall)"] = [seconds, table["MB"].max()]
    table.loc["tumorboard predict (wall)"] = run_predict(folder, "results/s/model", "images.csv")
    return pd.concat({f"{len(sheet)} images": table}, axis=1)


def main() -> None:
    tables = []
    for every in (100, 10, 1):
        with tempfile.TemporaryDirectory() as folder:
            tables.append(measure(Path(folder), every))
    table = pd.concat(tables, axis=1)
    for unit in ("s", "MB"):
        sizes = table.xs(unit, axis=1, level=1)
        table["last tenfold", unit] = sizes.iloc[:, 2] / sizes.iloc[:, 1]
    print(table.round(2).to_string())


if __name__ == "__main__":
    main()
