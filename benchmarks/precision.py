"""Which backbones `precision: auto` lowers on this CPU, and what that does to a saved model.

Each model learns from bfloat16 features of half the BreakHis sample at 100x. The figure is how far
its probabilities for held-out patients move, on average, when their features are in float32.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import CORES, shared
from huggingface_hub import hf_hub_download
from sklearn.model_selection import GroupKFold

from tumorboard.config.configuration import Configuration
from tumorboard.features.images import Images
from tumorboard.features.settings import GRAPH_RECORD, Extraction, FeatureRecord
from tumorboard.models.base import seeded
from tumorboard.representations.backbone_stages import ExportStage
from tumorboard.storage import read_json

BACKBONES = [
    *("densenet201.tv_in1k", "inception_v3.tv_in1k", "mobilenetv2_100.ra_in1k"),
    *("resnet18.a1_in1k", "resnet50.a1_in1k", "vit_base_patch16_224.augreg2_in21k_ft_in1k"),
]
METHODS = ["recommended", "logistic", "svm", "mlp", "knn", "random_forest", "tree"]


def moves(name: str, files: list[Path], graph: Path) -> dict[str, float] | None:
    """By method, or None if the backbone keeps float32."""
    weights = hf_hub_download(f"timm/{name}", "model.safetensors")
    entry = {"backbone": name, "weights": weights}
    study = {"datasets": ["wdbc"], "models": METHODS}
    config = Configuration({"features": {"own": entry}, "studies": {"s": study}})
    (backbone,) = config.features.named("own", "").parts()
    ExportStage(Extraction(name), backbone.size, Path(weights)).run(graph, CORES)
    if read_json(FeatureRecord, graph / GRAPH_RECORD).precision == "float32":
        return None
    paths = list(map(str, files))
    images = Images(pd.DataFrame({"image": paths, "path": paths, "pixel_digest": ""}))
    lower, exact = (
        replace(backbone, graph=str(graph), precision=own).compute(images, CORES)[0].iloc[:, 2:]
        for own in ("bfloat16", "float32")
    )
    y = np.array([file.name.startswith("SOB_M") for file in files], int)
    patients = np.array([file.name.split("-")[2].rstrip("ABCDEFG") for file in files])

    def move(method: str, train: np.ndarray, test: np.ndarray) -> float:
        model = seeded(config.models.named(method, "").recipe.build(), 0)
        model.fit(lower.iloc[train], y[train], patients[train])
        before, after = (model.predict_proba(own.iloc[test]) for own in (lower, exact))
        return np.abs(after - before).mean()

    folds = list(GroupKFold(5).split(y, y, patients))
    return {name: round(float(np.mean([move(name, *own) for own in folds])), 4) for name in METHODS}


if __name__ == "__main__":
    sample = sorted((shared() / "data/breakhis/BreaKHis_v1").rglob("100X/*.jpg"))[::2]
    for backbone in BACKBONES:
        with TemporaryDirectory() as scratch:
            print(backbone, moves(backbone, sample, Path(scratch, "g")) or "float32", flush=True)
