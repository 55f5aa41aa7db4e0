"""`recommended` beside AutoGluon's medium preset, on the same three folds and one core.

    python benchmarks/against_autogluon.py PYTHON_THAT_HAS_AUTOGLUON FOLDER [design | held-out]

AutoGluon's predictions take some hours, and are kept in FOLDER for the next run.
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from table_tasks import DESIGN, HELD_OUT
from threadpoolctl import threadpool_limits

from tumorboard.models import RecommendedClassifier
from tumorboard.naming import slug

FOLDS, RESAMPLES = 3, 200
AUTOGLUON = """
import resource, sys, tempfile
import numpy as np, pandas as pd
from autogluon.tabular import TabularPredictor

def used():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, -1))

table = pd.read_parquet(sys.argv[1])
folds, classes = table.pop("fold"), table["label"].nunique()
found, start = np.zeros((len(table), classes)), used()
for fold in folds.unique():
    with tempfile.TemporaryDirectory() as path:
        metric = "roc_auc" if classes == 2 else "roc_auc_ovr"
        model = TabularPredictor("label", eval_metric=metric, path=path, verbosity=0)
        model.fit(table[folds != fold], presets="medium", num_cpus=1, num_gpus=0)
        found[folds == fold] = model.predict_proba(table[folds == fold])
np.savez(sys.argv[2], probabilities=found, seconds=used() - start, models=model.model_names())
"""


def with_folds(table: pd.DataFrame) -> pd.DataFrame:
    folds = np.zeros(len(table), int)
    splits = StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(table, table["label"])
    for fold, (_, test) in enumerate(splits):
        folds[test] = fold
    return table.copy().assign(fold=folds)


def autogluon(table: pd.DataFrame, python: str, kept: Path) -> tuple[np.ndarray, float]:
    """Its probabilities for each row's test fold, and its CPU seconds."""
    if not kept.exists():
        table.to_parquet(rows := kept.with_suffix(".parquet"))
        subprocess.run([python, "-c", AUTOGLUON, rows, kept], check=True)
    with np.load(kept) as found:
        return found["probabilities"], float(found["seconds"])


def recommended(table: pd.DataFrame) -> tuple[np.ndarray, float]:
    """Likewise."""
    X, y = table.drop(columns=["label", "fold"]), table["label"]
    found, start = np.zeros((len(y), y.nunique())), time.process_time()
    for fold in range(FOLDS):
        test = (table["fold"] == fold).to_numpy()
        model = RecommendedClassifier(random_state=0).fit(X[~test], y[~test])
        found[test] = model.predict_proba(X[test])
    return found, time.process_time() - start


def auc(table: pd.DataFrame, probabilities: np.ndarray) -> float:
    """The mean over the folds and the classes. AutoGluon's scale differs from fold to fold."""
    truth = np.eye(probabilities.shape[1])[table["label"]]
    tests = (table["fold"].to_numpy() == fold for fold in range(FOLDS))
    return float(np.mean([roc_auc_score(truth[test], probabilities[test]) for test in tests]))


def lead_interval(table: pd.DataFrame, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """A 95% interval of our lead, from a bootstrap of the rows within each fold and class."""
    cells, rng = table.groupby(["fold", "label"]).indices.values(), np.random.default_rng(0)
    keys, leads = table[["fold", "label"]], []
    for _ in range(RESAMPLES):
        rows = np.concatenate([rng.choice(own, len(own)) for own in cells])
        leads.append(auc(keys.iloc[rows], ours[rows]) - auc(keys.iloc[rows], theirs[rows]))
    return np.quantile(leads, [0.025, 0.975])


def main(python: str, folder: str, *halves: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    for half in halves or ("design", "held-out"):
        rows = {}
        for name, task in {"design": DESIGN, "held-out": HELD_OUT}[half].items():
            table = with_folds(task().table())
            theirs, their_seconds = autogluon(table, python, Path(folder, f"{slug(name)}.npz"))
            with threadpool_limits(1):
                ours, seconds = recommended(table)
            rows[name] = {
                "rows": len(table),
                "columns": table.shape[1] - 2,
                "classes": ours.shape[1],
                "AutoGluon": auc(table, theirs),
                "recommended": auc(table, ours),
                **dict(zip(("lead from", "to"), lead_interval(table, ours, theirs), strict=True)),
                "their CPU s": their_seconds,
                "our CPU s": seconds,
                "ratio": their_seconds / seconds,
            }
        print(f"== {half}\n{pd.DataFrame(rows).T.round(4).to_string()}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
