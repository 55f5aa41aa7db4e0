"""The tabular learners and ensembles on WDBC, against WEKA (Debian's `weka`) and scikit-learn."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import run_workflow, timed
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import StackingClassifier
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit
from threadpoolctl import threadpool_limits

from tumorboard import models

X, Y = load_breast_cancer(return_X_y=True)
WEKA_JAR = "/usr/share/java/weka.jar"
SEVEN = ["bayes_net", "smo", "random_forest", "c45", "perceptron", "ibk", "zero_r"]


def against_weka(model, weka_class: str, runs: int, scratch: Path) -> tuple[float, float]:
    header = [f"@attribute f{column} numeric" for column in range(X.shape[1])]
    rows = [",".join(map(str, [*row, label])) for row, label in zip(X, Y, strict=True)]
    arff = scratch / "wdbc.arff"
    arff.write_text("\n".join(["@relation wdbc", *header, "@attribute y {0,1}", "@data", *rows]))
    timer = Path(__file__).with_name("WekaTimer.java")
    command = ["java", "-cp", WEKA_JAR, timer, arff, f"weka.classifiers.{weka_class}", str(runs)]
    weka = float(subprocess.run(command, check=True, capture_output=True, text=True).stdout)

    def ten_folds():
        for train, test in StratifiedKFold(10, shuffle=True).split(X, Y):
            model.fit(X[train], Y[train]).predict(X[test])

    return weka, float(np.median([timed(ten_folds) for _ in range(2 * runs)][runs:]))


def stacking() -> tuple[float, float]:
    """Four meta-learners over five splits, with the same learners on both sides."""
    kinds = [models.GBMClassifier, models.DRFClassifier, models.GLMClassifier, models.DNNClassifier]
    learners = [kind(random_state=0).fit(X, Y) for kind in kinds]
    named = [(str(number), learner) for number, learner in enumerate(learners)]
    splits = list(StratifiedShuffleSplit(5, test_size=0.2, random_state=0).split(X, Y))

    def plain():
        for train, test in splits:
            for meta in learners:
                StackingClassifier(named, meta, cv=5).fit(X[train], Y[train]).predict_proba(X[test])

    def ours():
        for train, test in splits:
            models.StackedClassifier(learners, learners).fit(X[train], Y[train]).meta_probabilities(
                X[test]
            )

    return timed(plain), timed(ours)


def all_fusions(scratch: Path) -> tuple[float, float]:
    """Workflow runs: the seven learners' outer and inner fits, and then everything else too."""
    config = {
        "models": {"every": {"method": "fusion", "learners": SEVEN, "search": "all"}},
        "studies": {"s": {"datasets": ["wdbc"], "models": ["every"], "evaluation": {"folds": 10}}},
    }
    fits = run_workflow(scratch, config, "--until", "fit")
    return fits, fits + run_workflow(scratch, config, "--until", "combine")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        scratch = Path(folder)
        perceptron = models.PerceptronClassifier(), "functions.MultilayerPerceptron"
        rows = {
            "c45, against J48": against_weka(models.C45Classifier(), "trees.J48", 31, scratch),
            "perceptron, against WEKA's": against_weka(*perceptron, 1, scratch),
            "stacking, against four StackingClassifiers": stacking(),
            "127 fusions, against the fits alone": all_fusions(scratch),
        }
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["peer (s)", "ours (s)"])
    print(table.assign(ratio=table["peer (s)"] / table["ours (s)"]).round(3))


if __name__ == "__main__":
    main()
