"""The workflow's time to extract the `recommended` features, against DenseNet201's."""

import tempfile
from pathlib import Path

from common import run_workflow, shared


def main() -> None:
    copy = str(shared() / "data/breakhis/BreaKHis_v1")
    seconds = {}
    for features in ("densenet201", "recommended"):
        config = {
            "datasets": {"b": {"source": "breakhis", "magnifications": [100], "path": copy}},
            "studies": {"s": {"datasets": ["b"], "features": [features], "models": ["zero_r"]}},
        }
        with tempfile.TemporaryDirectory() as folder:
            run_workflow(Path(folder), config, "--until", "download", "read_images")
            seconds[features] = run_workflow(Path(folder), config, "--until", "extract_features")
        print(f"{features}: {seconds[features]:.1f} s")
    print(f"{seconds['recommended'] / seconds['densenet201']:.1f}x")


if __name__ == "__main__":
    main()
