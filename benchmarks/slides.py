"""Tiles a second with ResNet-50, beside LazySlide, and the memory for ten times the area.

    python benchmarks/slides.py [PYTHON_THAT_HAS_LAZYSLIDE]

Both times include start-up, finding the tissue, and writing the embeddings. Ours has ImageNet's
weights, as they decide its precision. LazySlide's are random, which changes no time.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import pandas as pd
import yaml
from common import CORES, ROOT, job_usage, shared
from huggingface_hub import hf_hub_download

LAZYSLIDE = """
import sys
import lazyslide as zs, timm
from wsidata import open_wsi
from lazyslide_models import TimmModel

slide = open_wsi(sys.argv[1], reader="openslide")
zs.pp.find_tissues(slide)
zs.pp.tile_tissues(slide, 224, mpp=0.499, slide_mpp=0.499)
model = TimmModel("resnet50", pretrained=False)
zs.tl.feature_extraction(slide, model, model_name="resnet50", device="cpu", pbar=False)
slide.write()
open("tiles.txt", "w").write(str(len(slide["resnet50_tiles"])))
"""


def measured(command: list[object], folder: Path) -> dict[str, float]:
    """The wall seconds of a command, and the MB of its largest process."""
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    with (folder / "log.txt").open("w") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, stdout=log, stderr=log, env=os.environ | offline
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit((folder / "log.txt").read_text()[-3000:])
    return {"s": time.perf_counter() - start, "MB": usage.ru_maxrss / 1024}


def make_slide(folder: Path, across: int, down: int) -> Path:
    """Copies of a real slide, with glass between."""
    folder.mkdir()
    source, slide = shared() / "data/slides/CMU-1-Small-Region.svs", folder / "slide.tiff"
    layout = ["--across", across, "--down", down]
    measured([sys.executable, shared() / "tools/make_slide.py", source, slide, *layout], folder)
    return slide


def ours(slide: Path, weights: Path) -> dict[str, float]:
    """Snakemake, from the sheet to the slide's file of embeddings."""
    folder = slide.parent
    (folder / "slides.csv").write_text(f"path,label\n{slide.name},benign\n")
    config = {
        "accelerator": "cpu",
        "datasets": {"slides": {"slides": "slides.csv"}},
        "features": {"resnet": {"backbone": "resnet50", "weights": str(weights)}},
        "studies": {"s": {"datasets": ["slides"], "features": ["resnet"], "models": ["logistic"]}},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "snakemake", "embeddings", "--snakefile", ROOT / "Snakefile"]
    usage = measured([*command, "--cores", CORES, "--configfile", "config.yaml"], folder)
    with h5py.File(next(folder.glob("results/_work/tiles/*/*.h5"))) as file:
        return usage | {"tiles": len(file["coords"]), "MB": job_usage(folder)["MB"].max()}


def lazyslide(slide: Path, python: str) -> dict[str, float]:
    """Its defaults, with tiles of the same size."""
    usage = measured([python, "-c", LAZYSLIDE, slide], slide.parent)
    return usage | {"tiles": int((slide.parent / "tiles.txt").read_text())}


def main() -> None:
    with TemporaryDirectory() as scratch:
        weights = Path(hf_hub_download("timm/resnet50.a1_in1k", "model.safetensors"))
        slide = make_slide(Path(scratch, "usual"), 6, 4)
        rows = {"tumorboard, 24 sections": ours(slide, weights)}
        for python in sys.argv[1:]:
            rows["LazySlide, 24 sections"] = lazyslide(slide, python)
        for across, down in ((2, 2), (8, 5)):
            slide = make_slide(Path(scratch, f"{across}x{down}"), across, down)
            rows[f"tumorboard, {across * down} sections"] = ours(slide, weights)
    table = pd.DataFrame(rows).T
    table["tiles/s"] = table["tiles"] / table["s"]
    print(table.round(1).to_string())


if __name__ == "__main__":
    main()
