"""bfloat16 on the CPU: where it is chosen, and what a saved model makes of it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given, settings
from hypothesis import strategies as st

import tumorboard
from helpers import ROOT, TINY_BACKBONE, image_folder, random_weights
from in_process import main_of, run_study
from tumorboard.errors import InputError
from tumorboard.features import exporting, graphs, runtimes
from tumorboard.features.probes import is_faithful, keeps_cosine, probes
from tumorboard.features.settings import GRAPH_RECORD, Extraction, FeatureRecord
from tumorboard.representations.backbone_stages import ExportStage
from tumorboard.storage import read_json

needs_bfloat16 = pytest.mark.skipif(not runtimes.has_bfloat16(), reason="no bfloat16 here")


@pytest.fixture
def lower(monkeypatch):
    """A machine with bfloat16, whatever this one has. It adds `error` to each feature."""
    machine = {"has": True, "error": 1e-7}

    def network_in(graph, precision, threads):
        exact = runtimes.network_in(graph, "float32", threads)
        return lambda pixels: lambda: exact(pixels)() + machine["error"] * (precision == "bfloat16")

    for module in (exporting, graphs):
        monkeypatch.setattr(module, "network_in", network_in)
        monkeypatch.setattr(module, "has_bfloat16", lambda: machine["has"])
    return machine


def study_of_images(folder, **entry):
    random_weights(folder / "w.safetensors")
    image_folder(folder / "images").to_csv(folder / "images/sheet.csv", index=False)
    study = {"datasets": ["d"], "features": ["f"], "models": ["logistic"], "apply": {}}
    config = {
        "datasets": {"d": {"images": "images/sheet.csv"}},
        "features": {"f": {"backbone": TINY_BACKBONE, "weights": "w.safetensors"} | entry},
        "studies": {"s": study | {"evaluation": {"folds": 2}}},
        "report": {"image_maps": False},
        "shard_size": 8,
    }
    return run_study(folder, config)


def test_a_high_cosine_is_not_enough_where_images_differ_little():
    rng = np.random.default_rng(0)
    exact = 100 + rng.normal(size=(8, 500))
    found = exact + 0.2 * rng.normal(size=exact.shape)
    assert keeps_cosine(found, exact, 0.9999)
    assert not is_faithful(found, exact)
    assert is_faithful(exact + 0.1 * (found - exact), exact)
    assert not is_faithful(np.where(exact > 102, np.nan, exact), exact)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(8, 300), st.integers(8, 300))
def test_the_probes_are_fixed_and_have_any_size(height, width):
    drawn = probes((height, width))
    assert (drawn.shape, drawn.dtype) == ((8, height, width, 3), np.uint8)
    assert len({each.tobytes() for each in drawn}) == 8
    np.testing.assert_array_equal(drawn, probes((height, width)))


@pytest.mark.parametrize(
    ("asked", "place", "error", "chosen"),
    [
        ("auto", "machine", 1e-7, "bfloat16"),
        ("auto", "machine", 10, "float32"),
        ("float32", "machine", 1e-7, "float32"),
        ("auto", "cluster", 1e-7, "float32"),
        ("bfloat16", "cluster", 1e-7, "bfloat16"),
        ("bfloat16", "machine", 10, "float32"),
    ],
)
def test_the_export_settles_the_precision(lower, tmp_path, asked, place, error, chosen):
    random_weights(weights := tmp_path / "w.safetensors")
    lower["error"], stage = error, ExportStage(Extraction(TINY_BACKBONE, precision=asked), (64, 64))
    main_of("export_backbone")(weights, tmp_path / "graph", place, 1, stage)
    assert read_json(FeatureRecord, tmp_path / "graph" / GRAPH_RECORD).precision == chosen


def test_one_export_serves_every_shard_and_the_saved_model(lower, tmp_path, capsys):
    study = study_of_images(tmp_path)
    rules = [job.split()[0] for job in study.ran]
    assert (rules.count("export_backbone"), rules.count("extract_features")) == (1, 3)
    assert study.card["representation"]["precision"] == "bfloat16"
    assert "in bfloat16" in (study.folder / "model/card.md").read_text()
    assert "; bfloat16)" in study.text("methods")

    model, sheet = tumorboard.load_model(study.folder / "model"), tmp_path / "images/sheet.csv"
    calls = model.predict(sheet)
    assert "runs in" not in capsys.readouterr().err
    lower["has"] = False
    np.testing.assert_allclose(model.predict(sheet)["probability"], calls["probability"], atol=0.01)
    assert "runs in float32 here, and not in bfloat16" in capsys.readouterr().err

    next(study.folder.glob("model/weights/*/graph.onnx")).write_bytes(b"cut short")
    with pytest.raises(InputError, match="not a whole exported backbone"):
        model.predict(sheet)


def test_a_model_of_float32_keeps_it_and_predicts_without_pytorch(tmp_path):
    study = study_of_images(tmp_path, precision="float32")
    assert study.card["representation"]["precision"] == "float32"
    program = (
        "import sys, tumorboard; tumorboard.load_model(sys.argv[1]).predict(sys.argv[2])\n"
        "print([name for name in ('torch', 'openvino') if name in sys.modules])"
    )
    command = [sys.executable, "-c", program, study.folder / "model", tmp_path / "images"]
    variables = os.environ | {"PYTHONPATH": str(ROOT / "scripts"), "TUMORBOARD_SEES_GPU": "0"}
    assert subprocess.check_output(command, env=variables, text=True).strip() == "[]"


def test_openvino_cannot_report_its_import(tmp_path):
    (tmp_path / "openvino_telemetry.py").write_text("raise SystemExit('it would have reported')")
    program = "from tumorboard.features.runtimes import has_bfloat16; has_bfloat16()"
    variables = os.environ | {"PYTHONPATH": f"{tmp_path}:{ROOT / 'scripts'}"}
    done = subprocess.run([sys.executable, "-c", program], env=variables, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@needs_bfloat16
def test_on_real_images_only_a_faithful_backbone_is_lowered(shared, tmp_path):
    """The model learns from DenseNet201 in bfloat16, and is then applied without it."""
    weights = Path(hf_hub_download("timm/mobilenetv2_100.ra_in1k", "model.safetensors"))
    exporting.export_backbone(
        Extraction("mobilenetv2_100.ra_in1k"), weights, (224, 224), tmp_path / "graph", 1
    )
    assert json.loads((tmp_path / "graph" / GRAPH_RECORD).read_text())["precision"] == "float32"

    files = sorted((shared / "data/breakhis/BreaKHis_v1").rglob("100X/*.jpg"))[::4]
    sheet = pd.DataFrame({"path": files, "label": [file.name[4] for file in files]})
    sheet["patient"] = [file.name.split("-")[2].rstrip("ABCDEFG") for file in files]
    is_new = sheet["patient"].isin(sheet["patient"].unique()[::4])
    sheet[~is_new].to_csv(tmp_path / "sheet.csv", index=False)
    weights = hf_hub_download("timm/densenet201.tv_in1k", "model.safetensors")
    study = {"datasets": ["d"], "features": ["f"], "models": ["logistic"], "apply": {}}
    config = {
        "datasets": {"d": {"images": "sheet.csv", "positive": "M"}},
        "features": {"f": {"backbone": "densenet201", "weights": weights}},
        "studies": {"s": study | {"evaluation": {"folds": 3}}},
        "report": {"image_maps": False},
    }
    folder = run_study(tmp_path, config).folder / "model"
    model, new = tumorboard.load_model(folder), list(sheet["path"][is_new])
    assert model.card.representation.precision == "bfloat16"
    lowered = model.predict(new)["probability"]
    model.card.representation.precision = "float32"
    assert 0 < (model.predict(new)["probability"] - lowered).abs().mean() < 0.01
