"""From drawn slide files to `predict`. Two of a malignant slide's 36 tiles carry its label."""

import shutil
from contextlib import chdir

import h5py
import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from PIL import Image

from drawn_slides import GLASS, embedding_sheet, slide_sheet, write_slide
from helpers import TINY_BACKBONE, random_weights
from in_process import run_study
from tumorboard.commands.clean import clean
from tumorboard.commands.init import init
from tumorboard.commands.predict import predict
from tumorboard.data.bags import read_bag
from tumorboard.data.slide_file import SlideFile
from tumorboard.errors import InputError

CONFIG = f"""
accelerator: cpu
datasets:
  old: {{slides: old.csv, patient: patient}}
  new: {{slides: new.csv}}
features:
  tiny:
    {{backbone: {TINY_BACKBONE}, weights: tiny.safetensors, tile_microns: 64, precision: float32}}
models:
  mean: {{method: logistic}}
studies:
  s:
    datasets: [old]
    features: [tiny]
    models: [mean, attention]
    evaluation: {{folds: 3}}
    ranking: {{metric: auc, resamples: 100}}
    apply_to: [new]
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    sheet = slide_sheet(folder, range(40))
    sheet[:36].drop(columns="tumour").to_csv(folder / "old.csv", index=False)
    sheet[36:].drop(columns="tumour").to_csv(folder / "new.csv", index=False)
    network = random_weights(folder / "tiny.safetensors")
    return folder, sheet.set_index("path"), network, run_study(folder, CONFIG)


def tile_files(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("results/_work/tiles/*/*")}


def test_attention_finds_what_the_mean_hides(project):
    study = project[-1]
    auc = study.ranking.set_index("model")["auc"]
    assert auc["attention"] > 0.9
    assert auc["mean"] < 0.7
    assert "have 1,296 tiles: from 36 to 36 each" in study.text("slides")
    assert "The surest right calls of" in study.text("heat-maps")
    assert "CLAHE" not in study.text("methods")
    assert (study.folder / "report.html").read_text().count("data:image/jpeg") >= 36 + 3


def test_predict_repeats_the_workflow_and_maps_the_tumour(project, tmp_path):
    folder, sheet, _, study = project
    glass = write_slide(tmp_path / "glass.tiff", np.full((256, 256, 3), GLASS, np.uint8))
    output, maps = tmp_path / "calls.csv", tmp_path / "maps"
    predict(study.folder / "model", [folder / "new.csv", glass], output, heat_maps=maps)
    calls, applied = pd.read_csv(output), pd.read_csv(study.folder / "applied/new.csv")
    np.testing.assert_allclose(calls["probability"][:4], applied["probability"], atol=1e-5)
    assert calls["predicted"][:4].tolist() == [0, 1, 0, 1]
    assert calls["predicted"].isna().tolist()[4]
    for name in ("s37", "s39"):
        top = pd.read_csv(maps / f"{name}.tiles.csv").nlargest(2, "attention")[["x", "y"]]
        assert sorted(top.to_numpy().tolist()) == sorted(sheet["tumour"][f"{name}.tiff"])
        picture = np.asarray(Image.open(maps / f"{name}.heat-map.png"), dtype=int)
        red, _, blue = picture[top["y"].iloc[0] + 32, top["x"].iloc[0] + 32]
        assert red > blue + 100


def test_a_slides_file_has_the_networks_own_features(project):
    folder, _, network, _ = project
    (path,) = folder.glob("results/_work/tiles/*/s1-*.h5")
    bag, slide = read_bag(path), Image.open(folder / "s1.tiff")
    with h5py.File(path) as file:
        assert file["features"].attrs["encoder"] == TINY_BACKBONE
        assert file["coords"].attrs["patch_size_level0"] == 64
    tiles = [
        slide.crop((x, y, x + 64, y + 64)).resize((160, 160), Image.Resampling.BILINEAR)
        for x, y in bag.coords.tolist()
    ]
    mean, std = (np.array(network.pretrained_cfg[key]) for key in ("mean", "std"))
    images = torch.tensor((np.array(tiles) / 255 - mean) / std).float().permute(0, 3, 1, 2)
    with torch.no_grad():
        expected = network.forward_head(network.forward_features(images), pre_logits=True)
    np.testing.assert_allclose(bag.features, expected, atol=1e-3)


def test_only_new_slides_are_embedded_and_clean_keeps_what_is_needed(
    project, tmp_path, monkeypatch
):
    folder = shutil.copytree(project[0], tmp_path / "moved")
    before, sheet = tile_files(folder), pd.read_csv(folder / "old.csv")
    sheet.loc[[0, 1], "label"] = ["malignant", "benign"]
    added = slide_sheet(folder, [50, 51, 52]).drop(columns="tumour")
    pd.concat([sheet[:-1], added]).to_csv(folder / "old.csv", index=False)
    config = yaml.safe_load(CONFIG) | {"report": {"shareable": True}}
    config["studies"]["s"]["models"] = ["mean"]
    read = SlideFile.read

    def failing(slide, left, top, *rest):
        if slide.path.name == "s51.tiff" and (left, top) == (128, 192):
            raise InputError(f"{slide.path} is damaged.")
        return read(slide, left, top, *rest)

    monkeypatch.setattr(SlideFile, "read", failing)
    with pytest.raises(InputError, match=r"s51\.tiff is damaged"):
        run_study(folder, config)
    monkeypatch.undo()
    interrupted = tile_files(folder)
    assert sorted(name[:3] for name in interrupted.keys() - before.keys()) == ["s50", "s52"]
    (folder / "c.yaml").write_text(yaml.safe_dump(config))
    with chdir(folder):
        clean(["c.yaml"])
    study = run_study(folder, config)
    assert before.items() < interrupted.items() < tile_files(folder).items()
    page = (study.folder / "report.html").read_text()
    assert "data:image/jpeg" not in page
    assert ".tiff" not in page

    with chdir(folder):
        clean(["c.yaml"])
    assert len(tile_files(folder)) == 42
    assert not [name for name in tile_files(folder) if name.startswith("s35-")]


def test_init_knows_slides_and_asks_for_their_resolution(project, tmp_path):
    for number in range(6):
        pixels = np.asarray(Image.open(project[0] / f"s{number}.tiff"))
        label = ["benign", "malignant"][number % 2]
        write_slide(tmp_path / "scans" / label / f"{number}.tif", pixels, None)
    with pytest.raises(InputError, match=r"(?s)6 of 6 slides.*--microns-per-pixel"):
        init(tmp_path / "scans", tmp_path / "c.yaml")
    init(tmp_path / "scans", tmp_path / "c.yaml", microns_per_pixel=0.5)
    entry = yaml.safe_load((tmp_path / "c.yaml").read_text())["datasets"]["cohort"]
    assert (entry["slides"], entry["microns_per_pixel"]) == (str(tmp_path / "scans"), 0.5)


def test_a_resolution_makes_a_flat_tiff_a_slide_and_is_refused_for_a_picture(project, tmp_path):
    for number in range(6):
        picture, label = (
            Image.open(project[0] / f"s{number}.tiff"),
            ["benign", "malignant"][number % 2],
        )
        write_slide(tmp_path / f"flat/{label}/{number}.tif", np.asarray(picture), None, (1,))
        (tmp_path / "pictures" / label).mkdir(parents=True, exist_ok=True)
        picture.save(tmp_path / f"pictures/{label}/{number}.png")
    init(tmp_path / "flat", tmp_path / "c.yaml", microns_per_pixel=0.5)
    assert "slides" in yaml.safe_load((tmp_path / "c.yaml").read_text())["datasets"]["cohort"]
    with pytest.raises(InputError, match="--microns-per-pixel is for slides"):
        init(tmp_path / "pictures", tmp_path / "d.yaml", microns_per_pixel=0.5)


@pytest.mark.parametrize(("slides", "repeats"), [(20, 3), (160, 1)])
def test_init_repeats_the_folds_only_for_few_slides(tmp_path, slides, repeats):
    embedding_sheet(tmp_path, range(slides)).to_csv(tmp_path / "s.csv", index=False)
    init(tmp_path / "s.csv", tmp_path / "c.yaml")
    study = yaml.safe_load((tmp_path / "c.yaml").read_text())["studies"]["mine"]
    assert study["evaluation"]["repeats"] == repeats
