"""Exports a backbone to ONNX once, so that no later step on the CPU needs PyTorch."""

import logging
import shutil
import warnings
from pathlib import Path

import numpy as np
import torch

from tumorboard.features.backbones import Backbone, backbone_of
from tumorboard.features.pooling import rooted
from tumorboard.features.probes import is_faithful, probes
from tumorboard.features.runtimes import has_bfloat16, network_in
from tumorboard.features.settings import GRAPH, GRAPH_RECORD, Extraction, FeatureRecord
from tumorboard.provenance import checksum, versions
from tumorboard.storage import write_json

TOLERANCE = 1e-4


def export_backbone(
    extraction: Extraction, weights: Path, size: tuple[int, int], folder: Path, threads: int
) -> None:
    """Write the graph, and a record with the lowest precision that is faithful to it.

    A network that ONNX cannot reproduce gets the record alone, and so runs in PyTorch.
    """
    torch.set_num_threads(threads)
    backbone, images = backbone_of(extraction, weights), probes(size)
    may_be_lower = extraction.precision in ("auto", "bfloat16") and has_bfloat16()
    images, precision = images if may_be_lower else images[:1], "float32"
    with torch.inference_mode():
        expected = backbone(torch.from_numpy(images[:1])).numpy()
    folder.mkdir()
    try:
        _trace(backbone, size, folder / GRAPH)
        del backbone
        exact = network_in(folder / GRAPH, "float32", threads)(images)()
        if not np.linalg.norm(exact[:1] - expected) <= TOLERANCE * np.linalg.norm(expected):
            raise ValueError("ONNX Runtime's features differ from PyTorch's.")
    except (OSError, MemoryError):
        raise
    except Exception:  # Not every architecture can be exported.
        logging.info("The backbone will run in PyTorch.", exc_info=True)
        shutil.rmtree(folder)
        folder.mkdir()
    else:
        if may_be_lower and _bears_bfloat16(folder / GRAPH, images, exact, extraction, threads):
            precision = "bfloat16"
    record = FeatureRecord(versions(), size=size, weights=checksum(weights), precision=precision)
    if precision == "float32":
        record.versions.pop("openvino", None)
    write_json(record, folder / GRAPH_RECORD)


def _trace(backbone: Backbone, size: tuple[int, int], graph: Path) -> None:
    blank = torch.zeros(1, *size, 3, dtype=torch.uint8)
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        # The tracing exporter takes a second, and the newer one a minute. The runtimes fold
        # constants faster than either.
        options = {"dynamo": False, "do_constant_folding": False}
        torch.onnx.export(backbone, (blank,), str(graph), input_names=["pixels"], **options)


def _bears_bfloat16(
    graph: Path, images: np.ndarray, exact: np.ndarray, extraction: Extraction, threads: int
) -> bool:
    try:
        lower = network_in(graph, "bfloat16", threads)(images)()
    except RuntimeError:
        logging.info("OpenVINO cannot run the backbone.", exc_info=True)
        return False
    return is_faithful(*(rooted(own) if extraction.square_root else own for own in (lower, exact)))
