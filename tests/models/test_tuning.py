import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.preprocessing import scale

from helpers import two_classes
from tumorboard import models
from tumorboard.config.models import Models
from tumorboard.data.folds import kfold
from tumorboard.errors import InputError
from tumorboard.models.base import seeded
from tumorboard.models.recipes import build


def made(**entry):
    return seeded(build(Models({"m": entry}).named("m", "").recipe), 0)


def test_tuning_is_a_grid_search_on_folds_of_whole_patients():
    X, y = two_classes(60, 40, shift=0.2)
    patients, grid = np.repeat(np.arange(60), 3), {"C": [0.001, 0.03, 1, 30]}
    X, y = X[patients], y[patients]
    rng = np.random.default_rng(np.random.RandomState(0).randint(2**31))
    folds = PredefinedSplit(kfold(y, patients, 5, rng))
    plain = GridSearchCV(LogisticRegression(), grid, scoring="neg_brier_score", cv=folds).fit(X, y)
    tuned = models.TunedClassifier(LogisticRegression(), grid, random_state=0)
    assert tuned.fit(X, y, patients).best_params_ == plain.best_params_
    assert tuned.fit(X, y).best_params_["C"] > plain.best_params_["C"]
    assert made(method="svm", tune={"C": [1e-3, 1]}).fit(X, y).estimator_.best_params_ == {"C": 1}


@pytest.mark.parametrize("method", ["logistic", "mlp", "c45", "drf", "bagging"])
def test_a_patient_with_many_samples_counts_once(method):
    # At x = 1 lie one of ten positive patients, with 91 of their 100 samples, and half of the rest.
    patients = np.r_[np.zeros(91, int), 1:110]
    X, y = ((patients == 0) | (patients >= 60))[:, None] * 1.0, (patients < 10).astype(int)
    options = {"learning_rate_init": 0.01, "batch_size": 100} if method == "mlp" else {}
    by_row, by_patient = (
        made(method=method, weight_patients=on, **options)
        .fit(X, y, patients)
        .predict_proba(X)[0, 1]
        for on in (False, True)
    )
    assert (by_row, by_patient) == pytest.approx((91 / 141, 10 / 60), abs=0.06)


def test_recommended_is_a_plain_ridge_on_wide_input_and_sees_interactions_on_narrow():
    X, y = two_classes(60, 300, shift=0.2)
    model = models.RecommendedClassifier(random_state=0).fit(X, y)
    plain = [
        LogisticRegression(C=C / 300).fit(scale(X), y).predict_proba(scale(X)) for C in (1, 10, 100)
    ]
    np.testing.assert_allclose(model.predict_proba(X), np.mean(plain, axis=0), atol=1e-2)
    X, _ = two_classes(600, 3, shift=0)
    y = X[:, 0] * X[:, 1] > 0
    assert model.fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.85


@pytest.mark.parametrize("method", ["svm", "smo", "ibk", "eusboost", "perceptron", "dnn"])
def test_too_many_rows_are_refused_by_name(method):
    X, y = two_classes(100_001, 70)
    with pytest.raises(InputError, match=r"100,00\d"):
        made(method=method, **{"epochs": 500} if method == "dnn" else {}).fit(X, y)
