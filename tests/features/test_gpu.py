"""The GPU path, as far as mocks of CUDA can show it."""

import subprocess
import sys
import tempfile
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pandas as pd
import pytest
import torch

from helpers import TINY_BACKBONE, random_weights
from tumorboard.errors import InputError
from tumorboard.features import devices, gpu, lightning
from tumorboard.features.backbones import load_backbone
from tumorboard.features.feature_writer import feature_table
from tumorboard.features.pixels import Batch
from tumorboard.features.settings import Extraction, FeatureRecord, one_precision
from tumorboard.planning.wiring import Wiring

CUDA_13 = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120", "compute_120"]
SIZE, AUTO = (32, 32), Extraction(TINY_BACKBONE)


@pytest.fixture
def cards(monkeypatch, tmp_path):
    """The compute capabilities of a machine's GPUs."""
    own = []
    mocks = {
        "is_available": lambda: bool(own),
        "device_count": lambda: len(own),
        "get_device_capability": own.__getitem__,
        "get_device_name": lambda _: "Tesla V100",
        "get_device_properties": lambda index: SimpleNamespace(uuid=f"card{index}"),
        "get_arch_list": lambda: CUDA_13,
        "init": MagicMock(side_effect=RuntimeError("Found no NVIDIA driver on your system.")),
    }
    cuda, version = SimpleNamespace(**mocks), SimpleNamespace(cuda="13.0")
    mocked = SimpleNamespace(cuda=cuda, version=version, __version__="2.14")
    monkeypatch.setattr(devices, "torch", mocked)
    monkeypatch.setattr(devices, "NVIDIA_DRIVER", tmp_path / "absent")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    return own


@pytest.fixture
def backbone(tmp_path):
    random_weights(tmp_path / "w.safetensors")
    return load_backbone(TINY_BACKBONE, tmp_path / "w.safetensors")


def test_without_a_gpu_auto_says_nothing_and_gpu_is_an_error(cards, capsys):
    assert devices.usable_gpus("auto") == []
    assert capsys.readouterr().err == ""
    with pytest.raises(InputError, match=r"'accelerator: gpu' is set, but.*sees no GPU"):
        devices.usable_gpus("gpu")


@pytest.mark.parametrize(
    ("card", "cause"),
    [(None, "driver is too old for PyTorch's CUDA 13.0. Update it (580"), ((7, 0), "Tesla V100")],
)
def test_an_old_driver_or_card_is_named(cards, capsys, card, cause):
    cards += filter(None, [card])
    devices.torch.cuda.init.side_effect = RuntimeError(
        "The NVIDIA driver on your system is too old (found version 12020)."
    )
    assert devices.usable_gpus("auto") == []
    assert cause in capsys.readouterr().err
    with pytest.raises(InputError) as refusal:
        devices.usable_gpus("gpu")
    assert cause in str(refusal.value)


def test_only_cards_that_pytorch_has_code_for_are_used(cards):
    cards += [(6, 1), (7, 0), (7, 5), (8, 9), (11, 0), (13, 0)]
    assert devices.usable_gpus("auto") == [2, 3, 5]
    assert devices.usable_gpus("cpu") == []


def test_each_job_takes_a_device_of_its_own_or_waits(cards, monkeypatch, capsys):
    cards += [(8, 0), (8, 0)]
    first = devices.claim([0, 1])
    first.release()
    hold = "import fcntl, sys; f = open(sys.argv[1], 'a'); fcntl.lockf(f, 2); print(); input()"
    command = [sys.executable, "-uc", hold, first.lock.name]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        second = devices.claim([0, 1])
        monkeypatch.setattr(
            devices, "time", SimpleNamespace(sleep=lambda _: other.communicate(b"\n"))
        )
        third = devices.claim([0])
    assert (first.index, second.index, third.index) == (0, 1, 0)
    assert "Waiting" in capsys.readouterr().err
    second.release()
    third.release()


@pytest.mark.parametrize(("cores", "gpus"), [(2, 1), (64, 1), (64, 4), (16, 2), (8, 4), (32, 8)])
def test_snakemake_starts_as_many_jobs_as_there_are_gpus(monkeypatch, cores, gpus):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(gpus))))
    study = {"datasets": ["wdbc"], "models": ["svm"]}
    wiring = Wiring({"accelerator": "gpu", "studies": {"s": study}})
    assert cores // wiring.backbone_threads("embed_slides", 8, lambda: cores)(None) == gpus
    assert wiring.backbone_threads("embed_slides", 8, lambda: None)(None) == 8


def test_a_launch_copies_on_a_stream_of_its_own_and_waits_only_when_asked(monkeypatch):
    calls = MagicMock()
    calls.torch.from_numpy.return_value.pin_memory.return_value.to.return_value = calls.images
    calls.torch.cuda.current_stream.return_value = calls.computing
    calls.torch.cuda.stream.return_value = nullcontext()
    monkeypatch.setattr(gpu, "torch", calls.torch)
    monkeypatch.setattr(gpu, "_copying_stream", lambda _: "copying")
    calls.backbone.gain.device = torch.device("cuda:1")
    wait = gpu.launch(calls.backbone, np.zeros(1), torch.float16)
    names = [name for name, _, _ in calls.mock_calls]
    order = ["computing.wait_stream", "images.record_stream", "backbone", "computing.record_event"]
    assert [name for name in names if name in order] == order
    assert not any(name.endswith(("synchronize", "numpy", "cpu")) for name in names[1:])
    calls.torch.cuda.stream.assert_called_once_with("copying")
    wait()
    calls.computing.record_event.return_value.synchronize.assert_called_once()


def test_each_batch_is_launched_before_the_last_is_awaited(backbone, tmp_path, monkeypatch):
    pixels = np.random.default_rng(0).integers(0, 256, (3, 2, *SIZE, 3), np.uint8)
    keys = [[f"{number}a", f"{number}b"] for number in range(3)]
    batches = [
        Batch(own, [0, 0], each, np.arange(2)) for own, each in zip(keys, pixels, strict=True)
    ]
    events, trainer = [], lightning._trainer

    def launch(*arguments):
        events.append(f"launch {(number := sum('launch' in event for event in events))}")
        return lambda: events.append(f"wait {number}") or gpu.launch(*arguments)()

    monkeypatch.setattr(lightning, "launch", launch)
    monkeypatch.setattr(lightning, "_trainer", lambda _: trainer(None))
    extractor = lightning.LightningExtractor(backbone, AUTO)
    extractor.gpu = MagicMock()
    with feature_table(tmp_path / "f", FeatureRecord()) as write:
        extractor.extract(batches, write)
    assert events == ["launch 0", "launch 1", "wait 0", "launch 2", "wait 1", "wait 2"]
    table = pd.read_parquet(tmp_path / "f").set_index(["image", "view"])
    for own, each in zip(keys, pixels, strict=True):
        np.testing.assert_array_equal(table.loc[own], gpu.launch(backbone, each, torch.float32)())
    extractor.gpu.release.assert_called_once()


def test_half_precision_is_used_only_where_it_is_faithful(backbone):
    assert gpu.faithful_precision(backbone, SIZE, AUTO) == torch.float16
    backbone.gain *= 1e6
    assert gpu.faithful_precision(backbone, SIZE, AUTO) != torch.float16
    with pytest.raises(InputError, match=r"float16 changes.*'precision: float32'"):
        gpu.check_precision(backbone, np.full((1, *SIZE, 3), 200, np.uint8), torch.float16)


def test_every_shard_comes_to_one_precision(cards, backbone, tmp_path, monkeypatch):
    cards += [(8, 0)]
    monkeypatch.setattr(torch.cuda, "set_device", lambda _: None)
    monkeypatch.setattr(type(backbone), "cuda", lambda own, _: own)

    def precision(shade, asked="auto"):
        pixels, threads = np.full((2, *SIZE, 3), shade, np.uint8), torch.get_num_threads()
        extractor = lightning.LightningExtractor.ready(
            Extraction(TINY_BACKBONE, precision=asked),
            tmp_path / "w.safetensors",
            pixels,
            [0],
            threads,
        )
        extractor.gpu.release()
        return extractor.arithmetic

    assert {precision(shade) for shade in (0, 130, 255)} == {torch.float16}
    assert precision(130, "float32") == torch.float32
    records = [FeatureRecord(precision=name) for name in ("float16", "float16", "float32")]
    assert one_precision(records[:2]) == "float16"
    with pytest.raises(InputError, match="in float16 and some in float32"):
        one_precision(records)
