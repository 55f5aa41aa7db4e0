"""How often `predict` warns: of held-out patients, which it should not, and of nonsense."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import skimage.data
import sklearn.datasets
from common import CORES, shared
from huggingface_hub import hf_hub_download
from scipy.io import arff
from sklearn.model_selection import GroupKFold

from tumorboard.applying.familiar import Familiar
from tumorboard.data.catalogue import catalogue
from tumorboard.features.extract import extract_features
from tumorboard.features.images import Images
from tumorboard.features.measuring import measure_all
from tumorboard.features.preprocess import PixelsWanted, preprocess
from tumorboard.features.segmentation import METHODS
from tumorboard.features.settings import Extraction, NetworkFiles, Preprocessing

BACKBONES = ("mobilenetv2_100.ra_in1k", "densenet201.tv_in1k")
PHOTOGRAPHS = (
    "astronaut brick camera chelsea clock_motion coffee coins grass gravel hubble_deep_field moon "
    "motorcycle_left page retina rocket text china flower"
)


def folds(
    features: pd.DataFrame, groups: np.ndarray, is_table: bool
) -> Iterator[tuple[Familiar, pd.DataFrame]]:
    for known, held in GroupKFold(5, shuffle=True, random_state=0).split(features, groups=groups):
        yield Familiar.of(features.iloc[known], groups[known], is_table), features.iloc[held]


def warned(familiar: Familiar, features: pd.DataFrame) -> pd.Series:
    return familiar.doubts(features)["warning"] != ""


def tables() -> dict[str, pd.DataFrame]:
    data, rng = shared() / "data", np.random.default_rng(0)
    metabric = pd.read_csv(data / "metabric.csv.gz", low_memory=False)
    wdbc = sklearn.datasets.load_breast_cancer(as_frame=True).data
    return {
        "WDBC": wdbc,
        "WBC": pd.DataFrame(arff.loadarff(data / "uci/breast-w.arff")[0]).iloc[:, :-1],
        "Ljubljana": pd.read_csv(data / "uci/breast-cancer.data", header=None, na_values="?")
        .iloc[:, 1:]
        .rename(columns=str),
        "Rotterdam": pd.read_csv(data / "survival/rotterdam.csv").iloc[:, 1:-2],
        "METABRIC, clinical": metabric.iloc[:, 1:31],
        "METABRIC, all": metabric.iloc[:, 1:],
        "25 rows of WDBC": wdbc.sample(25, random_state=0),
        "skewed, 200 x 20": pd.DataFrame(rng.lognormal(0, 2, (200, 20))).rename(columns=str),
        "sparse counts, 300 x 20,000": pd.DataFrame(
            rng.negative_binomial(0.3, rng.uniform(0.01, 0.999, 20_000), (300, 20_000))
        ).rename(columns=str),
    }


def in_units(pattern: str, factor: float) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """Changes the unit of length in the columns that match, by its square in the areas."""

    def change(rows: pd.DataFrame) -> pd.DataFrame:
        powers = rows.columns.str.contains(pattern) * (1 + rows.columns.str.contains("area"))
        return rows * factor ** np.asarray(powers)

    return change


def table_figures() -> None:
    known = tables()
    for name, table in known.items():
        found = pd.concat(warned(*fold) for fold in folds(table, np.arange(len(table)), True))
        print(f"{name}: {found.mean():.1%} of held-out rows")
    rotterdam = known["Rotterdam"]
    gbsg = pd.read_csv(shared() / "data/survival/gbsg.csv")[rotterdam.columns]
    familiar = Familiar.of(rotterdam, np.arange(len(rotterdam)), True)
    print(f"GBSG, after Rotterdam: {warned(familiar, gbsg).mean():.1%}")

    faults = {
        f"{pattern} x {factor:.3g}": in_units(pattern, factor)
        for pattern in ("radius|perimeter|area", "radius", "mean radius", "radius error")
        for factor in (0.1, 10, 1 / 2.54, 2.54)
    }
    faults["one value of 1e9"] = lambda rows: rows.mask(np.eye(*rows.shape, dtype=bool), 1e9)[:30]
    faults["a total"] = lambda rows: rows.sum().to_frame().T
    wdbc = list(folds(known["WDBC"], np.arange(len(known["WDBC"])), True))
    for name, spoil in faults.items():
        together = pd.concat(warned(familiar, spoil(rows)) for familiar, rows in wdbc)
        alone = [
            warned(familiar, row).item()
            for familiar, rows in wdbc
            for _, row in spoil(rows).groupby(level=0)
        ]
        print(f"WDBC, {name}: {together.mean():.1%} in a file, {np.mean(alone):.1%} row by row")


def image_features(paths: list[Path], name: str) -> pd.DataFrame:
    rows, _ = catalogue({path.stem: path for path in paths}, CORES)
    images = Images(rows.assign(path=paths))
    if name in METHODS:
        table, _ = measure_all(images, name, CORES)
    else:
        weights = Path(hf_hub_download(f"timm/{name}", "model.safetensors"))
        with tempfile.TemporaryDirectory() as scratch:
            pixels, features = Path(scratch, "pixels.arrow"), Path(scratch, "features.parquet")
            preprocess(images, [PixelsWanted((224, 224), Preprocessing(), pixels)], CORES)
            extract_features(
                pixels, NetworkFiles(weights), Extraction(name), "auto", features, CORES
            )
            table = pd.read_parquet(features)
    return table.set_index("image").drop(columns="view")


def image_figures() -> None:
    slides = sorted((shared() / "data/breakhis/BreaKHis_v1").rglob("*-100-*.jpg"))
    samples = Path(skimage.data.data_dir), Path(sklearn.datasets.__file__).with_name("images")
    photographs = [
        p for folder in samples for p in folder.iterdir() if p.stem in PHOTOGRAPHS.split()
    ]
    for name in (*BACKBONES, *METHODS):
        features, alien = image_features(slides, name), image_features(photographs, name)
        patients = features.index.str.extract(r"-(\d+-\d+)")[0].to_numpy()
        trained = list(folds(features, patients, False))
        held_out = pd.concat(warned(*fold) for fold in trained)
        caught = pd.concat(warned(familiar, alien) for familiar, _ in trained)
        print(
            f"{name}: {held_out.mean():.1%} of held-out patients' images, and {caught.mean():.1%} "
            f"of {len(alien)} photographs. Missed: {sorted(set(caught.index[~caught]))}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables-only", action="store_true")
    is_short = parser.parse_args().tables_only
    table_figures()
    if not is_short:
        image_figures()
