import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import norm, rankdata
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale

from helpers import two_classes
from tumorboard.models import RecommendedClassifier
from tumorboard.models.evidence import likeliest_ridges
from tumorboard.models.normal_scores import NormalScores
from tumorboard.models.training import Training


def drawn(rows, columns, variance, seed):
    """Log odds of that variance, from every column."""
    rng = np.random.default_rng(seed)
    X = scale(rng.normal(size=(rows, columns)))
    log_odds = X @ rng.normal(0, np.sqrt(variance / columns), columns)
    return Training(X, (rng.random(rows) < expit(log_odds)).astype(int))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.sampled_from([0.3, 1, 3, 10]), st.integers(0, 100))
def test_the_evidence_finds_the_variance_that_drew_the_data(variance, seed):
    found = [60 * own.C for own in likeliest_ridges(drawn(1500, 60, variance, seed), 60)]
    assert min(found) / 1.1 < variance < 1.1 * max(found)


@pytest.mark.parametrize("variance", [1, 10])
def test_the_chosen_penalty_is_near_a_gaussian_process_own(variance):
    training = drawn(250, 25, variance, 0)
    process = GaussianProcessClassifier(ConstantKernel() * DotProduct(0, "fixed"))
    expected = process.fit(training.X, training.y).kernel_.k1.constant_value
    assert 1 / 3 < likeliest_ridges(training, 25)[1].C / expected < 3


def test_noise_in_many_columns_gives_no_confidence():
    X, y = two_classes(300, 1000, shift=0)
    found = RecommendedClassifier(0).fit(X[:150], y[:150]).predict_proba(X[150:])[:, 1]
    assert np.abs(found - 1 / 3).mean() < 0.06


def test_a_wide_table_shows_an_effect_that_is_not_linear():
    X, _ = two_classes(1600, 250, shift=0)
    y = np.abs(X[:, 7]) > 0.7
    found = RecommendedClassifier(0).fit(X[:1200], y[:1200]).predict_proba(X[1200:])[:, 1]
    assert roc_auc_score(y[1200:], found) > 0.95


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(100, 2000), st.integers(0, 100))
def test_only_long_tails_become_normal_scores(rows, seed):
    rng, steps = np.random.default_rng(seed), np.arange(rows)
    counts = np.exp(rng.normal(0, 2, rows))
    columns = [counts, -counts, counts * (steps % 3 == 0), steps, steps % 10 == 0, 0 * steps]
    X = scale(np.column_stack(columns))
    found = NormalScores().fit(X).replace_in(X.copy())
    expected = scale(norm.ppf((rankdata(X[:, :3], axis=0) - 0.5) / rows))
    assert np.abs(found[:, :3] - expected).mean(axis=0).max() < 0.07
    assert np.array_equal(found[:, 3:], X[:, 3:])


@pytest.mark.parametrize("columns", [10, 150])
def test_counts_do_as_well_as_their_logarithms(columns):
    table = drawn(1300, columns, 4, 0)
    aucs = []
    for X in (table.X, np.exp(2 * table.X)):
        model = RecommendedClassifier(0).fit(X[:300], table.y[:300])
        aucs.append(roc_auc_score(table.y[300:], model.predict_proba(X[300:])[:, 1]))
    assert aucs[1] == pytest.approx(aucs[0], abs=0.01)


def test_it_is_at_least_autogluons_equal_on_metabrics_genes(shared):
    table = pd.read_csv(shared / "data/metabric.csv.gz", low_memory=False)
    table = table[table["neoplasm_histologic_grade"].notna()]
    X, y = table.iloc[:, 31:520].to_numpy(), table["neoplasm_histologic_grade"] == 3
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    found = cross_val_predict(RecommendedClassifier(0), X, y, cv=folds, method="predict_proba")
    # AutoGluon's medium preset has 0.823 on these folds.
    assert roc_auc_score(y, found[:, 1]) > 0.825
