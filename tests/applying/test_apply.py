"""From a user's data to a saved model, and its calls in the workflow and on the command line."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from helpers import TINY_BACKBONE, cohort_table, image_folder, random_weights, snakemake, tumorboard
from tumorboard.data.synthetic import draw_cohort

CONFIG = yaml.safe_load(f"""
datasets:
  cohort: {{table: cohort.csv, label: diagnosis}}
  unlabelled: {{table: unlabelled.xlsx}}
  external: {{table: external.csv}}
  photos: {{images: photos, patient_pattern: "^(p\\\\d+)-"}}
  more: {{images: more}}
  slides: {{images: slides/sheet.csv, positive: G3}}
features:
  whole: {{backbone: {TINY_BACKBONE}, weights: w.safetensors, augment: balance}}
  tiles: {{backbone: {TINY_BACKBONE}, weights: w.safetensors, augment: balance, scales: 1}}
  both: {{join: [whole, tiles]}}
studies:
  table:
    datasets: [cohort]
    models: [zero_r, logistic]
    apply_to: [unlabelled, external]
    apply: {{threshold: youden, calibrate: true}}
  images: {{datasets: [photos], features: [both], models: [knn, svm], apply_to: [more],
           apply: {{model: svm}}, evaluation: {{folds: 2}}}}
  cases: {{datasets: [slides], features: [grey_level], models: [logistic], apply: {{}},
          evaluation: {{folds: 2}}}}
""")


def cohort(rows, seed):
    return cohort_table(rows, seed).assign(grade=np.resize(["1", "2", "3a", "3b", "x"], rows))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("apply")
    cohort(90, 0).to_csv(folder / "cohort.csv", index=False)
    external = cohort(60, 1).assign(mrn=lambda table: "X" + table["mrn"])
    external.to_csv(folder / "external.csv", index=False)
    # The same rows again, as another ward would keep them.
    retyped = external.drop(columns="diagnosis").iloc[:, ::-1].rename(columns=str.upper)
    retyped.assign(Notes=[f"seen {n} times" for n in range(60)]).to_excel(
        folder / "unlabelled.xlsx", index=False
    )
    image_folder(folder / "photos")
    image_folder(folder / "labelled", 2, 2, seed=1)
    shutil.copytree(folder / "labelled/benign", folder / "more")
    random_weights(folder / "w.safetensors")
    draw_cohort(folder / "slides", {"source": "synthetic_slides", "patients": 15})
    snakemake(folder, CONFIG)
    return folder


def predicted(folder, *arguments):
    return pd.read_csv(io.StringIO(tumorboard(folder, "predict", *arguments)))


def test_columns_are_matched_by_name_and_the_command_gives_the_workflows_calls(folder):
    unlabelled, external = (
        pd.read_csv(folder / f"results/table/applied/{n}.csv") for n in ("unlabelled", "external")
    )
    pd.testing.assert_frame_equal(unlabelled, external.drop(columns="label"))
    pd.testing.assert_frame_equal(
        predicted(folder, "results/table/model", "external.csv"), external
    )
    by_patient = external.groupby("patient")["probability"].transform("mean")
    np.testing.assert_allclose(external["patient_probability"], by_patient)
    assert external["patient"].nunique() == 30
    assert (folder / "results/table/model/card.md").read_text().startswith("# logistic\n")


def test_labels_bring_an_external_validation(folder):
    external = pd.read_csv(folder / "results/table/applied/external.csv")
    table = pd.read_csv(folder / "results/table/tables/external-validation.csv", index_col=0)
    assert table.columns.tolist() == ["external, per sample", "external, per patient"]
    auc = roc_auc_score(external["label"], external["probability"])
    assert auc > 0.75
    assert table.loc["ROC AUC"].iloc[0].startswith(f"{auc:.3f} (")


def test_an_image_model_works_wherever_its_folder_is_taken(folder, tmp_path):
    shutil.copytree(folder / "results/images/model", tmp_path / "taken")
    expected = pd.read_csv(folder / "results/images/applied/more.csv")
    found = predicted(tmp_path, "taken", *sorted((folder / "more").iterdir()))
    pd.testing.assert_frame_equal(found, expected, atol=1e-6)
    assert found["patient"].tolist() == ["p0", "p0", "p1", "p1"]


def test_a_model_of_cases_predicts_cases(folder):
    found = predicted(folder, "results/cases/model", "slides/sheet.csv")
    assert len(found) == 15
    assert (found["predicted"] == found["label"]).mean() > 0.9
    message = tumorboard(folder, "predict", "results/cases/model", "slides/P001-1.png", fails=True)
    assert "two magnifications" in message


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.rename(columns={"size": "sise"}), "columns size. Did you mean 'sise'"),
        (lambda table: table.assign(size="large"), "row 2, column 'size': 'large' is not a number"),
        (lambda table: table.assign(grade="IV"), "never saw iv"),
    ],
)
def test_a_table_that_the_model_cannot_read_is_named(folder, tmp_path, change, message):
    change(cohort(12, 2)).to_csv(tmp_path / "new.csv", index=False)
    assert message in tumorboard(
        tmp_path, "predict", folder / "results/table/model", "new.csv", fails=True
    )


def test_training_patients_and_images_cannot_validate(folder):
    cohort(12, 3).to_csv(folder / "external.csv", index=False)
    shutil.copy(folder / "photos/benign/p3-1.png", folder / "labelled/benign/p77-0.png")
    config = CONFIG | {"datasets": CONFIG["datasets"] | {"more": {"images": "labelled"}}}
    output = snakemake(folder, config, fails=True)
    assert "its patients 0000, 0001, 0002, 0003, 0004, 0005 are also training patients" in output
    assert "its images benign/p77-0.png are also training images" in output
    assert not (folder / "results/table/applied/external.csv").exists()
    study = CONFIG["studies"]["table"] | {"apply": {"independent_patients": True}}
    snakemake(folder, CONFIG | {"studies": {"table": study}})
    assert len(pd.read_csv(folder / "results/table/applied/external.csv")) == 12
