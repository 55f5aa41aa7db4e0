"""Each encoder gives what its card's recipe gives, on a small stand-in with random weights."""

import json
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import timm
import torch
import transformers as hf
from PIL import Image
from timm.data import create_transform, resolve_data_config
from timm.layers import SwiGLUPacked
from torchvision import transforms as tv

from tumorboard.config.features import Features
from tumorboard.config.validate import ENCODERS
from tumorboard.data import hub
from tumorboard.errors import InputError
from tumorboard.features.backbones import load_backbone
from tumorboard.features.enhancing import enhance
from tumorboard.features.images import Images
from tumorboard.features.tiling import tiles
from tumorboard.planning.plan import Plan
from tumorboard.planning.resources import resources_of
from tumorboard.records import from_json, to_json
from tumorboard.representations.base import Representation

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
SMALL = {"depth": 1, "embed_dim": 48, "num_heads": 2}
SWIGLU = {"mlp_layer": SwiGLUPacked, "act_layer": torch.nn.SiLU}
UNI2 = SWIGLU | {"img_size": 224, "patch_size": 14, "num_heads": 24, "init_values": 1e-5}
UNI2 |= {"embed_dim": 1536, "mlp_ratio": 2.66667 * 2, "no_embed_class": True, "reg_tokens": 8}


def image(size=(331, 250)):
    return Image.fromarray(np.random.default_rng(0).integers(40, 200, (*size[::-1], 3), np.uint8))


def centred(resize, mean, std, interpolation=tv.InterpolationMode.BILINEAR):
    steps = [tv.Resize(resize, interpolation), tv.CenterCrop(224)]
    return tv.Compose([*steps, tv.ToTensor(), tv.Normalize(mean, std)])


def timm_stand_in(folder, architecture, stated, arguments, **processing):
    """`stated` goes into config.json, and `arguments` are those that only the card gives."""
    torch.manual_seed(0)
    network = timm.create_model(architecture, num_classes=0, **stated | arguments).eval()
    for name, weight in network.named_parameters():
        # At their start these are so small that a wrong layer or token would not show.
        if name.endswith(("gamma", "_token")):
            weight.data.normal_()
    torch.save(network.state_dict(), folder / "pytorch_model.bin")
    own = {"input_size": [3, 224, 224], "mean": [0.5] * 3, "std": [0.5] * 3} | processing
    config = {"architecture": architecture, "pretrained_cfg": own, "model_args": stated}
    (folder / "config.json").write_text(json.dumps(config))
    network.pretrained_cfg = own
    return network


def uni(folder):
    arguments = {"init_values": 1e-5, "dynamic_img_size": True}
    model = timm_stand_in(folder, "vit_large_patch16_224", SMALL, arguments)
    return lambda picture: model(centred(224, *IMAGENET)(picture)[None])


def uni2_h(folder):
    arguments = UNI2 | {"dynamic_img_size": True, "depth": 1}
    model = timm_stand_in(folder, "vit_giant_patch14_224", {}, arguments)
    return lambda picture: model(centred(224, *IMAGENET)(picture)[None])


def virchow2(folder):
    stated = SMALL | {"init_values": 1e-5, "reg_tokens": 4, "mlp_ratio": 5.3375, "global_pool": ""}
    own = {"mean": IMAGENET[0], "std": IMAGENET[1], "crop_pct": 1, "interpolation": "bicubic"}
    model = timm_stand_in(folder, "vit_huge_patch14_224", stated, SWIGLU, **own)
    transform = create_transform(**resolve_data_config(model.pretrained_cfg, model=model))

    def embedding(picture):
        output = model(transform(picture)[None])
        return torch.cat([output[:, 0], output[:, 5:].mean(1)], dim=-1)

    return embedding


def h_optimus_0(folder):
    arguments = {"init_values": 1e-5, "dynamic_img_size": False}
    stated = SMALL | {"img_size": 224}
    model = timm_stand_in(folder, "vit_giant_patch14_reg4_dinov2", stated, arguments)
    transform = centred(224, (0.707223, 0.578729, 0.703617), (0.211883, 0.230117, 0.177517))
    return lambda picture: model(transform(picture)[None])


def gigapath(folder):
    stated = SMALL | {"img_size": 224, "patch_size": 16, "mlp_ratio": 5.33334}
    model = timm_stand_in(folder, "vit_giant_patch14_dinov2", stated, {})
    transform = centred(256, *IMAGENET, tv.InterpolationMode.BICUBIC)
    return lambda picture: model(transform(picture)[None])


def class_token(folder, model, processor):
    model.eval().save_pretrained(folder)
    processor.save_pretrained(folder)
    return lambda picture: model(**processor(picture, return_tensors="pt")).last_hidden_state[:, 0]


SHAPE = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1, "patch_size": 16}
COLOURS = {"image_mean": IMAGENET[0], "image_std": IMAGENET[1]}


def phikon(folder):
    model = hf.ViTModel(hf.ViTConfig(**SHAPE, intermediate_size=16), add_pooling_layer=False)
    return class_token(folder, model, hf.ViTImageProcessorPil(**COLOURS))


def phikon_v2(folder):
    model = hf.Dinov2Model(hf.Dinov2Config(**SHAPE, image_size=224))
    return class_token(folder, model, hf.BitImageProcessorPil(**COLOURS))


def named(**entry):
    return Features({"own": entry}).named("own", "")


def embedded(representation, pictures):
    first, second = representation._stages((0, 1), "cpu")
    (size, steps), own = first.settled(), second.extraction
    backbone = load_backbone(own.backbone, second.weights, own.layers, False, own.card)
    pixels = [tiles(enhance(each, steps), size, steps.scale, steps.framing)[0] for each in pictures]
    return backbone(torch.from_numpy(np.stack(pixels)))


@pytest.mark.parametrize("name", ENCODERS)
@torch.no_grad()
def test_an_encoder_follows_its_card(tmp_path, name):
    recipe, shallow = (
        globals()[name](tmp_path),
        {"arguments": {"depth": 1}} if name == "uni2_h" else {},
    )
    own = named(backbone=name, weights=str(tmp_path), **shallow)
    saved = from_json(Representation, json.loads(json.dumps(to_json(own))))
    pictures = [image(), image((224, 224)), image((97, 120))]
    expected = torch.cat([recipe(picture) for picture in pictures])
    torch.testing.assert_close(embedded(saved, pictures), expected, rtol=1e-3, atol=1e-4)


@torch.no_grad()
def test_any_model_can_state_a_card_and_the_extractor_follows_it(tmp_path):
    expected = virchow2(tmp_path)(image())
    image().save(path := str(tmp_path / "a.png"))
    own = named(
        backbone=str(tmp_path),
        arguments={"mlp_layer": "timm.layers.SwiGLUPacked", "act_layer": "torch.nn.SiLU"},
        mean=list(IMAGENET[0]),
        std=list(IMAGENET[1]),
        crop=224,
        interpolation="bicubic",
        pooling="class_and_mean",
        normalise=False,
        clahe=False,
        precision="float32",
    )
    rows = pd.DataFrame({"image": ["a"], "path": [path], "pixel_digest": "0"})
    table, record = own.compute(Images(rows), 1)
    np.testing.assert_allclose(table.iloc[:, 2:], expected, rtol=1e-3, atol=1e-4)
    assert own.describe([record]).startswith("the class token and the mean of the patch tokens")


def test_a_repositorys_name_brings_its_card_and_an_entry_adjusts_it():
    features = Features(
        {"uni": {"tile_microns": 112}, "mine": {"backbone": "hf-hub:MahmoodLab/UNI"}}
    )
    assert features.named("mine", "") == Features({}).named("uni", "")
    adjusted, usual = (features.of_slides.named(name, "") for name in ("uni", "mine"))
    assert (adjusted.tile_microns, usual.tile_microns) == (112, 128)
    assert adjusted.arguments == usual.arguments != {}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"mean": [0.5] * 3}, "both 'mean' and 'std'"),
        ({"mean": [0.5], "std": [0.5]}, "three numbers"),
        ({"resize": 100, "crop": 224}, "'resize' needs a 'crop'"),
        ({"crop": "centre"}, "side in pixels or 'own'"),
        ({"crop": "own"}, "needs a repository or a folder"),
        ({"pooling": "class", "layers": "all"}, "takes none"),
        ({"revision": "../main"}, "a commit, a tag or a branch"),
        ({"backbone": "uni", "weights": __file__}, "expected a folder"),
    ],
)
def test_a_card_that_cannot_hold_is_refused(entry, message):
    with pytest.raises(InputError, match=message):
        named(**{"backbone": "resnet18"} | entry)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"act_layer": "create_act_layer"}, "names no layer"),
        ({"checkpoint_path": "other.bin"}, "cannot be one of"),
        ({"init_value": 1}, "unexpected keyword argument 'init_value'"),
        ({"reg_tokens": 2}, "cannot be loaded"),
    ],
)
def test_wrong_arguments_are_refused(tmp_path, arguments, message):
    uni(tmp_path)
    with pytest.raises(InputError, match=message):
        embedded(named(backbone="uni", weights=str(tmp_path), arguments=arguments), [image()])


def plan(tmp_path, features):
    study = {"datasets": ["synthetic"], "features": list(features), "models": ["logistic"]}
    folders = {name: str(tmp_path / name) for name in ("results", "resources")}
    return Plan({"features": features, "studies": {"s": study}} | folders)


def test_a_revision_is_a_download_of_its_own(tmp_path, host, monkeypatch):
    features = {"a": {"backbone": "uni"}, "b": {"backbone": "uni", "revision": "v2"}}
    features["c"] = {"backbone": "densenet201", "revision": "v3"}
    jobs = plan(tmp_path, features).jobs.by_rule
    latest, pinned = (job.settings for job in jobs["download_model"].values())
    (listed,) = (job.settings for job in jobs["download"].values())
    assert (latest.revision, listed.revision, listed.sha256) == ("main", "v3", None)
    assert len(jobs["extract_features"]) == 3
    for file in ("config.json", "model.safetensors"):
        host.files[f"/MahmoodLab/uni/resolve/v2/{file}"] = b"{}"
    monkeypatch.setattr(hub, "hf_hub_url", partial(hub.hf_hub_url, endpoint=host.url))
    hub.fetch_model(pinned.repository, pinned.name, tmp_path / "m", None, pinned.revision)
    assert (tmp_path / "m/model.safetensors").exists()


@pytest.mark.parametrize(("status", "code"), [(401, "GatedRepo"), (401, ""), (403, "")])
def test_a_gated_model_says_how_to_get_access(host, monkeypatch, status, code):
    def refuse(handler):
        handler.send_response(status)
        handler.send_header("X-Error-Code", code)
        handler.end_headers()

    monkeypatch.setattr(host.RequestHandlerClass, "do_HEAD", refuse)
    monkeypatch.setattr(hub, "hf_hub_url", partial(hub.hf_hub_url, endpoint=host.url))
    with pytest.raises(InputError, match=r"MahmoodLab/uni.*gated.*ask for access.*HF_TOKEN"):
        hub.locate("MahmoodLab/uni", "config.json")


def test_memory_follows_the_size_of_the_weights(tmp_path):
    (job,) = plan(tmp_path, {"uni": {}}).jobs.by_rule["extract_features"].values()
    job.weights.mkdir(parents=True)
    asked = []
    # Those of a ViT-B, a ViT-L and a ViT-g, in sparse files.
    for megabytes in (330, 1160, 4330):
        with (job.weights / "pytorch_model.bin").open("wb") as file:
            file.truncate(megabytes * 2**20)
        request = resources_of("extract_features", lambda _: job)["mem_mb"]
        asked.append(request(None, SimpleNamespace(size_mb=0), 16, 1))
    assert 2400 < asked[0] < 6000 < asked[1] < 3 * 4330 < asked[2]
