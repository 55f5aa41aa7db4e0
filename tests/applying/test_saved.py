import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import FunctionTransformer

from helpers import two_classes
from tumorboard.applying.decision import calls, fix_decision
from tumorboard.applying.saved import SavedModel
from tumorboard.config.models import METHODS, Models, single_recipe
from tumorboard.errors import InputError
from tumorboard.models.base import seeded
from tumorboard.models.recipes import build

ENTRIES = {"tuned": {"method": "knn", "tune": {"n_neighbors": [1, 3]}, "select": {"features": 2}}}


@pytest.mark.parametrize("method", [*METHODS, *ENTRIES])
def test_every_model_comes_back_as_it_was_saved(tmp_path, method):
    X, y = two_classes(60, 3)
    table = (
        pd.DataFrame(X).add_prefix("f").assign(side=pd.Categorical(np.resize(["l", "r", None], 60)))
    )
    model = seeded(build(single_recipe(Models(ENTRIES).named(method, ""))), 0).fit(table, y)
    SavedModel(model, {}).save(tmp_path)
    loaded = SavedModel.load(tmp_path / "model.skops").estimator
    np.testing.assert_equal(loaded.predict_proba(table), model.predict_proba(table))


def test_a_file_that_holds_anything_else_is_refused(tmp_path):
    SavedModel(FunctionTransformer(subprocess.list2cmdline), {}).save(tmp_path)
    with pytest.raises(InputError, match=r"refused: it holds subprocess\.list2cmdline"):
        SavedModel.load(tmp_path)
    (tmp_path / "card.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match=r"format 99\. Upgrade"):
        SavedModel.load(tmp_path)
    with pytest.raises(InputError, match="not a whole saved model"):
        SavedModel.load(tmp_path / "nothing")


def out_of_fold(seed):
    rng = np.random.default_rng(seed)
    label = np.arange(200) % 2
    probability = (0.4 + 0.1 * label + rng.normal(0, 0.08, 200)).round(2)
    keys = {"repeat": 0, "fold": 0, "sample": range(200), "patient": np.arange(200) % 50}
    return pd.DataFrame(keys | {"label": label, "probability": probability})


@given(st.integers(0, 999), st.sampled_from([0.5, 0.9, 1]))
def test_a_target_sensitivity_gets_the_highest_threshold_that_reaches_it(seed, target):
    rows = out_of_fold(seed)
    decision = fix_decision(rows, {"threshold": {"sensitivity": target}, "calibrate": False})
    positives = calls(rows, rows["probability"], decision).query("label == 1")
    assert positives["predicted"].mean() >= target
    assert positives["patient_predicted"].mean() >= target
    lowest_found = positives.query("predicted == 1")["probability"].min()
    assert (positives["probability"] > lowest_found).mean() < target


@given(st.integers(0, 999), st.booleans())
def test_youdens_threshold_is_the_best_of_all(seed, calibrate):
    rows = out_of_fold(seed)
    found = fix_decision(rows, {"threshold": "youden", "calibrate": calibrate})["sample"]
    best = max(((rows["probability"] > cut) == rows["label"]).mean() for cut in rows["probability"])
    assert (found["sensitivity"] + found["specificity"]) / 2 == pytest.approx(best)
