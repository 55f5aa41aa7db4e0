from pathlib import Path

import pytest
import yaml

from helpers import cohort_table, image_folder
from tumorboard.commands.init import init
from tumorboard.config.plan import Plan
from tumorboard.errors import InputError


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(data, **flags):
    init(Path(data), Path("my.yaml"), **flags)
    config = yaml.safe_load(Path("my.yaml").read_text())
    Plan(config)
    return config


def test_what_is_evident_needs_no_flag_and_nothing_is_overwritten():
    cohort_table().to_csv("my #1: é.csv", sep=";", decimal=",", index=False)
    expected = {"table": "my #1: é.csv", "label": "diagnosis", "positive": ["M"], "patient": "mrn"}
    assert written("my #1: é.csv")["datasets"] == {"cohort": expected}
    with pytest.raises(InputError, match="exists"):
        written("my #1: é.csv")


def test_what_is_not_is_asked_for_by_its_flag():
    cohort_table().rename(columns={"diagnosis": "dx"}).replace({"M": "04", "B": "02"}).to_csv(
        "t.csv"
    )
    with pytest.raises(InputError, match="--label"):
        written("t.csv")
    with pytest.raises(InputError, match="--positive which of 02, 04"):
        written("t.csv", label="dx")
    assert written("t.csv", label="dx", positive=["04"])["datasets"]["cohort"]["positive"] == ["04"]


@pytest.mark.parametrize(
    ("data", "flags"), [(".", {"patient_pattern": r"p\d+"}), ("sheet.csv", {})]
)
def test_images_get_the_recommended_features_and_as_many_folds_as_fit(data, flags):
    image_folder(Path()).to_csv("sheet.csv", index=False)
    study = written(data, **flags)["studies"]["mine"]
    assert (study["features"], study["evaluation"]["folds"]) == (["recommended"], 4)
