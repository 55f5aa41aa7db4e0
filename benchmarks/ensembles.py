"""Each ensemble against scikit-learn's or imbalanced-learn's, with the same learner in both."""

import warnings

import pandas as pd
from common import ROWS, fit_and_predict
from imblearn.ensemble import BalancedBaggingClassifier, RUSBoostClassifier
from imblearn.over_sampling import RandomOverSampler
from sklearn import ensemble
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from tumorboard import models
from tumorboard.models import BaggedClassifier, BoostedClassifier
from tumorboard.models.base import seeded

MEMBERS = 10
TREE = DecisionTreeClassifier()
# scikit-learn's boosting stops at the first tree that makes no error.
SHALLOW = DecisionTreeClassifier(max_depth=2)
THREE = [TREE, LogisticRegression(), KNeighborsClassifier()]
NAMED = [(str(number), learner) for number, learner in enumerate(THREE)]


def bags(ours, theirs) -> tuple:
    return BaggedClassifier(ours, MEMBERS), ensemble.BaggingClassifier(theirs, MEMBERS)


def balanced_bags(ours: str, theirs=None) -> tuple:
    return (
        BaggedClassifier(TREE, MEMBERS, sampler=ours),
        BalancedBaggingClassifier(TREE, MEMBERS, sampler=theirs),
    )


PAIRS = {
    "bagged trees": bags(TREE, TREE),
    "bagged logistic": bags(LogisticRegression(), LogisticRegression()),
    "bagged SVMs": bags(models.SVMClassifier(), SVC()),
    "bagged KNNs": bags(models.NeighboursClassifier(), KNeighborsClassifier()),
    "bagged MLPs": bags(models.NetworkClassifier(), MLPClassifier()),
    "UnderBagging": balanced_bags("under"),
    "OverBagging": balanced_bags("over", RandomOverSampler()),
    "Roughly Balanced": balanced_bags("roughly_balanced"),
    "AdaBoost": (
        BoostedClassifier(SHALLOW, MEMBERS),
        ensemble.AdaBoostClassifier(SHALLOW, n_estimators=MEMBERS),
    ),
    "RUSBoost": (
        BoostedClassifier(SHALLOW, MEMBERS, "under"),
        RUSBoostClassifier(SHALLOW, n_estimators=MEMBERS),
    ),
    "fusion": (models.FusionClassifier(THREE), ensemble.VotingClassifier(NAMED, voting="soft")),
    "stacking": (models.StackedClassifier(THREE), ensemble.StackingClassifier(NAMED)),
    "drf": (models.DRFClassifier(), ensemble.RandomForestClassifier(50, max_depth=20)),
}


def compare(pair: tuple, rows: int) -> dict[str, float]:
    ours, theirs = (fit_and_predict(seeded(model, 0), rows) for model in pair)
    return ours | {"peer s": theirs["s"], "ratio": theirs["s"] / ours["s"]}


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    table = {
        name: {(rows, key): value for rows in ROWS for key, value in compare(pair, rows).items()}
        for name, pair in PAIRS.items()
    }
    print(pd.DataFrame(table).T.to_string(float_format="{:.3g}".format))


if __name__ == "__main__":
    main()
