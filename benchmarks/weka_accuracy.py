"""Each learner's accuracy over 10 x 10 folds against WEKA's, from a run of the fusion paper.

Usage: python benchmarks/weka_accuracy.py results/fusion/predictions.parquet
"""

import sys

import numpy as np
import pandas as pd
from common import shared

LEARNERS = {
    "BayesNet": "bayes_net",
    "SMO": "smo",
    "RF100": "random_forest",
    "J48": "c45",
    "IBk": "ibk",
    "ZeroR": "zero_r",
    "MLP": "perceptron",
}


def main() -> None:
    predictions = pd.read_parquet(sys.argv[1])
    predictions["right"] = 100.0 * (predictions["label"] == predictions["predicted"])
    repeats = predictions.groupby(["dataset", "evaluation", "model", "repeat"])["right"].mean()
    ours = repeats.groupby(level=[0, 1, 2]).agg(ours="mean", our_error="sem").reset_index()
    weka = pd.read_csv(shared() / "reference/weka/cv_summary.csv")
    # The paper's protocol imputes first and keeps WPBC's time. The leak-free one does neither.
    is_paper = weka["prep"] == "paper"
    weka = weka[weka["dataset"] != np.where(is_paper, "wpbc_notime", "wpbc")]
    weka = weka.assign(
        model=weka["learner"].map(LEARNERS),
        evaluation=np.where(weka["prep"] == "paper", "as-published", "leak-free"),
        dataset=weka["dataset"].str.removesuffix("_notime"),
    )
    both = weka.merge(ours).set_index(["dataset", "evaluation", "model"])
    error = np.hypot(both["our_error"], both["sd_repeats"] / np.sqrt(both["repeats"]))
    both = both.assign(gap=both["ours"] - both["mean"], allowed=np.maximum(1.5, 3 * error))
    both["within"] = both["gap"].abs() <= both["allowed"]
    print(both[["mean", "ours", "gap", "allowed", "within"]].round(2).to_string())


if __name__ == "__main__":
    main()
