"""More than two classes, and an event by a horizon, from a table to the calls."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from in_process import run_study, study_of
from tumorboard.commands.predict import predict
from tumorboard.errors import InputError

ENSEMBLES = {
    "bag": {"method": "bagging", "learner": "c45", "members": 3},
    "vote": {
        "method": "fusion",
        "learners": ["logistic", "c45"],
        "search": "greedy",
        "inner_folds": 2,
    },
    "stack": {
        "method": "stacking",
        "learners": ["logistic", "c45"],
        "meta": "logistic",
        "inner_folds": 2,
    },
}


def wine():
    table = load_wine(as_frame=True).frame.sample(frac=1, random_state=0)
    return table.assign(
        label=table.pop("target").map(dict(enumerate(["z", "b", "m"]))), patient=table.index
    )


def test_many_classes(tmp_path):
    wine()[140:].to_csv(tmp_path / "new.csv", index=False)
    dataset, models = {"classes": ["z", "b", "m"], "ordered": True}, ["logistic", *ENSEMBLES]
    settings = {"ranking": {"metric": "kappa"}, "apply_to": ["new"], "figures": True}
    study = study_of(tmp_path, wine()[:140], dataset, models, {"models": ENSEMBLES}, **settings)
    columns = ["probability_z", "probability_b", "probability_m"]
    for model, rows in study.predictions.groupby("model"):
        scores = study.ranking.set_index("model").loc[model]
        kappa = cohen_kappa_score(rows["label"], rows["predicted"], weights="quadratic")
        assert scores["kappa"] == pytest.approx(kappa)
        assert scores["auc"] == pytest.approx(
            roc_auc_score(rows["label"], rows[columns], multi_class="ovr")
        )
        assert scores["accuracy"] > 0.85
    assert study.table("per-class-t")["Class"].tolist() == ["z", "b", "m"]
    calls = pd.read_csv(study.folder / "applied/new.csv")
    assert calls["predicted"].tolist() == calls[columns].to_numpy().argmax(axis=1).tolist()
    assert (calls["predicted"] == calls["label"]).mean() > 0.9
    predict(study.folder / "model", [tmp_path / "new.csv"], tmp_path / "calls.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "calls.csv"), calls)
    assert "finds only" not in study.text("summary")


def test_grades_are_called_by_name_and_one_that_is_never_found_is_named(tmp_path):
    rng, grade = np.random.default_rng(0), np.resize([1, 2, 2, 2, 2, 3, 3, 3], 200)
    table = pd.DataFrame({"size": rng.normal(3 * (grade == 3)), "age": rng.normal(size=200)})
    new = pd.DataFrame({"size": [0, 4, np.nan], "age": [0, 0, np.nan], "patient": list("xyz")})
    new.to_csv(tmp_path / "new.csv", index=False)
    dataset = {"classes": [1, 2, 3], "ordered": True, "one_per_patient": True}
    study = study_of(tmp_path, table.assign(label=grade), dataset, apply_to=["new"])
    assert "On t, the first model finds only 0% of 'label = 1'." in study.text("summary")
    assert ") on average over the classes." in study.text("summary")
    for end in ("", "_lower", "_upper"):
        assert study.ranking.at[0, f"balanced_accuracy{end}"] == pytest.approx(
            study.ranking.at[0, f"sensitivity{end}"]
        )
    # The second call replaces the first one's file, which it must know for its own.
    for _ in range(2):
        predict(study.folder / "model", [tmp_path / "new.csv"], tmp_path / "calls.csv")
    calls = pd.read_csv(tmp_path / "calls.csv", dtype=str, keep_default_na=False)
    assert calls["predicted"].tolist() == ["1", "2", ""]
    assert calls["predicted_class"].tolist() == ["2", "3", ""]
    assert calls["patient_predicted_class"].tolist() == ["2", "3", ""]


def test_a_class_with_too_few_patients_is_named_before_any_fit(tmp_path):
    table = wine().drop(wine().query("label == 'm'").index[3:])
    with pytest.raises(InputError, match=r"each class needs 5, and 'm' has 3.*'leave_out:'"):
        study_of(tmp_path, table, {"classes": ["z", "b", "m"]})
    assert not list(tmp_path.glob("results/_work/fit/*"))


def test_with_shuffled_follow_up_everything_is_at_chance(tmp_path):
    rng = np.random.default_rng(0)
    time, end = rng.exponential(5, (2, 900))
    table = pd.DataFrame(rng.normal(size=(900, 4))).add_prefix("f")
    table = table.assign(patient=range(900), label=(time < end) * 1, years=np.minimum(time, end))
    models, dataset = ["cox", "logistic", "knn", *ENSEMBLES], {"time": "years", "horizon": 4}
    study = study_of(tmp_path, table, dataset, models, {"models": ENSEMBLES}, figures=True)
    for metric in ("auc", "c_index"):
        assert study.ranking[metric].between(0.42, 0.58).all()
    rows = study.predictions.query("model == 'cox'")
    assert len(rows) == 900
    assert ((rows["weight"] == 0) == ((rows["time"] < 4) & (rows["event"] == 0))).all()
    assert "Cox regression" in study.text("summary")
    assert "Competing risks are not modelled" in study.text("methods")
    assert (study.folder / "figures/kaplan-meier-t.svg").exists()


def test_cox_from_rotterdam_to_gbsg_gives_scikit_survivals_figures(shared, tmp_path):
    files = {name: str(shared / f"data/survival/{name}.csv") for name in ("rotterdam", "gbsg")}
    training = {"table": files["rotterdam"], "label": "event", "time": "years", "horizon": 5}
    study = {"datasets": ["r"], "models": ["cox"], "apply_to": ["g"], "apply": {"calibrate": False}}
    datasets = {"r": training, "g": {"table": files["gbsg"]}}
    found = run_study(tmp_path, {"datasets": datasets, "studies": {"s": study}})
    expected = pd.read_csv(shared / "reference/survival/gbsg_cox_risk.csv").iloc[:, -1]
    calls = pd.read_csv(found.folder / "applied/g.csv")
    np.testing.assert_allclose(calls["probability"], expected, atol=0.002)
    table = found.table("external-validation").set_index("Measure").iloc[:, 0]
    names = ["ROC AUC", "Brier score", "Observed / expected", "Harrell's C"]
    figures = [float(table[name].split()[0]) for name in names]
    assert figures == pytest.approx([0.7302, 0.2095, 1.0291, 0.6864], abs=0.002)
