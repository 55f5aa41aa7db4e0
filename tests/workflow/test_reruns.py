"""Change one thing, and hold the exact set of jobs that would run."""

import copy
import os
import shutil
from contextlib import contextmanager

import pytest
import yaml

from helpers import (
    ROOT,
    TINY_BACKBONE,
    cohort_table,
    image_folder,
    jobs_in,
    noise_image,
    random_weights,
    snakemake,
)

CONFIG = yaml.safe_load(f"""
datasets:
  cohort: {{table: cohort.csv, label: diagnosis, positive: M}}
  sheet: {{images: lists/sheet.csv, positive: malignant}}
  folder: {{images: folder, positive: malignant}}
features:
  one: {{backbone: {TINY_BACKBONE}, weights: one.safetensors}}
  two: {{backbone: test_efficientnet.r160_in1k, weights: two.safetensors}}
models:
  soft: {{method: svm, C: 0.5}}
  bag: {{method: bagging, learner: soft, members: [3, 5]}}
studies:
  t: {{datasets: [cohort], models: [logistic, soft, bag]}}
  s: {{datasets: [sheet], features: [one, two], models: [knn], evaluation: {{folds: 2}}}}
  f: {{datasets: [folder], features: [one], models: [knn], evaluation: {{folds: 2}}}}
""")
ONE, TWO = TINY_BACKBONE, "test_efficientnet.r160_in1k"
STUDY_RULES = ["score", "rank", "draw_figures", "write_report"]
TABLE_FITS = ["fit cohort-logistic", "fit cohort-svm", "fit cohort-bagged-svm"]
IMAGE_FITS = [f"fit sheet-{ONE}-knn", f"fit sheet-{TWO}-knn", f"fit folder-{ONE}-knn"]


def onward(rule, studies):
    return [f"{later} {s}" for later in STUDY_RULES[STUDY_RULES.index(rule) :] for s in studies]


def all_of_images(name, backbones):
    jobs = [f"read_images {name}", f"split {name}-kfold-by-patient", f"preprocess {name}-160px"]
    for backbone in backbones:
        jobs += [f"extract_features {name}-{backbone}", f"fit {name}-{backbone}-knn"]
    return jobs + onward("score", name[0])


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy of the workflow, with its data and a finished run."""
    folder = tmp_path_factory.mktemp("project")
    for name in ("scripts", "rules", "envs", "profiles"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    cohort_table().to_csv(folder / "cohort.csv", index=False)
    image_folder(folder / "folder", seed=1)
    sheet = image_folder(folder / "elsewhere")
    (folder / "lists").mkdir()
    sheet.assign(path="../elsewhere/" + sheet["path"]).to_csv(
        folder / "lists/sheet.csv", index=False
    )
    random_weights(folder / "one.safetensors")
    random_weights(folder / "two.safetensors", TWO)
    snakemake(folder, CONFIG, root=folder)
    return folder


def assert_runs(project, expected, config=CONFIG):
    assert jobs_in(snakemake(project, config, "--dry-run", root=project)) == sorted(expected)


def changed(**changes):
    config = copy.deepcopy(CONFIG)
    for path, value in changes.items():
        *parents, key = path.split("__")
        entry = config
        for parent in parents:
            entry = entry.setdefault(parent, {})
        entry[key] = value
    return config


@contextmanager
def restored(path):
    content, status = path.read_bytes(), path.stat()
    yield path
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_nothing_a_comment_the_order_of_keys_or_a_default_spelled_out(project):
    assert_runs(project, [])
    spelled_out = changed(seed=0, models__soft__kernel="rbf", studies__t__evaluation={"folds": 5})
    assert_runs(project, [], "# A comment\n" + yaml.safe_dump(spelled_out, sort_keys=True))


def test_figures(project):
    assert_runs(project, onward("draw_figures", "tsf"), changed(figures__format="pdf"))


def test_ranking(project):
    assert_runs(project, onward("rank", "t"), changed(studies__t__ranking__alpha=0.1))


def test_a_models_setting(project):
    expected = ["fit cohort-svm", "fit cohort-bagged-svm", *onward("score", "t")]
    assert_runs(project, expected, changed(models__soft__C=2))


def test_a_new_model(project):
    config = changed(studies__t__models=["tree", "logistic", "soft", "bag"])
    assert_runs(project, ["fit cohort-tree", *onward("score", "t")], config)


def test_a_model_taken_out(project):
    assert_runs(project, onward("score", "t"), changed(studies__t__models=["logistic", "bag-3"]))


def test_the_evaluation(project):
    expected = ["split sheet-kfold-by-patient", *IMAGE_FITS[:2], *onward("score", "s")]
    assert_runs(project, expected, changed(studies__s__evaluation__repeats=2))


def test_a_backbones_setting(project):
    expected = ["preprocess sheet-160px", f"extract_features sheet-{TWO}", IMAGE_FITS[1]]
    assert_runs(project, expected + onward("score", "s"), changed(features__two__clahe=False))


def test_a_backbones_weights(project):
    with restored(project / "two.safetensors") as weights:
        random_weights(weights, TWO, seed=1)
        assert_runs(
            project, [f"extract_features sheet-{TWO}", IMAGE_FITS[1], *onward("score", "s")]
        )


def test_a_new_backbone(project):
    expected = [f"extract_features folder-{TWO}", f"fit folder-{TWO}-knn", *onward("score", "f")]
    assert_runs(project, expected, changed(studies__f__features=["one", "two"]))


def test_a_table_replaced_by_an_older_one(project):
    with restored(project / "cohort.csv") as table:
        cohort_table(seed=1).to_csv(table, index=False)
        os.utime(table, (1e9, 1e9))
        first = ["read_table cohort", "split cohort-kfold-by-patient"]
        assert_runs(project, first + TABLE_FITS + onward("score", "t"))


@pytest.mark.parametrize("name", ["lists/sheet.csv", "elsewhere/benign/p0-0.png"])
def test_a_sheet_or_one_of_its_images_edited(project, name):
    with restored(project / name) as path:
        path.write_bytes(path.read_bytes() + b"\n")
        assert_runs(project, all_of_images("sheet", [ONE, TWO]))


def test_an_image_added_or_removed(project):
    noise_image(project / "folder/benign/new.png", 99)
    assert_runs(project, all_of_images("folder", [ONE]))
    (project / "folder/benign/new.png").unlink()
    with restored(project / "folder/benign/p0-0.png") as path:
        path.unlink()
        assert_runs(project, all_of_images("folder", [ONE]))


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("report/canvas.py", onward("draw_figures", "tsf")),
        ("report/style.css", [*onward("write_report", "tsf"), "write_index"]),
        ("stats/clustering.py", onward("rank", "tsf")),
        ("models/svm.py", TABLE_FITS[1:] + onward("score", "t")),
        ("evaluation/evaluator.py", TABLE_FITS + IMAGE_FITS + onward("score", "tsf")),
        ("config/plan.py", []),
    ],
)
def test_a_library_module(project, module, expected):
    with restored(project / "scripts/tumorboard" / module) as path:
        path.write_text(path.read_text() + "\n")
        assert_runs(project, expected)


def test_a_library_module_touched_but_not_changed(project):
    (project / "scripts/tumorboard/storage.py").touch()
    assert_runs(project, [])
