"""Feature extraction against plain_features.py: read, resize and forward pass of 500 images.

Our time includes loading the model, exporting it and trying the precisions. The plain one leaves
out even loading. Both sides use the GPU where there is one, and then the plain one gets a loader on
each core.
"""

import time
from pathlib import Path

import pandas as pd
import timm
import torch
from common import CORES, shared, yardstick
from huggingface_hub import hf_hub_download
from PIL import Image
from torchvision import transforms

from tumorboard.config.features import Features
from tumorboard.config.validate import REGISTRY
from tumorboard.features.images import Images

IMAGES, CHECKED = 500, 32


def measure(name: str, folder: Path) -> dict:
    paths = list(map(str, sorted(folder.rglob("*.jpg"))[:IMAGES]))
    images = Images(pd.DataFrame({"image": paths, "path": paths, "pixel_digest": ""}))
    weights = hf_hub_download(f"timm/{name}", "model.safetensors")
    entry = {"backbone": name, "weights": weights, "normalise": False, "clahe": False}
    (backbone,) = Features({"own": entry}).named("own", "").parts()
    start = time.perf_counter()
    table, record = backbone.compute(images, CORES)
    seconds = time.perf_counter() - start

    plain = timm.create_model(name, pretrained=True, num_classes=0).eval()
    card = plain.pretrained_cfg
    steps = [transforms.Resize(card["input_size"][1:]), transforms.ToTensor()]
    prepare = transforms.Compose([*steps, transforms.Normalize(card["mean"], card["std"])])
    with torch.inference_mode():
        expected = plain(torch.stack([prepare(Image.open(path)) for path in paths[:CHECKED]]))
    found = torch.tensor(table.iloc[:CHECKED, 2:].values)
    flags = "--limit", IMAGES, "--workers", CORES * torch.cuda.is_available()
    plain_seconds = yardstick("plain_features.py", name, folder, *flags)["seconds"]
    return {
        "backbone": name,
        "plain (s)": plain_seconds,
        "ours (s)": seconds,
        "ratio": plain_seconds / seconds,
        "precision": record.precision,
        "least cosine": f"{torch.cosine_similarity(found, expected).min():.5f}",
        "relative error": float(((found - expected).norm(dim=1) / expected.norm(dim=1)).max()),
    }


def main() -> None:
    rows = [measure(name, shared() / "data/breakhis/BreaKHis_v1") for name in REGISTRY["weights"]]
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:.3g}".format))


if __name__ == "__main__":
    main()
