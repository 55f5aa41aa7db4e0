"""What the methods paragraph says of the software and the files that a job used."""

import hashlib
import sys
from pathlib import Path

_DISTRIBUTIONS = {
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "cv2": "opencv",
    "pytorch_lightning": "pytorch-lightning",
} | {
    name: name
    for name in (
        "xgboost",
        "lightgbm",
        "numpy",
        "torch",
        "timm",
        "onnxruntime",
        "openvino",
        "deap",
    )
}


def note_package(module: str) -> None:
    """Have `versions` name a module's package, if it states one.

    This is for a module that the user chose, or that may have been imported ahead of any need.
    """
    top = module.partition(".")[0]
    if hasattr(sys.modules[top], "__version__"):
        _DISTRIBUTIONS.setdefault(top, top)


def versions() -> dict[str, str]:
    """Those of the libraries that this job has loaded. Under conda they differ between jobs."""
    loaded = _DISTRIBUTIONS.keys() & sys.modules.keys()
    stated = {_DISTRIBUTIONS[name]: str(sys.modules[name].__version__) for name in sorted(loaded)}
    # OpenVINO adds its build and its branch.
    return {name: version.partition("-")[0] for name, version in stated.items()}


def checksum(path: Path) -> str:
    """A file's SHA-256, or that of a folder's files in turn."""
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]:
        with file.open("rb") as content:
            hashlib.file_digest(content, lambda: digest)
    return digest.hexdigest()


def checksum_of(text: str) -> str:
    """The SHA-256 of some text."""
    return hashlib.sha256(text.encode()).hexdigest()
