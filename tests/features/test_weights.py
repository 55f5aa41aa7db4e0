"""A backbone is the network that was asked for, or it is refused."""

import json
import os
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
import transformers as hf
from PIL import Image
from safetensors.torch import load_file, save_file
from torchvision.transforms.functional import normalize, to_tensor

from helpers import ROOT, TINY_BACKBONE, files_in, random_weights, run
from tumorboard.errors import InputError
from tumorboard.features.backbones import load_backbone
from tumorboard.features.exporting import export_backbone
from tumorboard.features.model_input import input_size
from tumorboard.features.settings import GRAPH, Extraction

TINY_VIT = "test_vit.r160_in1k"
SHAPE = {
    "hidden_size": 16,
    "num_attention_heads": 2,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "image_size": 32,
    "patch_size": 8,
}
SIZE = {"height": 32, "width": 32}


@pytest.fixture(autouse=True)
def connections(monkeypatch):
    """Nothing here may so much as look up a host."""
    attempts = []

    def refuse(*address, **_):
        attempts.append(address)
        raise OSError("no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    torch.manual_seed(0)
    yield
    assert attempts == []


def pixels(size=(32, 32)):
    return np.random.default_rng(0).integers(0, 256, (*size, 3), dtype=np.uint8)


def assert_gives(backbone, expected, size=(32, 32)):
    found = backbone(torch.from_numpy(pixels(size))[None])
    torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-4)


def timm_folder(folder, name, size, **arguments):
    network = timm.create_model(name, num_classes=0, **arguments).eval()
    save_file(network.state_dict(), folder / "model.safetensors")
    own = {"input_size": [3, *size], "mean": [0.1, 0.2, 0.3], "std": [0.3, 0.2, 0.1]}
    config = {
        "architecture": name.partition(".")[0],
        "pretrained_cfg": network.pretrained_cfg | own,
        "model_args": arguments,
    }
    (folder / "config.json").write_text(json.dumps(config))
    return network(normalize(to_tensor(pixels(size)), own["mean"], own["std"])[None])


def transformers_folder(folder, model, processor=None):
    processor = processor or hf.ViTImageProcessor(size=SIZE, image_std=[0.4, 0.3, 0.2])
    model.eval().save_pretrained(folder)
    processor.save_pretrained(folder)
    return processor(Image.fromarray(pixels()), return_tensors="pt")["pixel_values"]


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("layers", ["last", "all"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda state: {f"encoder.{k}": v for k, v in state.items()},
            "lacks.*no place for encoder",
        ),
        (lambda state: {k: v for k, v in state.items() if k != "bn1.running_var"}, "lacks bn1.run"),
        (lambda state: state | {"layer5.0.weight": torch.ones(1)}, "no place for layer5"),
        (lambda _: timm.create_model(TINY_VIT).state_dict(), "it lacks"),
        (lambda _: timm.create_model("resnet10t").state_dict(), "size mismatch"),
    ],
    ids=["prefix", "statistics", "deeper", "another architecture", "wider"],
)
def test_weights_with_other_keys_are_refused(tmp_path, change, message, layers):
    path = tmp_path / "w.safetensors"
    save_file(change(random_weights(tmp_path / "own.safetensors").state_dict()), path)
    with pytest.raises(InputError, match=rf"w\.safetensors cannot be loaded as 'test_.*{message}"):
        load_backbone(TINY_BACKBONE, path, layers)


def test_layer_scale_needs_the_architecture_that_has_it(tmp_path):
    expected = timm_folder(tmp_path, TINY_VIT, (160, 160), init_values=0.5)
    assert_gives(load_backbone("mine", tmp_path), expected, (160, 160))
    edit_json(tmp_path / "config.json", model_args={})
    for weights in (tmp_path, tmp_path / "model.safetensors"):
        with pytest.raises(InputError, match=r"no place for blocks\.0\.ls1\.gamma"):
            load_backbone(TINY_VIT, weights)


@pytest.mark.parametrize("classes", [0, 2, 1000])
def test_any_head_or_none_gives_the_same_features(tmp_path, classes):
    network = random_weights(tmp_path / "w.safetensors")
    expected = load_backbone(TINY_BACKBONE, tmp_path / "w.safetensors")(
        torch.tensor(pixels())[None]
    )
    network.reset_classifier(classes)
    state = {f"module.{key}": value for key, value in network.state_dict().items()}
    torch.save({"state_dict": state}, tmp_path / "w.pth")
    assert_gives(load_backbone(TINY_BACKBONE, tmp_path / "w.pth"), expected)


def test_a_timm_folder_brings_its_own_size_and_normalisation(tmp_path):
    expected = timm_folder(tmp_path, TINY_BACKBONE, (64, 96))
    assert input_size(tmp_path) == (64, 96)
    assert_gives(load_backbone("mine", tmp_path), expected, (64, 96))


@pytest.mark.parametrize(
    ("name", "pool"), [(TINY_BACKBONE, lambda x: x.mean((2, 3))), (TINY_VIT, lambda x: x[:, 0])]
)
def test_a_timm_model_without_pooling_is_pooled(tmp_path, name, pool):
    unpooled = timm_folder(tmp_path, name, (160, 160), global_pool="")
    assert_gives(load_backbone("mine", tmp_path), pool(unpooled), (160, 160))


def class_token(model, images):
    return model.base_model(images).last_hidden_state[:, 0]


def unmasked_class_token(model, images):
    model.config.mask_ratio = 0.0
    return class_token(model, images)


def pooled(model, images):
    return model.base_model(images).pooler_output.flatten(1)


def clip():
    text = {key: SHAPE[key] for key in list(SHAPE)[:4]} | {"vocab_size": 9}
    return hf.CLIPModel(hf.CLIPConfig(text_config=text, vision_config=SHAPE, projection_dim=8))


def masked_autoencoder():
    decoder = {f"decoder_{key}": SHAPE[key] for key in list(SHAPE)[:4]}
    return hf.ViTMAEForPreTraining(hf.ViTMAEConfig(**SHAPE, **decoder))


MODELS = {
    "classifier": (lambda: hf.ViTForImageClassification(hf.ViTConfig(**SHAPE)), class_token),
    "with a pooler": (lambda: hf.ViTModel(hf.ViTConfig(**SHAPE)), class_token),
    "masked autoencoder": (masked_autoencoder, unmasked_class_token),
    "registers": (
        lambda: hf.Dinov2WithRegistersModel(hf.Dinov2WithRegistersConfig(**SHAPE)),
        class_token,
    ),
    "convolutional": (
        lambda: hf.ResNetForImageClassification(hf.ResNetConfig(hidden_sizes=[8], depths=[1])),
        pooled,
    ),
    "clip": (clip, lambda model, images: model.get_image_features(images).pooler_output),
    "clip's image half": (
        lambda: hf.CLIPVisionModelWithProjection(hf.CLIPVisionConfig(**SHAPE, projection_dim=8)),
        lambda model, images: model(images).image_embeds,
    ),
}


@pytest.mark.parametrize("kind", MODELS)
def test_a_transformers_model_gives_its_own_embedding(tmp_path, kind):
    build, embed = MODELS[kind]
    model = build()
    expected = embed(model, transformers_folder(tmp_path, model))
    backbone = load_backbone("mine", tmp_path)
    assert_gives(backbone, expected)
    if kind == "masked autoencoder":
        export_backbone(Extraction("mine"), tmp_path, pixels().shape[:2], tmp_path / "export", 1)
        assert (tmp_path / "export" / GRAPH).exists()


@pytest.mark.parametrize(
    "steps",
    [{"do_normalize": False}, {"do_rescale": False}, {"rescale_factor": 1 / 127.5}],
    ids=str,
)
def test_the_processors_switches_are_followed(tmp_path, steps):
    model = hf.ViTModel(hf.ViTConfig(**SHAPE))
    images = transformers_folder(tmp_path, model, hf.ViTImageProcessor(size=SIZE, **steps))
    assert_gives(load_backbone("mine", tmp_path), class_token(model, images))
    always_normalised = normalize(to_tensor(pixels()), 0.5, 0.5)[None]
    assert_gives(
        load_backbone("mine", tmp_path, as_format_1=True), pooled(model, always_normalised)
    )


def test_a_processor_that_swaps_the_colours_is_refused(tmp_path):
    transformers_folder(tmp_path, hf.ViTModel(hf.ViTConfig(**SHAPE)))
    swapping = {"image_processor_type": "MobileViTImageProcessor", "do_normalize": False}
    edit_json(tmp_path / "preprocessor_config.json", **swapping)
    with pytest.raises(InputError, match="processor does more than"):
        load_backbone("mine", tmp_path)


def test_transformers_weights_with_other_keys_are_refused(tmp_path):
    transformers_folder(tmp_path, MODELS["registers"][0]())
    edit_json(tmp_path / "config.json", model_type="dinov2")
    with pytest.raises(InputError, match=r"no place for embeddings\.register_tokens"):
        load_backbone("mine", tmp_path)
    state = load_file(tmp_path / "model.safetensors")
    del state["embeddings.register_tokens"], state["layernorm.bias"]
    save_file(state, tmp_path / "model.safetensors", {"format": "pt"})
    with pytest.raises(InputError, match=r"lacks layernorm\.bias"):
        load_backbone("mine", tmp_path)


class Toucher:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("library", ["timm", "transformers"])
def test_no_code_in_a_folder_is_run(tmp_path, library):
    mark = tmp_path / "ran"
    if library == "timm":
        timm_folder(tmp_path, TINY_BACKBONE, (32, 32))
    else:
        transformers_folder(tmp_path, hf.ViTModel(hf.ViTConfig(**SHAPE)))
        config = (tmp_path / "config.json").read_text()
        (tmp_path / "own.py").write_text(f"open({str(mark)!r}, 'w')")
        edit_json(tmp_path / "config.json", auto_map={"AutoModel": "own.Model"})
        with pytest.raises(InputError, match="code of its own"):
            load_backbone("mine", tmp_path)
        (tmp_path / "config.json").write_text(config)
    (tmp_path / "model.safetensors").unlink()
    torch.save({"weight": Toucher(mark)}, tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="cannot be loaded"):
        load_backbone("mine", tmp_path)
    assert not mark.exists()


def test_an_architecture_with_a_pretrained_part_fetches_nothing(tmp_path):
    timm_folder(tmp_path, TINY_BACKBONE, (224, 224))
    edit_json(tmp_path / "config.json", architecture="vit_small_resnet26d_224")
    with pytest.raises(InputError, match="cannot be loaded"):
        load_backbone("mine", tmp_path)


def test_the_runtime_leaves_no_telemetry_state(tmp_path):
    # With the variable off, ONNX Runtime writes a device's id as soon as it is imported.
    program = (
        "import os, tumorboard\n"
        "assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'\n"
        "import onnxruntime.datasets, huggingface_hub.constants as hub\n"
        "onnxruntime.InferenceSession(onnxruntime.datasets.get_example('sigmoid.onnx'))\n"
        "assert hub.HF_HUB_DISABLE_TELEMETRY"
    )
    home = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path))
    allowed = dict.fromkeys(["ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"], "0")
    library = {"PYTHONPATH": os.fspath(ROOT / "scripts")}
    run([sys.executable, "-c", program], tmp_path, env=home | allowed | library)
    assert files_in(tmp_path) == []
