"""The jobs that turn an image data set into a feature table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tumorboard.config.datasets import Dataset
from tumorboard.config.downloads import Downloads
from tumorboard.config.features import Part, timm_models
from tumorboard.config.jobs import Jobs
from tumorboard.config.validate import REGISTRY
from tumorboard.data.listing import files_under

_PREPROCESSING = ("stain", "normalise", "clahe", "augment", "scale", "size")
_EXTRACTION = ("backbone", "layers", "symmetries", "square_root")


@dataclass
class FeatureJobs:
    """Adds jobs, and returns the places of their results."""

    jobs: Jobs
    downloads: Downloads
    seed: int
    accelerator: str
    shard_size: int

    def as_cases(self, dataset: Dataset) -> Dataset:
        """A sheet's data set with a row per case. Only its job can tell whether that joins any."""
        if not dataset.is_sheet:
            return dataset
        name = self.jobs.add("list_cases", dataset.stem, {"images": dataset.samples}, {})
        return replace(dataset, samples=self.jobs.table("cases", name), images=dataset.samples)

    def tables(self, features: dict[str, list[Part]], dataset: Dataset) -> dict[str, Path]:
        """A data set's feature tables by name. A table has one, its own columns."""
        if dataset.columns:
            return {"table": dataset.columns}
        return {name: self._table(parts, dataset) for name, parts in features.items()}

    def _table(self, parts: list[Part], dataset: Dataset) -> Path:
        add = {True: self._morphometry, False: self._backbone}
        tables = [add["segmentation" in part](part, dataset) for part in parts]
        if len(tables) == 1:
            return tables[0]
        name = self.jobs.add("join_features", f"{dataset.stem}-joined", {"parts": tables}, {})
        return self.jobs.table("joined", name)

    def weights(self, part: Part) -> Path:
        """Where a backbone's weights lie, or will once they are downloaded."""
        backbone = part["backbone"]
        if "weights" in part:
            return Path(part["weights"])
        if "size" not in part:
            return self.downloads.repository(backbone)
        pinned = REGISTRY["weights"].get(backbone, {})
        origin = {
            "repository": timm_models()[backbone]["repository"].replace("*", backbone),
            "revision": pinned.get("revision", "main"),
            "sha256": part.get("sha256", pinned.get("sha256")),
        }
        return self.downloads.file(f"{backbone}.safetensors", origin, pinned.get("sha256"))

    def _sharded(self, dataset: Dataset, stem: str, add: Callable[[dict[str, Any]], Path]) -> Path:
        """A feature table, made by `add` at once or, for many images, shard by shard."""
        count = -(-dataset.expected_images // self.shard_size)
        if count <= 1:
            return add({})
        shards = [add({"shard": [number, count]}) for number in range(count)]
        return self.jobs.table("whole", self.jobs.add("join_shards", stem, {"shards": shards}, {}))

    def _morphometry(self, part: Part, dataset: Dataset) -> Path:
        stem, images = f"{dataset.stem}-{part['segmentation']}", dataset.images or dataset.samples

        def add_shard(shard: dict[str, Any]) -> Path:
            name = self.jobs.add("measure_nuclei", stem, {"samples": images}, part | shard)
            return self.jobs.table("measured", name)

        measured = self._sharded(dataset, stem, add_shard)
        if dataset.images is None:
            return measured
        name = self.jobs.add("join_cases", stem, {"images": images, "measured": measured}, {})
        return self.jobs.table("case_features", name)

    def _backbone(self, part: Part, dataset: Dataset) -> Path:
        steps = {key: part[key] for key in _PREPROCESSING if key in part}
        if part["augment"] != "none":
            steps["seed"] = self.seed
        extraction = {key: part[key] for key in _EXTRACTION} | {"accelerator": self.accelerator}
        stem = f"{dataset.stem}-{Path(part['backbone']).name}"

        def add_shard(shard: dict[str, Any]) -> Path:
            inputs: dict[str, Any] = {"samples": dataset.samples, "weights": []}
            if "size" in part:
                name = self.jobs.add(
                    "preprocess", f"{dataset.stem}-{part['size'][0]}px", inputs, steps | shard
                )
            else:
                # Where timm does not list the input size, only the model's own folder knows it.
                name = self._with_weights("preprocess", stem, inputs, steps | shard, part)
            inputs = {"pixels": self.jobs.work / "pixels" / f"{name}.arrow", "weights": []}
            return self.jobs.table(
                "features", self._with_weights("extract_features", stem, inputs, extraction, part)
            )

        return self._sharded(dataset, stem, add_shard)

    def _with_weights(self, rule: str, stem: str, inputs: Any, settings: Any, part: Part) -> str:
        """A download is an input of its jobs. A user's file is a setting, beside its digest."""
        path = self.weights(part)
        if "weights" not in part:
            return self.jobs.add(rule, stem, inputs | {"weights": path}, settings)
        files = [path, *files_under(path)]
        return self.jobs.add(rule, stem, inputs, settings | {"weights": str(path)}, files=files)
