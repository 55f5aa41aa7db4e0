import pickle

import numpy as np
import pytest
from building import CLASSIFIERS, made, with_gaps_and_categories
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from helpers import two_classes
from tumorboard import models
from tumorboard.data.folds import TooFewGroupsError, kfold
from tumorboard.models.limits import TooLargeError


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
    chosen = made("svm", tune={"C": [1e-3, 1]}).fit(X, y).estimator_.best_params_
    assert chosen == {"estimator__C": 1}


@pytest.mark.parametrize("classes", [2, 3])
def test_tuning_selects_and_scales_within_its_folds_as_a_pipeline_does(classes):
    y, grid = np.arange(90) % classes, [0.01, 0.1, 1, 10]
    X = np.random.default_rng(0).normal(size=(90, 40)) + 0.25 * y[:, None]
    rng = np.random.default_rng(np.random.RandomState(0).randint(2**31))
    plain = GridSearchCV(
        make_pipeline(SelectKBest(k=8), StandardScaler(), LogisticRegression()),
        {"logisticregression__C": grid},
        scoring="neg_brier_score",
        cv=PredefinedSplit(kfold(y, np.arange(90), 5, rng)),
    ).fit(X, y)
    ours = made("logistic", tune={"C": grid}, select={"method": "anova", "features": 8}).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), plain.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize(
    ("method", "entry"), [("logistic", {"tune": {"C": [0.001, 100]}}), ("svm", {"calibrate": True})]
)
def test_a_selection_from_noise_makes_no_model_confident(method, entry):
    model, scores = made(method, select={"method": "anova", "features": 10}, **entry), []
    for seed in range(4):
        X, y = two_classes(400, 500, seed, shift=0)
        scores.append(brier_score_loss(y[60:], model.fit(X[:60], y[:60]).predict_proba(X[60:])))
    assert np.mean(scores) < 0.26


@pytest.mark.parametrize("ensemble", ["bagging", "rusboost"])
def test_a_tuned_and_calibrated_learner_can_be_a_member(ensemble):
    X, y = two_classes(120, 3, shift=2)
    table = with_gaps_and_categories(X)
    learner = {"method": "svm", "calibrate": True, "tune": {"C": [0.5, 2]}}
    size = {"members" if ensemble == "bagging" else "rounds": 2}
    model = made(ensemble, {"l": learner}, learner="l", **size).fit(table[:80], y[:80])
    assert model.score(table[80:], y[80:]) > 0.8


def test_no_draw_leaves_a_tuned_member_too_few_patients_unless_all_the_rows_do():
    X, _ = two_classes(40)
    y, tuned = np.r_[2, 2, np.arange(38) % 2], {"method": "knn", "tune": {"n_neighbors": [1, 3]}}
    bag = made("bagging", {"l": tuned}, learner="l").fit(X, y)
    assert not bag.estimator_.counts_[:, :2].all()
    assert bag.predict_proba(X)[:2, 2].all()
    with pytest.raises(TooFewGroupsError):
        bag.fit(X[1:], y[1:])


def test_the_leak_of_preparing_on_other_rows_reaches_the_members_of_a_fusion():
    X, y = two_classes()
    model = made("fusion", learners=["logistic", "knn"], search="fixed")
    for member in model.fit(X[:30], y[:30], prepare_on=(X, y)).estimator_.estimators_:
        np.testing.assert_allclose(member.prepared(X), scale(X))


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


def test_recommended_is_a_plain_ridge_on_images_and_sees_interactions_on_narrow():
    X, y = two_classes(60, 300, shift=0.2)
    model = models.RecommendedClassifier(random_state=0).fit(
        X, y, groups=2 * (np.arange(60) // 12) + y
    )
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
    with pytest.raises(TooLargeError, match=r"100,00\d") as refusal:
        made(method=method, **{"epochs": 5000} if method == "dnn" else {}).fit(X, y)
    assert set(pickle.loads(pickle.dumps(refusal.value)).instead) < set(CLASSIFIERS) - {method}
