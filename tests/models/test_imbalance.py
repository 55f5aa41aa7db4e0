import json
import pickle
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import Parallel, delayed
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from helpers import two_classes
from tumorboard.models import BoostedClassifier, EUSBoostClassifier, samplers
from tumorboard.models.eus_bits import Fitness, mate, packed, unpacked

QUICK = {"rounds": 4, "evaluations": 600, "random_state": 0}


def bits(texts, length):
    return packed(np.array([[c == "1" for c in text] for text in texts], bool).reshape(-1, length))


def imbalanced(rows=300, seed=0):
    y = np.arange(rows) % 10 == 0
    return np.random.default_rng(seed).normal(size=(rows, 4)) + 1.2 * y[:, None], y


def test_the_fitness_is_keels_in_all_36_cases(shared):
    reference = json.loads((shared / "reference/keel/fitness_cases.json").read_text())
    assert len(reference["cases"]) == 36
    for case in reference["cases"]:
        table = pd.read_csv(shared / f"reference/keel/data/{case['dataset']}_train1.csv")
        is_minority = (table.pop("class") == "positive").to_numpy()
        low, high = pd.DataFrame(reference["ranges"][case["dataset"]]).to_numpy()
        fitness = Fitness((table.to_numpy() - low) / (high - low), is_minority)
        genes, winners = (
            bits(texts, fitness.genes) for texts in ([case["chromosome"]], case["previous"])
        )
        assert fitness(genes, winners, 10)[0] == pytest.approx(case["fitness"], abs=1e-9)


@given(st.integers(0, 9999), st.integers(10, 150), st.booleans())
def test_the_fitness_is_that_of_a_plain_nearest_neighbour(seed, rows, grouped):
    rng = np.random.default_rng(seed)
    X, is_minority = rng.integers(0, 5, (rows, 2)).astype(float), np.arange(rows) % 4 == 1
    groups = rng.integers(0, 9, rows) if grouped else np.arange(rows)
    genes = rng.random((~is_minority).sum()) < rng.random()
    kept = [*np.flatnonzero(~is_minority)[genes], *np.flatnonzero(is_minority)]
    called_minority = []
    for row in range(rows):
        others = [k for k in kept if (X[k] != X[row]).any() and groups[k] != groups[row]]
        nearest = min(others, key=lambda k: np.square(X[k] - X[row]).sum(), default=1)
        called_minority.append(is_minority[nearest])
    is_right = called_minority == is_minority
    expected = np.sqrt(is_right[is_minority].mean() * is_right[~is_minority].mean())
    expected -= 0.2 * abs(1 - genes.sum() / is_minority.sum())
    found = Fitness(X, is_minority, groups)(packed(genes[None]), bits([], len(genes)), 10)
    assert found[0] == pytest.approx(expected, abs=1e-12)


def test_crossover_changes_only_where_the_parents_differ_and_spares_relatives():
    parents = np.random.default_rng(0).random((2, 9000)) < 0.5
    state, differ = np.array([1], dtype=np.uint64), parents[0] != parents[1]
    children, threshold = mate(packed(parents), 100, state)
    children = np.array([unpacked(child, 9000) for child in children])
    assert threshold == 100
    assert (children[:, ~differ] == parents[:, ~differ]).all()
    assert children[:, differ].mean() == pytest.approx(0.25 + 0.0625, abs=0.02)
    assert mate(packed(parents), 4000, state)[1] == differ.sum() // 2 - 1
    assert len(mate(packed(parents[[0, 0]]), 5, state)[0]) == 0


def test_eusboost_finds_the_minority_keeps_it_whole_and_spends_its_budget():
    (X, y), (new, truth) = imbalanced(), imbalanced(1000, seed=1)
    model = EUSBoostClassifier(random_state=0).fit(X, np.where(y, "a rare", "common"))
    assert model.minority_class_ == "a rare"
    assert len({tuple(rows) for rows in model.sample_indices_}) == 10
    for rows, logbook in zip(model.sample_indices_, model.history_, strict=True):
        assert y[rows].sum() == 30
        assert 10_000 <= logbook["evaluations"][-1] < 10_100
        assert (np.diff(logbook["best"]) >= 0).all()
    assert len(model.sample_indices_[0]) == 60
    is_right = (model.predict(new) == "a rare") == truth
    assert np.sqrt(is_right[truth].mean() * is_right[~truth].mean()) > 0.8


def test_eusboost_leaves_global_state_alone_and_repeats_in_a_worker():
    X, y = imbalanced()

    def global_state():
        return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002

    before = global_state()
    here = EUSBoostClassifier(**QUICK).fit(X, y)
    EUSBoostClassifier(rounds=1, evaluations=50).fit(X, y)
    assert global_state() == before
    (there,) = Parallel(n_jobs=2)([delayed(EUSBoostClassifier(**QUICK).fit)(X, y)])
    np.testing.assert_equal(there.predict_proba(X), here.predict_proba(X))


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (np.ones((30, 2)), np.arange(30) < 5),
        (np.arange(40.0)[:, None], np.arange(40) < 20),
        (np.arange(2.0)[:, None], np.arange(2)),
        (np.repeat(np.eye(3), 10, axis=0), np.arange(30) % 7 == 0),
    ],
    ids=["constant", "separable and balanced", "two rows", "duplicates"],
)
def test_eusboost_copes(X, y):
    probability = EUSBoostClassifier(**QUICK).fit(X, y).predict_proba(X)
    assert ((probability >= 0) & (probability <= 1)).all()


def test_boosting_follows_the_m2_formulas():
    X, y = two_classes()
    stump = DecisionTreeClassifier(max_depth=1)
    model, weights = BoostedClassifier(stump, rounds=4).fit(X, y), np.full(len(y), 1 / len(y))
    for strength in model.estimator_weights_:
        right = stump.fit(X, y, weights).predict_proba(X)[np.arange(len(y)), y]
        odds = weights @ (1 - right) / (weights @ right)
        assert strength == pytest.approx(-np.log(odds))
        weights = weights * odds**right / (weights @ odds**right)


@pytest.mark.parametrize(
    ("learner", "accuracy"),
    [(DecisionTreeClassifier(), 1), (DummyClassifier(strategy="constant", constant=1), 1 / 3)],
    ids=["no loss", "worse than chance"],
)
def test_boosting_survives_extreme_losses(learner, accuracy):
    X, y = two_classes()
    assert BoostedClassifier(learner).fit(X, y).score(X, y) == pytest.approx(accuracy)


def test_a_learner_without_weights_is_boosted_by_resampling():
    X, y = two_classes(shift=2)
    assert BoostedClassifier(KNeighborsClassifier(), random_state=0).fit(X, y).score(X, y) > 0.95


@pytest.mark.parametrize("rare", [0, 1])
def test_each_sampler_draws_what_it_should(rare):
    y, rng = np.where(np.arange(100) < 10, rare, 1 - rare), np.random.default_rng(0)
    under, over = samplers.under(y, rng), samplers.over(y, rng)
    assert (under[:10].tolist(), under.sum()) == ([1] * 10, 20)
    assert (over[10:].tolist(), over.sum()) == ([1] * 90, 180)
    majorities = [samplers.roughly_balanced(y, rng)[10:].sum() for _ in range(2000)]
    assert (np.mean(majorities), np.var(majorities)) == pytest.approx((10, 20), rel=0.1)
