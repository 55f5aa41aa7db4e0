"""scikit-learn estimators for any number of classes, and for censored follow-up."""

from importlib import import_module
from typing import Any

# Imported on first use, so that a job pays only for the model that it fits.
_MODULES = {
    "AttentionClassifier": "attention",
    "BaggedClassifier": "bagging",
    "BayesNetClassifier": "bayes_net",
    "BlockClassifier": "blocks",
    "BoostedClassifier": "boosting",
    "C45Classifier": "c45",
    "CalibratedClassifier": "calibration",
    "CoxClassifier": "cox",
    "DNNClassifier": "dnn",
    "DRFClassifier": "presets",
    "EUSBoostClassifier": "eusboost",
    "ForestClassifier": "presets",
    "FusionClassifier": "combined",
    "GBMClassifier": "presets",
    "GLMClassifier": "presets",
    "IBkClassifier": "ibk",
    "ImportedClassifier": "imported",
    "LightGBMClassifier": "lgbm",
    "MarginClassifier": "margins",
    "NeighboursClassifier": "neighbours",
    "NetworkClassifier": "network",
    "NormalScores": "normal_scores",
    "OneAgainstRestClassifier": "against_rest",
    "PerceptronClassifier": "perceptron",
    "PreparedClassifier": "pipeline",
    "Preparer": "prepare",
    "RecommendedClassifier": "recommended",
    "SMOClassifier": "presets",
    "SVMClassifier": "svm",
    "ScoreClassifier": "score",
    "Selector": "selection",
    "StackedClassifier": "combined",
    "TunedClassifier": "tuning",
    "WeightedMarginClassifier": "margins",
    "XGBoostClassifier": "xgb",
    "ZeroRClassifier": "presets",
}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
