"""The learners against WEKA 3.6.14 and H2O 3.46, on the rows and folds that those ran on."""

import json

import numpy as np
import pandas as pd
import pytest

from tumorboard import models
from tumorboard.models.bayes_net import mdl_cuts
from tumorboard.models.prepare import imputed

TABLES = ["wbc", "wdbc", "wpbc", "ljubljana"]
AGREEMENT = {
    "J48": (models.C45Classifier, 0.99),
    "BayesNet": (models.BayesNetClassifier, 0.99),
    "SMO": (models.SMOClassifier, 0.97),
    "IBk": (models.IBkClassifier, 0.97),
}


def weka_table(shared, name):
    folder = shared / "reference/weka/data"
    levels = json.loads((folder / "ljubljana_levels.json").read_text())
    levels.pop("class", None)
    table = pd.read_csv(
        folder / f"{name}.csv", na_values="?", index_col="row", dtype={"deg-malig": str}
    )
    if name == "ljubljana":
        table = table.astype({c: pd.CategoricalDtype(levels[c]) for c in table if c in levels})
    y = table.pop("class").isin(["malignant", "M", "R", "recurrence-events"]).to_numpy(dtype=int)
    return table.drop(columns="fold"), y, table["fold"].to_numpy()


@pytest.mark.parametrize("learner", AGREEMENT)
@pytest.mark.parametrize(
    ("name", "form"),
    [
        (name, form)
        for name in TABLES
        for form in ("raw", "imputed")
        if (name, form) != ("wdbc", "imputed")
    ],
)
def test_predictions_agree_with_weka(shared, name, form, learner):
    X, y, fold_of = weka_table(shared, name)
    X = imputed(X) if form == "imputed" else X
    make, least = AGREEMENT[learner]
    probability = np.empty(len(y))
    for test in (fold_of == fold for fold in np.unique(fold_of)):
        probability[test] = make().fit(X[~test], y[~test]).predict_proba(X[test])[:, 1]
    weka = pd.read_csv(shared / f"reference/weka/predictions_{name}.csv")
    agreement = np.mean((probability > 0.5) == weka[f"{learner}_{form}_pred"])
    print(f"{learner} {name} {form}: {agreement:.4f}")
    assert agreement >= least
    if learner in ("J48", "BayesNet"):
        assert np.mean(np.abs(probability - weka[f"{learner}_{form}_p1"]) < 1e-4) >= least


@pytest.mark.parametrize("name", TABLES[:3])
def test_the_cut_points_are_wekas(shared, name):
    X, y, _ = weka_table(shared, name)
    expected = json.loads((shared / "reference/weka/mdl_cuts.json").read_text())[name]
    for column, values in imputed(X).items():
        np.testing.assert_allclose(mdl_cuts(values.to_numpy(), y), expected.get(column) or [])


def h2o_and_ours(shared, name, model):
    X, y, _ = weka_table(shared, "wdbc")
    splits = json.loads((shared / "reference/h2o/test_rows.json").read_text())
    h2o = pd.read_csv(shared / "reference/h2o/wdbc_results.csv").query("model == @name")
    errors = []
    for split in h2o["split"]:
        test = X.index.isin(splits[str(split)])
        probability = model.fit(X[~test], y[~test]).predict_proba(X[test])[:, 1]
        errors.append(np.sqrt(np.mean(np.square(probability - y[test]))))
    print(name, h2o["rmse"].to_numpy().round(4), np.round(errors, 4))
    return h2o["rmse"].to_numpy(), np.array(errors)


def test_the_glm_has_h2os_rmse_on_every_split(shared):
    expected, found = h2o_and_ours(shared, "glm", models.GLMClassifier(random_state=0))
    np.testing.assert_allclose(found, expected, atol=0.002)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("gbm", models.GBMClassifier),
        ("drf", models.DRFClassifier),
        ("deeplearning", models.DNNClassifier),
    ],
)
def test_h2os_other_learners_are_about_as_good(shared, name, make):
    expected, found = h2o_and_ours(shared, name, make(random_state=0))
    assert found.mean() < expected.mean() + 0.015
