from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import timm
import torch
from PIL import Image
from torchvision import transforms

from helpers import TINY_BACKBONE, image_folder, noise_image, random_weights
from tumorboard.config.features import timm_models
from tumorboard.data.catalogue import catalogue
from tumorboard.data.drawing import paint, patient_stains, scattered
from tumorboard.features import extract as extraction
from tumorboard.features import pixels as storage
from tumorboard.features.augment import view
from tumorboard.features.enhancing import equalise, match_stain, stretch_intensity
from tumorboard.features.images import Images
from tumorboard.features.preprocess import PixelsWanted, preprocess
from tumorboard.features.settings import Extraction, FeatureRecord, NetworkFiles, Preprocessing
from tumorboard.features.tiling import tiles
from tumorboard.provenance import checksum
from tumorboard.storage import read_record

PLAIN = Preprocessing(normalise=False, clahe=False)


@pytest.fixture
def images(tmp_path):
    files = {name: tmp_path / name for name in image_folder(tmp_path)["path"]}
    return Images(catalogue(files, 1)[0].assign(path=list(files.values())))


def plain_input(paths, size, mean, std):
    steps = [transforms.Resize(size), transforms.ToTensor(), transforms.Normalize(mean, std)]
    return torch.stack([transforms.Compose(steps)(Image.open(path)) for path in paths])


def extracted(images, weights, size, folder):
    preprocess(images, [PixelsWanted(size, PLAIN, folder / "pixels.arrow")], 2)
    settings = Extraction(TINY_BACKBONE, precision="float32")
    files = folder / "pixels.arrow", NetworkFiles(weights)
    extraction.extract_features(*files, settings, "cpu", folder / "features.parquet", 2)
    return pd.read_parquet(folder / "features.parquet").set_index(["image", "view"])


def assert_close(found, expected):
    expected = expected.detach().numpy()
    assert (found.dtypes == np.float32).all()
    errors = np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1)
    assert errors.max() < 1e-4


@pytest.mark.parametrize("onnx", [True, False])
def test_features_are_those_of_plain_pytorch(images, tmp_path, monkeypatch, onnx):
    monkeypatch.setattr(storage, "_BATCH_BYTES", 1)
    monkeypatch.setattr("tumorboard.features.feature_writer._ROW_GROUP", 1)
    network = random_weights(tmp_path / "w.safetensors")
    network.reset_classifier(0)
    card = network.pretrained_cfg
    if onnx:
        monkeypatch.setattr("tumorboard.features.lightning.LightningExtractor", None)
    else:
        monkeypatch.setattr(torch.onnx, "export", None)
    found = extracted(images, tmp_path / "w.safetensors", (160, 160), tmp_path)
    assert found.index.tolist() == [(key, 0) for key in images.rows["image"]]
    assert_close(
        found, network(plain_input(images.rows["path"], (160, 160), card["mean"], card["std"]))
    )


def test_views_follow_their_image_and_depend_on_its_pixels_alone(images, tmp_path):
    def tiles_of(images, **options):
        preprocess(images, [PixelsWanted((32, 32), PLAIN, tmp_path / "pixels.arrow")], 2, **options)
        (batch,) = storage.PixelBatches(tmp_path / "pixels.arrow")
        return dict(zip(zip(batch.images, batch.views, strict=True), batch.pixels, strict=True))

    keys = images.rows["image"]
    plain, viewed = tiles_of(images), tiles_of(images, views={keys[1]: 9}, seed=3)
    assert list(viewed)[:12] == [(keys[0], 0), *((keys[1], n) for n in range(10)), (keys[2], 0)]
    np.testing.assert_equal({key: viewed[key] for key in plain}, plain)
    assert len({tile.tobytes() for tile in viewed.values()}) == 20 + 9

    alone = Images(images.rows[1:2].assign(image="renamed"))
    found = tiles_of(alone, views={"renamed": 9}, seed=3)
    np.testing.assert_equal(list(found.values()), [viewed[keys[1], n] for n in range(10)])
    seed = [3, int(images.rows["pixel_digest"][1], 16)]
    expected = view(Image.open(images.rows["path"][1]), 9, seed)
    np.testing.assert_equal(found["renamed", 9], tiles(expected, (32, 32), "whole")[0])


def test_the_data_sets_scale_reaches_the_backbone(tmp_path):
    Image.fromarray(np.full((9, 9), 819, dtype=np.uint16)).save(tmp_path / "a.png")
    rows = pd.DataFrame({"image": ["a"], "path": [tmp_path / "a.png"], "pixel_digest": ["0"]})
    preprocess(Images(rows, 4095), [PixelsWanted((4, 4), PLAIN, tmp_path / "pixels.arrow")], 1)
    (batch,) = storage.PixelBatches(tmp_path / "pixels.arrow")
    assert set(batch.pixels.ravel()) == {51}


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


def test_tiles_and_symmetries_are_averaged_and_every_stage_is_pooled(images, tmp_path):
    random_weights(tmp_path / "w.safetensors")
    preprocess(
        images,
        [PixelsWanted((16, 16), replace(PLAIN, scale="native"), tmp_path / "pixels.arrow")],
        2,
    )
    settings = Extraction(
        TINY_BACKBONE, layers="all", symmetries=8, square_root=True, precision="float32"
    )
    files = tmp_path / "pixels.arrow", tmp_path / "w.safetensors"
    extraction.extract_features(
        files[0], NetworkFiles(files[1]), settings, "cpu", tmp_path / "features.parquet", 2
    )
    found = pd.read_parquet(tmp_path / "features.parquet").iloc[-1:, 2:]
    record = read_record(FeatureRecord, tmp_path / "features.parquet")
    assert (record.size, record.weights) == ((16, 16), checksum(files[1]))
    shown = images.rows["image"][[0, 3, 5, 8, 11, 14, 16, 19]]
    assert [example.image for example in record.examples] == shown.tolist()

    stages = timm.create_model(
        TINY_BACKBONE, True, pretrained_cfg_overlay={"file": str(files[1])}, features_only=True
    ).eval()
    card = stages.pretrained_cfg
    image = plain_input(images.rows["path"][-1:], (32, 48), card["mean"], card["std"])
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
