"""Restyling the default studies' figures, and the statistics of a study of BreakHis's size."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from common import ROOT, run_workflow
from threadpoolctl import threadpool_limits

from tumorboard.evaluation.metrics import fold_scores
from tumorboard.findings.study import find

MODELS, IMAGES, PATIENTS = 180, 2000, 70
SETTINGS = {"metric": "accuracy", "alpha": 0.05, "design": "corrected", "resamples": 2000}
SETTINGS["voters"] = ["accuracy", "precision", "sensitivity", "f1"]


def statistics() -> float:
    rng = np.random.default_rng(0)
    patient = rng.integers(PATIENTS, size=IMAGES)
    panel = {"dataset": "d", "evaluation": "e", "optimistic": False}
    rows = pd.DataFrame({"sample": range(IMAGES), "patient": patient, "label": patient % 3 > 0})
    rows = rows.assign(**panel, features="f", repeat=0, fold=patient % 5).astype({"label": int})
    predictions, folds, fits = [], [], []
    for model in map(str, range(MODELS)):
        probability = (0.3 * rows["label"] + 0.7 * rng.random(IMAGES)).to_numpy()
        predictions.append(
            rows.assign(model=model, probability=probability, predicted=1 * (probability > 0.5))
        )
        folds.append(
            fold_scores(predictions[-1]).assign(**panel, features="f", model=model, member=0)
        )
        facts = {"model": model, "method": "svm", "seconds": 1}
        fits.append({"features": "f", "models": [facts], "details": {}})
    panel |= {"fits": fits, "test_train_ratio": 0.25, "protocol": {"scheme": "kfold"}}
    panel["samples"] = np.bincount(rows["label"]).tolist()
    start = time.perf_counter()
    with threadpool_limits(1):
        find(
            pd.concat(folds), pd.concat(predictions), rows[["dataset", "sample"]], [panel], SETTINGS
        )
    return time.perf_counter() - start


def main() -> None:
    print(f"statistics of {MODELS} models x {IMAGES:,} images: {statistics():.1f} s")
    default = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    with tempfile.TemporaryDirectory() as folder:
        print(f"the default studies: {run_workflow(Path(folder), default):.1f} s")
        print(f"nothing to do: {run_workflow(Path(folder), default):.1f} s")
        for figures in ({"font_size": 9}, {"format": "pdf"}, {"format": "png"}):
            print(f"{figures}: {run_workflow(Path(folder), default | {'figures': figures}):.1f} s")


if __name__ == "__main__":
    main()
