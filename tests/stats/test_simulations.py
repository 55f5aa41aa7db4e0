"""The statistics against a known truth. Every model is really fitted, on clustered patients."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tumorboard.data.folds import kfold
from tumorboard.evaluation.metrics import METRICS, fold_scores
from tumorboard.findings.predictions import Predictions
from tumorboard.findings.resampling import Resampler
from tumorboard.stats import scott_knott

COLUMNS = 4


def cohort(rng, patients, shifts, shared=0.0):
    """One to eight samples per patient. Each model has columns of its own, of a given signal.

    `shared` is the part of a patient's variance that all models' columns have in common.
    """
    patient = np.repeat(np.arange(patients), rng.integers(1, 9, patients))
    y = (rng.random(patients) < 0.5).astype(int)[patient]
    common, *each = rng.normal(size=(1 + len(shifts), patients, COLUMNS))[:, patient]
    own = np.sqrt(shared) * common + np.sqrt(1 - shared) * np.array(each)
    noise = 0.5 * rng.normal(size=own.shape)
    return own + noise + np.multiply.outer(shifts, y)[..., None], y, patient


def nearest_mean(X, y, new):
    negative, positive = (X[:, y == side].mean(axis=1, keepdims=True) for side in (0, 1))
    return expit(((new - (negative + positive) / 2) * (positive - negative)).sum(axis=2))


def cross_validated(rng, X, y, patient, repeats):
    """For each fold: its repeat, its number, its rows, and each model's probabilities."""
    for repeat in range(repeats):
        fold_of = kfold(y, patient, 5, rng)
        for fold in range(5):
            test = fold_of == fold
            yield (
                repeat,
                fold,
                np.flatnonzero(test),
                nearest_mean(X[:, ~test], y[~test], X[:, test]),
            )


def resampled(rng, X, y, patient, repeats, with_all_metrics):
    repeat, fold, rows, probability = zip(
        *cross_validated(rng, X, y, patient, repeats), strict=True
    )
    keys = np.repeat([repeat, fold], list(map(len, rows)), axis=1)
    accuracy = np.mean(
        [((p > 0.5) == y[r]).mean(axis=1) for r, p in zip(rows, probability, strict=True)], 0
    )
    rows, probability = (
        np.concatenate(rows),
        {("", m): p for m, p in enumerate(np.hstack(probability))},
    )
    table = pd.DataFrame(
        {"repeat": keys[0], "fold": keys[1], "patient": patient[rows], "label": y[rows]}
    )
    predicted = {key: (p > 0.5).astype(int) for key, p in probability.items()}
    means = pd.DataFrame({"features": "", "model": range(len(X)), "accuracy": accuracy})
    if with_all_metrics:
        scores = fold_scores(
            table.assign(probability=probability["", 0], predicted=predicted["", 0])
        )
        means = means.assign(**scores[METRICS].mean())
    return Resampler(Predictions(table, probability, predicted), 200), means


@cache
def expected_accuracy(patients, shift):
    """On new patients, over training sets of the size of a fold's."""
    rng, accuracies = np.random.default_rng(1), []
    for _ in range(1000):
        (X, y, _), (new, truth, _) = (
            cohort(rng, patients * 4 // 5, [shift]),
            cohort(rng, 300, [shift]),
        )
        accuracies.append(np.mean((nearest_mean(X, y, new) > 0.5) == truth))
    return np.mean(accuracies)


@pytest.mark.parametrize(
    ("patients", "shift", "repeats"), [(40, 0.8, 1), (40, 0.8, 5), (150, 1.3, 1)]
)
def test_intervals_cover_the_expected_accuracy(patients, shift, repeats):
    rng, truth, covered = np.random.default_rng(0), expected_accuracy(patients, shift), []
    for _ in range(500):
        resampler, means = resampled(rng, *cohort(rng, patients, [shift]), repeats, True)
        bounds = resampler.intervals(means).iloc[0]
        covered.append(bounds["accuracy_lower"] <= truth <= bounds["accuracy_upper"])
    print(f"{patients} patients, {repeats} repeats: coverage {np.mean(covered):.3f}")
    assert 0.90 <= np.mean(covered) <= 0.98


def clusters(rng, patients, shifts, repeats, shared=0.0):
    X, y, patient = cohort(rng, patients, shifts, shared)
    folds = cross_validated(rng, X, y, patient, repeats)
    scores = [((probability > 0.5) == y[rows]).mean(axis=1) for _, _, rows, probability in folds]
    return scott_knott(scores, design="corrected", test_train_ratio=1 / 4)


@pytest.mark.parametrize("repeats", [1, 10])
def test_scott_knott_seldom_splits_equal_models(repeats):
    rng = np.random.default_rng(0)
    split = np.mean([clusters(rng, 100, [0.8] * 6, repeats).max() > 1 for _ in range(500)])
    print(f"{repeats} repeats: split in {split:.3f}")
    assert split <= 0.10


# With one repeat and models that share no errors at all, the corrected test falls short of this.
@pytest.mark.parametrize(("repeats", "shared"), [(1, 0.5), (10, 0.5), (10, 0)])
def test_scott_knott_finds_a_model_that_is_ten_points_better(repeats, shared):
    assert expected_accuracy(500, 1.157) - expected_accuracy(500, 0.754) == pytest.approx(
        0.1, abs=0.003
    )
    rng = np.random.default_rng(0)
    found = np.mean(
        [
            (clusters(rng, 500, [1.157] + [0.754] * 5, repeats, shared)[1:] > 1).all()
            for _ in range(500)
        ]
    )
    print(f"{repeats} repeats, {shared} shared: found alone in {found:.3f}")
    assert found >= 0.8


def test_picking_the_best_of_fifty_equal_models_is_scored_without_bias():
    rng, truth, own, corrected = np.random.default_rng(0), expected_accuracy(100, 0.8), [], []
    for _ in range(500):
        resampler, means = resampled(rng, *cohort(rng, 100, [0.8] * 50), 1, False)
        resampler.counts = resampler.counts[:30]
        own.append(means["accuracy"].max())
        corrected.append(resampler.after_selection(means, "accuracy"))
    print(f"bias {np.mean(own) - truth:+.4f}, corrected {np.mean(corrected) - truth:+.4f}")
    assert np.mean(own) - truth > 0.05
    assert abs(np.mean(corrected) - truth) < 0.01
