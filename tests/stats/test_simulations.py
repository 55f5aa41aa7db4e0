"""The statistics against a known truth. Every model is really fitted, on clustered patients."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from tumorboard.config.settings import Ranking
from tumorboard.data.folds import kfold
from tumorboard.evaluation.predictions import Predictions
from tumorboard.findings.context import Ranked
from tumorboard.findings.resampling import Resampler
from tumorboard.findings.winners_curse import after_selection
from tumorboard.outcomes.horizon import EventByHorizon
from tumorboard.outcomes.judged import both_sides
from tumorboard.outcomes.two_classes import TwoClasses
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


def predicted(rng, X, y, patient, repeats):
    repeat, fold, rows, probability = zip(
        *cross_validated(rng, X, y, patient, repeats), strict=True
    )
    repeat, fold = np.repeat([repeat, fold], list(map(len, rows)), axis=1)
    rows = np.concatenate(rows)
    table = {
        "repeat": repeat,
        "fold": fold,
        "sample": rows,
        "group": patient[rows],
        "label": y[rows],
    }
    by_model = {("", m): both_sides(p) for m, p in enumerate(np.hstack(probability))}
    return Predictions(TwoClasses("y", ["0", "1"]), pd.DataFrame(table), by_model)


def accuracy_by_fold(predictions):
    """The pseudo-values of accuracy, folds x models, in the closed form that it has."""
    right = (
        np.array([p[:, 1] > 0.5 for p in predictions.probability.values()])
        == predictions.truth.label
    )
    total, count = right.sum(axis=1), right.shape[1]
    others = [
        (total - right[:, rows].sum(axis=1)) / (count - len(rows))
        for rows in predictions.folds.values()
    ]
    return right.mean(axis=1) + (len(others) - 1) * (np.mean(others, axis=0) - others)


def test_the_closed_form_is_what_the_workflow_tests():
    rng = np.random.default_rng(0)
    predictions = predicted(rng, *cohort(rng, 40, [0.8]), 2)
    values = predictions.pseudo_values(predictions.judged(predictions.probability["", 0]))
    np.testing.assert_allclose(values["accuracy"], accuracy_by_fold(predictions)[:, 0])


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
        own = predicted(rng, *cohort(rng, patients, [shift]), repeats)
        bounds = Resampler(own, 200).with_intervals(own.judged(own.probability["", 0]))
        covered.append(bounds["accuracy_lower"] <= truth <= bounds["accuracy_upper"])
    print(f"{patients} patients, {repeats} repeats: coverage {np.mean(covered):.3f}")
    assert 0.90 <= np.mean(covered) <= 0.98


def clusters(rng, patients, shifts, repeats, shared=0.0):
    scores = accuracy_by_fold(predicted(rng, *cohort(rng, patients, shifts, shared), repeats))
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


def ranked(predictions, metric, voters):
    values = [
        predictions.pseudo_values(predictions.judged(own)).assign(
            features="", model=key[1], member=0
        )
        for key, own in predictions.probability.items()
    ]
    panel = SimpleNamespace(splits=SimpleNamespace(test_train_ratio=1 / 4))
    settings = Ranking(metric, 0.05, "corrected", 30, voters)
    return Ranked(panel, predictions, pd.concat(values), None, settings)


def test_picking_the_best_of_fifty_equal_models_is_scored_without_bias():
    rng, truth, own, corrected = np.random.default_rng(0), expected_accuracy(100, 0.8), [], []
    panel, settings = SimpleNamespace(), Ranking("accuracy", 0.05, "corrected", 30, ["accuracy"])
    keys = pd.MultiIndex.from_product(
        [[0], range(5), [""], range(50), [0]],
        names=["repeat", "fold", "features", "model", "member"],
    ).to_frame(index=False)
    for _ in range(500):
        predictions = predicted(rng, *cohort(rng, 100, [0.8] * 50), 1)
        by_fold = accuracy_by_fold(predictions)
        study = Ranked(panel, predictions, keys.assign(accuracy=by_fold.ravel()), None, settings)
        own.append(by_fold.mean(axis=0).max())
        corrected.append(min(after_selection(study), own[-1]))
    print(f"bias {np.mean(own) - truth:+.4f}, corrected {np.mean(corrected) - truth:+.4f}")
    assert np.mean(own) - truth > 0.05
    assert abs(np.mean(corrected) - truth) < 0.01


def test_the_correction_follows_voters_that_pull_against_the_metric():
    rng, gaps = np.random.default_rng(0), []
    for _ in range(20):
        X, y, patient = cohort(rng, 100, [0.8])
        predictions = predicted(rng, X, y, patient, 1)
        risk = predictions.probability["", 0][:, 1]
        # One model at five thresholds, of which the voter always takes the least sensitive.
        predictions.probability = {("", n): both_sides(risk ** (1 + n / 20)) for n in range(5)}
        study = ranked(predictions, "sensitivity", ["specificity"])
        gaps.append(after_selection(study) - study.ranking["sensitivity"].iloc[0])
    assert abs(np.mean(gaps)) < 0.01


def test_with_half_the_patients_censored_the_interval_covers_the_auc():
    rng, outcome = np.random.default_rng(0), EventByHorizon("event", ["0", "1"], "time", 1)

    def drawn(count):
        rate = np.exp(rng.normal(size=count) - 0.3)
        return 1 - np.exp(-rate), rng.exponential(1 / rate)

    risk, time = drawn(400_000)
    truth, covered, censored = roc_auc_score(time <= 1, risk), [], []
    for _ in range(500):
        (risk, time), end = drawn(300), rng.exponential(0.85, 300)
        rows = outcome.truth(
            pd.Series(time <= end) * 1, pd.DataFrame({"time": np.minimum(time, end)})
        )
        own = Predictions(outcome, rows.assign(sample=range(300), group=range(300)))
        bounds = Resampler(own, 200).with_intervals(own.judged(both_sides(risk)))
        covered.append(bounds["auc_lower"] <= truth <= bounds["auc_upper"])
        censored.append((rows["weight"] == 0).mean())
    print(f"{np.mean(censored):.2f} censored: coverage {np.mean(covered):.3f}")
    assert np.mean(censored) > 0.48
    assert np.mean(covered) >= 0.92
