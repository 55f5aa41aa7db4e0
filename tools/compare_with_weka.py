"""Compare four learners with Debian's `weka` on more than two classes, over five folds.

Usage: python tools/compare_with_weka.py [metabric.csv.gz]

It needs a JDK. It rewrites tests/fixtures/weka_classes.csv, with WEKA's calls on wine and iris.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris, load_wine
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from tumorboard import models

FIXTURE = Path(__file__).parents[1] / "tests/fixtures/weka_classes.csv"
JAVA = Path(__file__).resolve().with_name("WekaCalls.java")
LEARNERS = {
    "trees.J48": models.C45Classifier,
    "bayes.BayesNet": models.BayesNetClassifier,
    "functions.SMO": models.SMOClassifier,
    "lazy.IBk": models.IBkClassifier,
}


def weka_calls(learner: str, X: np.ndarray, y: np.ndarray, fold_of: np.ndarray) -> np.ndarray:
    """For each row, its call by itself and its call after the fold's earlier rows."""
    header = ["@relation table", *(f"@attribute f{c} numeric" for c in range(X.shape[1]))]
    header += [f"@attribute y {{{','.join(map(str, np.unique(y)))}}}", "@data"]
    lines = np.array([",".join(map(str, [*row, label])) for row, label in zip(X, y, strict=True)])
    calls = np.empty((len(y), 2), int)
    with tempfile.TemporaryDirectory() as scratch:
        for is_test in (fold_of == fold for fold in np.unique(fold_of)):
            for name, rows in (("train", ~is_test), ("test", is_test)):
                Path(scratch, f"{name}.arff").write_text("\n".join([*header, *lines[rows]]))
            command = ["java", "-cp", "/usr/share/java/weka.jar", JAVA, learner]
            printed = subprocess.check_output([*command, "train.arff", "test.arff"], cwd=scratch)
            calls[is_test] = np.loadtxt(printed.splitlines(), int)
    return calls


def compared(name: str, X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame({"dataset": name, "fold": np.arange(len(y)) % 5})
    for learner, ours in LEARNERS.items():
        alone, table[learner] = weka_calls(learner, X, y, table["fold"].to_numpy()).T
        calls = cross_val_predict(ours(), X, y, cv=PredefinedSplit(table["fold"]))
        print(
            f"{name}, {learner}: {np.mean(calls == alone):.2%} of {len(y)} rows agree with WEKA's "
            f"call of each alone, and {np.mean(calls == table[learner]):.2%} with its calls in turn"
        )
    return table


def main() -> None:
    tables = {"wine": load_wine(return_X_y=True), "iris": load_iris(return_X_y=True)}
    pd.concat(compared(name, *data) for name, data in tables.items()).to_csv(FIXTURE, index=False)
    for path in sys.argv[1:]:
        table = pd.read_csv(path, low_memory=False)
        subtype = table["pam50_+_claudin-low_subtype"]
        genes = table.loc[subtype != "NC", "brca1":].iloc[:, :20]
        compared("metabric", genes.to_numpy(), pd.factorize(subtype[subtype != "NC"])[0])


if __name__ == "__main__":
    main()
