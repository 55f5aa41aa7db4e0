"""A saved model: a folder with `model.skops`, `card.json`, `card.md` and any backbone's weights.

Loading runs no code from the folder. skops rebuilds only the types that are listed here.
"""

import json
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from tumorboard import models
from tumorboard.applying.decision import calls
from tumorboard.data.cohort import FEATURE_KEYS
from tumorboard.errors import InputError, listed
from tumorboard.models.columns import model_input

FORMAT = 1

# What the estimators hold beyond the types that skops trusts by itself.
_TRUSTED = {
    "numpy.dtype",
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.tree._tree.Tree",
    "sklearn._loss._loss.CyHalfBinomialLoss",
    "sklearn._loss.link.Interval",
    "sklearn._loss.link.LogitLink",
    "sklearn._loss.loss.HalfBinomialLoss",
}


@dataclass
class SavedModel:
    """A fitted estimator, and the card that says what it reads and how it decides."""

    estimator: Any
    card: dict[str, Any]

    def save(self, folder: Path) -> None:
        """Write the estimator and the card."""
        folder.mkdir(exist_ok=True)
        _skops().dump(
            self.estimator,
            folder / "model.skops",
            compression=zipfile.ZIP_DEFLATED,
            compresslevel=1,
        )
        card = json.dumps({"format": FORMAT} | self.card, indent=1, ensure_ascii=False)
        (folder / "card.json").write_text(card + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "SavedModel":
        """Read a model's folder, or any file in it."""
        folder = model_folder(folder)
        try:
            card = json.loads((folder / "card.json").read_bytes())
            if card["format"] > FORMAT:
                raise InputError(
                    f"{folder} has format {card['format']}. Upgrade tumorboard to read it."
                )
            types = _skops().get_untrusted_types(file=folder / "model.skops")
            if foreign := [name for name in types if name not in _TRUSTED and not _is_ours(name)]:
                raise InputError(
                    f"{folder} is refused: it holds {listed(foreign)}, which is no model."
                )
            return cls(_skops().load(folder / "model.skops", trusted=types), card)
        except (OSError, KeyError, json.JSONDecodeError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{folder} is not a whole saved model ({error}). Name results/<study>/model."
            ) from None

    def predict(self, samples: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
        """The probabilities and calls of new samples."""
        values = features.drop(columns=FEATURE_KEYS)
        if "columns" in self.card:
            values = values[list(self.card["columns"])]
        probability: np.ndarray = self.estimator.predict_proba(model_input(values))[:, 1]
        return calls(samples, probability, self.card["decision"])


def model_folder(path: Path) -> Path:
    """A model's folder, given that or one of its files."""
    return path.parent if path.is_file() else path


def _skops() -> ModuleType:
    # skops looks through all of scikit-learn, and one package there would import PyTorch, which
    # doubles the time of a prediction. A package that cannot be imported is passed over.
    bridge = "sklearn.externals.array_api_compat.torch"
    modules: dict[str, Any] = sys.modules
    modules.setdefault(bridge, None)
    try:
        import skops.io
    finally:
        if modules[bridge] is None:
            del modules[bridge]
    return skops.io


def _is_ours(name: str) -> bool:
    module, _, kind = name.rpartition(".")
    return kind in models.__all__ and getattr(models, kind).__module__ == module
