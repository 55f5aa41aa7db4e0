import json

import numpy as np
import pandas as pd
import pytest
import timm
import torch
from PIL import Image
from torchvision import transforms

from helpers import TINY_BACKBONE, image_folder, noise_image, random_weights
from tumorboard.config.features import timm_models
from tumorboard.data.decoding import with_pixel_digests
from tumorboard.data.drawing import paint, patient_stains, scattered
from tumorboard.data.images import read_images
from tumorboard.errors import InputError
from tumorboard.features import extract as extraction
from tumorboard.features import gpu
from tumorboard.features import pixels as storage
from tumorboard.features.augment import view
from tumorboard.features.backbones import load_backbone
from tumorboard.features.cards import read_card
from tumorboard.features.enhancing import equalise, match_stain, stretch_intensity
from tumorboard.features.preprocess import preprocess
from tumorboard.features.tiling import tiles

PLAIN = {"normalise": False, "clahe": False, "stain": "none", "augment": "none", "scale": "whole"}


@pytest.fixture
def samples(tmp_path):
    image_folder(tmp_path / "images")
    cohort = read_images({"images": tmp_path / "images", "positive": ["malignant"]})
    return with_pixel_digests(cohort.samples, 1)


def plain_input(paths, size, mean, std):
    steps = [transforms.Resize(size), transforms.ToTensor(), transforms.Normalize(mean, std)]
    return torch.stack([transforms.Compose(steps)(Image.open(path)) for path in paths])


def extracted(samples, backbone, size, folder, onnx=True, settings=PLAIN):
    preprocess(samples, size, settings, folder / "pixels.arrow", 2)
    batches = storage.PixelBatches(folder / "pixels.arrow")
    extractor = extraction.FeatureExtractor(backbone)
    if onnx:
        assert extractor.tune(next(iter(batches)).pixels, 2, "cpu").runner
    extraction.extract(extractor, batches, folder / "features.parquet", "test")
    return pd.read_parquet(folder / "features.parquet").set_index(["sample", "view_of"])


def assert_close(found, expected):
    expected = expected.detach().numpy()
    assert (found.dtypes == np.float32).all()
    errors = np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1)
    assert errors.max() < 1e-4


@pytest.mark.parametrize("onnx", [True, False])
def test_features_are_those_of_plain_pytorch(samples, tmp_path, monkeypatch, onnx):
    monkeypatch.setattr(storage, "_BATCH_BYTES", 1)
    monkeypatch.setattr(extraction, "_ROW_GROUP", 1)
    network = random_weights(tmp_path / "w.safetensors")
    network.reset_classifier(0)
    card = network.pretrained_cfg
    backbone = load_backbone(TINY_BACKBONE, tmp_path / "w.safetensors")
    found = extracted(samples, backbone, (160, 160), tmp_path, onnx)
    assert found.index.get_level_values("sample").tolist() == samples["sample"].tolist()
    assert_close(
        found, network(plain_input(samples["path"], (160, 160), card["mean"], card["std"]))
    )


def test_a_timm_folder_brings_its_own_size_and_normalisation(samples, tmp_path):
    network = random_weights(tmp_path / "model.safetensors")
    network.reset_classifier(0)
    card = {"input_size": [3, 64, 96], "mean": [0.1, 0.2, 0.3], "std": [0.3, 0.2, 0.1]}
    description = {"architecture": "test_resnet", "pretrained_cfg": network.pretrained_cfg | card}
    (tmp_path / "config.json").write_text(json.dumps(description))
    found = extracted(samples, load_backbone("mine", tmp_path), read_card(tmp_path).size, tmp_path)
    assert_close(found, network(plain_input(samples["path"], (64, 96), card["mean"], card["std"])))


def test_a_transformers_classifier_gives_its_class_token(samples, tmp_path):
    from transformers import ViTConfig, ViTForImageClassification

    shape = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    model = ViTForImageClassification(ViTConfig(image_size=32, num_hidden_layers=1, **shape)).eval()
    model.save_pretrained(tmp_path)
    card = {"size": 32, "image_mean": [0.5] * 3, "image_std": [0.4] * 3}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(card))
    found = extracted(samples, load_backbone("mine", tmp_path), read_card(tmp_path).size, tmp_path)
    states = model.vit(plain_input(samples["path"], (32, 32), 0.5, 0.4)).last_hidden_state
    assert_close(found, states[:, 0])


def test_the_wrong_weights_are_named(tmp_path):
    random_weights(tmp_path / "w.safetensors")
    with pytest.raises(InputError, match=r"w\.safetensors cannot be loaded as 'resnet18"):
        load_backbone("resnet18.a1_in1k", tmp_path / "w.safetensors")


def test_views_balance_the_classes_and_leave_the_originals_alone(samples, tmp_path):
    random_weights(tmp_path / "w.safetensors")
    backbone = load_backbone(TINY_BACKBONE, tmp_path / "w.safetensors")
    plain, balanced = (
        extracted(samples, backbone, (32, 32), tmp_path, False, PLAIN | {"augment": a, "seed": 0})
        for a in ("none", "balance")
    )
    classes = balanced.index.get_level_values("view_of").str.split("/").str[0]
    assert classes.value_counts().to_dict() == {"benign": 12, "malignant": 12}
    np.testing.assert_allclose(balanced.loc[plain.index], plain, rtol=1e-4, atol=1e-6)
    assert not balanced.duplicated().any()


def test_the_first_views_are_the_seven_symmetries(tmp_path):
    pixels = noise_image(tmp_path / "a.png", 0)
    views = [np.asarray(view(Image.fromarray(pixels), n, [0, 1])).tobytes() for n in range(1, 12)]
    symmetries = {np.rot90(side, k).tobytes() for side in (pixels, pixels[::-1]) for k in range(4)}
    assert set(views[:7]) == symmetries - {pixels.tobytes()}
    assert len(set(views)) == 11


def test_normalisation_and_clahe_raise_the_contrast():
    dull = np.random.default_rng(0).integers(100, 141, (256, 256, 1), dtype=np.uint8).repeat(3, 2)
    np.testing.assert_allclose(stretch_intensity(dull), (dull - 100.0) * 255 / 40, atol=0.51)
    assert equalise(dull).std() > 2 * dull.std()
    blank = np.full((5, 5, 3), 240, dtype=np.uint8)
    np.testing.assert_equal(stretch_intensity(blank), blank)


def test_the_listed_input_sizes_are_timms():
    for name in set(timm.list_pretrained()) & timm_models().keys():
        row = timm_models()[name]
        size = timm.get_pretrained_cfg(name).input_size[1:]
        assert (int(row["height"]), int(row["width"])) == tuple(size), name


def test_tiles_and_symmetries_are_averaged_and_every_stage_is_pooled(samples, tmp_path):
    random_weights(tmp_path / "w.safetensors")
    preprocess(samples, (16, 16), PLAIN | {"scale": "native"}, tmp_path / "pixels.arrow", 2)
    settings = {
        "backbone": TINY_BACKBONE,
        "layers": "all",
        "symmetries": 8,
        "square_root": True,
        "accelerator": "cpu",
    }
    files = tmp_path / "pixels.arrow", tmp_path / "w.safetensors"
    extraction.extract_features(*files, settings, tmp_path / "features.parquet", 2)
    found = pd.read_parquet(tmp_path / "features.parquet").iloc[-1:, 2:]

    stages = timm.create_model(
        TINY_BACKBONE, True, pretrained_cfg_overlay={"file": str(files[1])}, features_only=True
    ).eval()
    card = stages.pretrained_cfg
    image = plain_input(samples["path"][-1:], (32, 48), card["mean"], card["std"])
    squares = torch.cat([tile for row in image.split(16, 2) for tile in row.split(16, 3)])
    views = torch.cat(
        [side.rot90(k, (2, 3)) for side in (squares, squares.flip(2)) for k in range(4)]
    )
    assert_close(found, torch.cat([maps.mean((0, 2, 3)) for maps in stages(views)]).sqrt()[None])


@pytest.mark.parametrize(
    ("image", "scale", "count"),
    [
        ((700, 460), 1, 2),
        ((700, 460), 2, 6),
        ((700, 460), "native", 6),
        ((9, 5), "native", 2),
        ((1, 999), 3, 48),
    ],
)
def test_how_many_tiles_cover_an_image(image, scale, count):
    found = tiles(Image.new("RGB", image), (224, 224), scale)
    assert [tile.shape for tile in found] == [(224, 224, 3)] * count


def test_stain_normalisation_brings_two_stains_together():
    rng = np.random.default_rng(0)
    field, _ = paint(rng, scattered(rng, 60), 6, 0.5, patient_stains(rng))
    strong = np.asarray(field)
    faded = (255 - (255 - strong) * np.array([0.6, 0.7, 0.5])).astype(np.uint8)
    before, after = (
        np.abs(f(strong).astype(int) - f(faded)).mean() for f in (np.array, match_stain)
    )
    assert after < before / 4


def test_half_precision_is_used_only_where_it_is_faithful(tmp_path):
    random_weights(tmp_path / "w.safetensors")
    backbone = load_backbone(TINY_BACKBONE, tmp_path / "w.safetensors")
    backbone.to("cuda" if torch.cuda.is_available() else "cpu")
    pixels = noise_image(tmp_path / "a.png", 0)[None]
    assert gpu.faithful_precision(backbone, pixels) == torch.float16
    backbone.gain *= 1e6
    assert gpu.faithful_precision(backbone, pixels) != torch.float16


def test_asking_for_a_gpu_where_there_is_none_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert not gpu.uses_gpu("auto")
    with pytest.raises(InputError, match="'accelerator: gpu' is set, but"):
        gpu.uses_gpu("gpu")
