"""Expands the entries of `datasets:` into the jobs that make their sample tables."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tumorboard.config.digests import existing
from tumorboard.config.downloads import Downloads
from tumorboard.config.jobs import Job, Jobs
from tumorboard.config.validate import REGISTRY, SCHEMA, conform, refuse, unknown, with_keys
from tumorboard.data.listing import (
    BREAKHIS_SIZE,
    breakhis_files,
    files_under,
    image_files,
    images_named_in,
)

Entry = dict[str, Any]


@dataclass
class Dataset:
    """One sample table, under the name that results show."""

    name: str
    stem: str
    entry: Entry
    reading: Job
    samples: Path
    # The feature table of a tabular data set. Images have none until a backbone makes one.
    columns: Path | None = None
    # Where the samples are cases, the sample table of their images.
    images: Path | None = None
    # As far as can be told before any job has run.
    expected_images: int = 0

    @property
    def is_sheet(self) -> bool:
        """Whether a sheet lists the images, and so may give their magnifications."""
        if "images" in self.entry:
            return not Path(self.entry["images"]).expanduser().is_dir()
        return self.entry.get("source") == "synthetic_slides"

    @property
    def subgroups(self) -> list[str]:
        """The columns by which the report breaks the scores down."""
        return self.entry.get("subgroups", [])

    @property
    def outcome_columns(self) -> list[str]:
        """The columns that give the label away."""
        return REGISTRY["sources"].get(self.entry.get("source"), {}).get("outcome_columns", [])


class Datasets:
    """The configuration's data sets. A source's name needs no entry."""

    def __init__(self, entries: dict[str, Entry], jobs: Jobs, downloads: Downloads) -> None:
        sources = {name: {"source": name} for name in REGISTRY["sources"]}
        self.entries = {n: _conform(e, f"datasets.{n}") for n, e in (sources | entries).items()}
        self.jobs, self.downloads = jobs, downloads
        self._planned: dict[str, list[Dataset]] = {}

    def named(self, name: str, place: str) -> list[Dataset]:
        """An entry's data sets, with their jobs. Each BreakHis magnification is one."""
        if name not in self._planned:
            self._planned[name] = self._plan(name, self._entry(name, place))
        return self._planned[name]

    def as_new(self, name: str, training: Dataset, place: str) -> list[Dataset]:
        """The same, to be predicted: they need no labels, and are read like the training data."""
        entry = self._entry(name, place)
        if "images" in entry:
            keys = ("label", "positive", "negative", "patient", "patient_pattern", "exclude")
            entry = entry | {
                "new": {key: training.entry[key] for key in keys if key in training.entry}
            }
        datasets = self._plan(name, entry)
        if bool(datasets[0].columns) != bool(training.columns):
            raise refuse(
                place, f"'{name}' and '{training.name}' must both be tables, or both images."
            )
        return datasets

    def official_folds(self, dataset: Dataset, place: str) -> tuple[Path, list[Path] | None]:
        """The folder with BreakHis's own fold lists, and those if it is the user's."""
        if dataset.entry.get("source") != "breakhis":
            raise refuse(
                place, f"only BreakHis has official folds, and '{dataset.name}' is not it."
            )
        if "official_folds" not in dataset.entry:
            return self.downloads.unpacked("mkfold.tar.gz"), None
        folder = existing(dataset.entry["official_folds"], "official_folds")
        return folder, [path for path in files_under(folder) if path.name.startswith("dsfold")]

    def _entry(self, name: str, place: str) -> Entry:
        if name not in self.entries:
            raise unknown(place, "data set", name, self.entries)
        return self.entries[name]

    def _plan(self, name: str, entry: Entry) -> list[Dataset]:
        place, add = f"datasets.{name}", partial(self._add, entry)
        if "table" in entry:
            path = existing(entry["table"], f"{place}.table")
            settings = entry | {"table": str(path), "reader": "tumorboard.data.tables:read_table"}
            return [add(name, path.stem, "table", settings, files=[path])]
        if "images" in entry:
            path = existing(entry["images"], f"{place}.images")
            settings = entry | {"images": str(path), "reader": "tumorboard.data.images:read_images"}
            files = image_files(path) if path.is_dir() else [path, *images_named_in(path)]
            return [add(name, path.stem, "images", settings, files=files)]

        stem, source = entry["source"], REGISTRY["sources"][entry["source"]]
        reader = {"reader": source["reader"]}
        if stem.startswith("synthetic"):
            drawn = self.jobs.work / "drawn" / self.jobs.add("draw_synthetic", stem, {}, entry)
            return [add(name, stem, "images", reader, drawn)]
        if stem != "breakhis":
            fetched = self.downloads.registered(source["file"]) if "file" in source else None
            return [
                add(name, stem, source["kind"], entry | reader | source.get("layout", {}), fetched)
            ]

        copy = existing(entry["path"], f"{place}.path") if "path" in entry else None
        found = breakhis_files(copy) if copy else {}
        return [
            add(
                f"{name}-{magnification}x",
                f"breakhis-{magnification}x",
                "images",
                reader | {"magnification": magnification, "path": copy and str(copy)},
                None if copy else self.downloads.unpacked("BreaKHis_v1.tar.gz"),
                found.get(magnification, []) if copy else None,
            )
            for magnification in sorted(entry["magnifications"])
        ]

    def _add(
        self,
        entry: Entry,
        name: str,
        stem: str,
        kind: str,
        settings: Entry,
        fetched: Path | None = None,
        files: list[Path] | None = None,
    ) -> Dataset:
        job = self.jobs.add(
            f"read_{kind}",
            stem,
            {"fetched": fetched or []},
            # Subgroups are looked up when scoring, so that naming one reads and fits nothing.
            {key: value for key, value in settings.items() if key != "subgroups"},
            files=files,
            modules=[settings["reader"].partition(":")[0]],
        )
        samples = self.jobs.table("images" if kind == "images" else "rows", job)
        columns = None if kind == "images" else self.jobs.table("columns", job)
        dataset = Dataset(
            name, stem, entry, self.jobs.by_rule[f"read_{kind}"][job], samples, columns
        )
        drawn = entry.get("patients", 0) * entry.get("images_per_patient", 2)
        dataset.expected_images = (
            len(files or []) or drawn or BREAKHIS_SIZE.get(settings.get("magnification", 0), 0)
        )
        return dataset


def _conform(entry: Entry, place: str) -> Entry:
    if "source" in entry:
        source = REGISTRY["sources"].get(str(entry["source"]))
        if source is None:
            raise unknown(f"{place}.source", "source", entry["source"], REGISTRY["sources"])
        return conform(entry, with_keys({"source": {}} | source["settings"]), place)
    for kind in ("table", "images"):
        if kind in entry:
            return conform(entry, SCHEMA[kind], place)
    keys = {"source", *SCHEMA["table"]["properties"], *SCHEMA["images"]["properties"]}
    for key in sorted(entry.keys() - keys):
        raise unknown(place, "key", key, keys)
    raise refuse(place, "give one of 'source', 'table' or 'images'.")
