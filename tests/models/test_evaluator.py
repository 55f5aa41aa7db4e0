import numpy as np
import pandas as pd
import pytest

from helpers import two_classes
from tumorboard.config.evaluations import conform_evaluations, split_settings
from tumorboard.config.models import Models
from tumorboard.data.cohort import Cohort, sample_table
from tumorboard.data.splits import make_splits
from tumorboard.data.views import balancing_views
from tumorboard.evaluation.evaluator import Evaluator


def set_up(model=None, **evaluation):
    X, y = two_classes(90)
    samples = sample_table(sample=range(90), patient=np.arange(90) % 45, label=y)
    features = Cohort(samples, {}, pd.DataFrame(X)).feature_table()
    evaluation = conform_evaluations({"evaluation": evaluation}, "")["default"]
    splits, _ = make_splits(samples, split_settings(evaluation, 0), ["B", "M"])
    recipe = Models({"m": model or {"method": "svm"}}).named("m", "").recipe
    return samples, features, splits, {"model": recipe, "seed": 0, "leaks": evaluation["leaks"]}


@pytest.mark.parametrize("leaks", [[], ["prepare_before_split"]])
def test_test_rows_reach_the_model_only_through_a_leak_that_was_asked_for(leaks):
    samples, features, splits, settings = set_up(scheme="holdout", repeats=1, leaks=leaks)
    before, _ = Evaluator(samples, features, settings).evaluate(splits)
    others = features["sample"].isin(splits["sample"][1:])
    features.loc[others, 0] = 1000
    samples.loc[others, "label"] = 1 - samples["label"]
    after, _ = Evaluator(samples, features, settings).evaluate(splits)
    assert (before["probability"][0] == after["probability"][0]) == (not leaks)


@pytest.mark.parametrize("leaks", [[], ["augment_before_split"]])
def test_views_train_only_beside_their_source(leaks):
    samples, features, splits, settings = set_up(split_by="sample", leaks=leaks)
    views = balancing_views(samples).drop(columns="view")
    features = pd.concat([features, views], ignore_index=True).fillna(0)
    is_view = (features["sample"] != features["view_of"]).to_numpy()
    for fold in Evaluator(samples, features, settings).folds(splits):
        trained, tested = (set(features["view_of"][rows]) for rows in (fold.train, fold.test))
        assert is_view[fold.train].any()
        assert bool(trained & tested) == is_view[fold.test].any() == bool(leaks)


def test_the_number_of_threads_changes_nothing():
    bag = {"method": "bagging", "learner": "mlp", "members": [1, 2]}
    samples, features, splits, settings = set_up(bag, folds=3)
    evaluator = Evaluator(samples, features, settings)
    (one, _), (two, _) = (evaluator.evaluate(splits, threads) for threads in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert set(one["variant"]) == {"1", "2", "member-1", "member-2"}
