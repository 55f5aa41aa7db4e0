"""Change one thing, and hold the exact set of jobs that would run, whatever Snakemake remembers."""

import copy
import os
import shutil
from contextlib import contextmanager

import pandas as pd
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
report: {{image_maps: false}}
datasets:
  cohort: {{table: cohort.csv, label: diagnosis, positive: M}}
  sheet: {{images: lists/sheet.parquet, positive: malignant}}
  folder: {{images: folder, positive: malignant}}
features:
  one: {{backbone: {TINY_BACKBONE}, weights: one.safetensors}}
  two: {{backbone: test_efficientnet.r160_in1k, weights: two.safetensors}}
  balanced: {{backbone: {TINY_BACKBONE}, weights: one.safetensors, augment: balance}}
models:
  soft: {{method: svm, C: 0.5}}
  bag: {{method: bagging, learner: soft, members: [3, 5]}}
studies:
  t: {{datasets: [cohort], models: [logistic, soft, bag]}}
  s: {{datasets: [sheet], features: [one, two], models: [knn], evaluation: {{folds: 2}}}}
  f: {{datasets: [folder], features: [one, balanced], models: [knn], evaluation: {{folds: 2}}}}
""")
ONE, TWO = TINY_BACKBONE, "test_efficientnet.r160_in1k"
STUDY_RULES = ["score", "rank", "explain", "draw_figures", "write_report", "publish"]
TABLE_FITS = ["fit cohort-logistic", "fit cohort-svm", "fit cohort-bagged-svm"]
IMAGE_FITS = [f"fit sheet-{ONE}-knn", f"fit sheet-{TWO}-knn", *[f"fit folder-{ONE}-knn"] * 2]
FEATURE_RULES = ("check_images", "preprocess", "extract_features")


def onward(rule, studies):
    return [f"{later} {s}" for later in STUDY_RULES[STUDY_RULES.index(rule) :] for s in studies]


def from_features(name, backbones):
    jobs = [f"align_features {name}-{backbone}" for backbone in backbones]
    return (
        jobs + [f"fit {name}-{backbone}-knn" for backbone in backbones] + onward("score", name[0])
    )


def from_labels(name, backbones):
    return [
        f"read_images {name}",
        f"split {name}-kfold-by-patient",
        *from_features(name, backbones),
    ]


def from_pixels(name, backbones):
    jobs = ["check_images images", "preprocess 160px", *from_labels(name, backbones)]
    balanced = ["read_images folder", "preprocess 160px"] * (name == "folder")
    return jobs + balanced + [f"extract_features {backbone}" for backbone in backbones]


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
    sheet.assign(path="../elsewhere/" + sheet["path"]).to_parquet(
        folder / "lists/sheet.parquet", index=False
    )
    random_weights(folder / "one.safetensors")
    random_weights(folder / "two.safetensors", TWO)
    snakemake(folder, CONFIG, root=folder)
    return folder


def would_run(project, config=CONFIG, *flags):
    return jobs_in(snakemake(project, config, "--dry-run", *flags, root=project))


def assert_runs(project, expected, config=CONFIG, also_without_memory=True):
    assert would_run(project, config) == sorted(expected)
    if also_without_memory:
        memory = (project / ".snakemake").rename(project / "memory")
        found = would_run(project, config, "--rerun-triggers", "mtime")
        shutil.rmtree(project / ".snakemake")
        memory.rename(project / ".snakemake")
        assert found == sorted(expected)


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
    try:
        yield path
    finally:
        path.write_bytes(content)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_nothing_a_comment_the_order_of_keys_or_a_default_spelled_out(project):
    assert_runs(project, [])
    spelled_out = changed(
        seed=0, mirror="elsewhere", models__soft__kernel="rbf", studies__t__evaluation={"folds": 5}
    )
    assert_runs(project, [], "# A comment\n" + yaml.safe_dump(spelled_out, sort_keys=True))


def test_report(project):
    assert_runs(project, onward("write_report", "tsf"), changed(report__shareable=True))


def test_subgroups(project):
    jobs = ["check_subgroups cohort", *onward("score", "t")]
    assert_runs(project, jobs, changed(datasets__cohort__subgroups=["size"]))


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
    expected = ["preprocess 160px", f"extract_features {TWO}", *from_features("sheet", [TWO])]
    assert_runs(project, expected, changed(features__two__clahe=False))


def test_a_backbones_weights(project):
    with restored(project / "two.safetensors") as weights:
        random_weights(weights, TWO, seed=1)
        again = [f"export_backbone {TWO}", f"extract_features {TWO}"]
        assert_runs(project, [*again, *from_features("sheet", [TWO])])


def test_a_new_backbone(project):
    expected = [f"extract_features {TWO}", *from_features("folder", [TWO])]
    assert_runs(project, expected, changed(studies__f__features=["one", "balanced", "two"]))


def test_a_table_replaced_by_an_older_one(project):
    with restored(project / "cohort.csv") as table:
        cohort_table(seed=1).to_csv(table, index=False)
        os.utime(table, (1e9, 1e9))
        first = ["read_table cohort", "split cohort-kfold-by-patient"]
        assert_runs(project, first + TABLE_FITS + onward("score", "t"))


def test_an_image_that_a_parquet_sheet_lists_edited(project):
    with restored(project / "elsewhere/benign/p0-0.png") as path:
        path.write_bytes(path.read_bytes() + b"\n")
        assert_runs(project, from_pixels("sheet", [ONE, TWO]))


def test_an_image_added_or_removed(project):
    noise_image(project / "folder/benign/new.png", 99)
    assert_runs(project, from_pixels("folder", [ONE, ONE]))
    (project / "folder/benign/new.png").unlink()
    with restored(project / "folder/benign/p0-0.png") as path:
        path.unlink()
        assert_runs(project, from_pixels("folder", [ONE, ONE]), also_without_memory=False)


@pytest.mark.parametrize("name", ["t/ranking.csv", "index.html"])
def test_a_published_file_deleted(project, name):
    with restored(project / "results" / name) as path:
        path.unlink()
        assert_runs(project, onward("publish", "t" if "/" in name else "tsf"))


def test_new_patients_or_an_image_moved_to_another_class_extract_nothing(project):
    config = changed(datasets__folder__patient_pattern=r"p\d+-", studies__f__features=["one"])
    moved = (project / "folder/benign/p0-0.png").rename(project / "folder/malignant/p0-0.png")
    try:
        assert_runs(project, from_labels("folder", [ONE]), config)
    finally:
        moved.rename(project / "folder/benign/p0-0.png")


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("report/canvas.py", onward("draw_figures", "tsf")),
        ("report/style.css", onward("write_report", "tsf")),
        ("models/neighbours.py", IMAGE_FITS + onward("score", "sf")),
        ("planning/plan.py", []),
    ],
)
def test_a_library_module(project, module, expected):
    with restored(project / "scripts/tumorboard" / module) as path:
        path.write_text(path.read_text() + "\n")
        assert_runs(project, expected, also_without_memory="models" in module)


def test_a_script_touched_but_not_changed(project):
    for name in ("extract_features.py", "tumorboard/storage.py"):
        (project / "scripts" / name).touch()
    assert_runs(project, [])


def test_a_reworded_message_or_a_new_version_extracts_nothing(project):
    library = project / "scripts/tumorboard"
    with restored(library / "__init__.py") as package, restored(library / "errors.py") as errors:
        package.write_text(package.read_text().replace('__version__ = "', '__version__ = "9'))
        errors.write_text(errors.read_text().replace("Did you mean", "Do you mean"))
        # The sheet is listed again, which a dry run cannot do.
        snakemake(project, CONFIG, "fetch", root=project)
        jobs = would_run(project)
    assert set(TABLE_FITS + IMAGE_FITS) <= set(jobs)
    assert not [job for job in jobs if job.startswith(FEATURE_RULES)]


def test_new_labels_in_a_sheet_extract_nothing_and_reach_the_results(project):
    sheet = pd.read_parquet(project / "lists/sheet.parquet")
    sheet.loc[sheet["patient"] == "p9", "label"] = "benign"
    sheet.to_parquet(project / "lists/sheet.parquet")
    jobs = jobs_in(snakemake(project, CONFIG, root=project))
    assert jobs == sorted(["list_images sheet", *from_labels("sheet", [ONE, TWO])])
    predictions = pd.read_parquet(project / "results/s/predictions.parquet")
    assert predictions.query("patient == 'p9'")["label"].tolist() == [0] * 4
