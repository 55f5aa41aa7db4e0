"""Expands an entry of `datasets:` into the jobs that make its sample tables."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tumorboard.config.digests import digest, existing
from tumorboard.config.downloads import Downloads
from tumorboard.config.jobs import Jobs
from tumorboard.config.validate import REGISTRY, SCHEMA, conform, refuse, unknown, with_keys
from tumorboard.data.listing import breakhis_files, files_under, image_files, images_named_in

Entry = dict[str, Any]


@dataclass
class Dataset:
    """One sample table, under the name that results show."""

    name: str
    stem: str
    entry: Entry
    samples: Path
    # The feature table of a tabular data set. Images have none until a backbone makes one.
    columns: Path | None
    # Where the samples are cases, the sample table of their images.
    images: Path | None = None

    @property
    def is_sheet(self) -> bool:
        """Whether a sheet lists the images, and so may give their magnifications."""
        if "images" in self.entry:
            return not Path(self.entry["images"]).expanduser().is_dir()
        return self.entry.get("source") == "synthetic_slides"

    @property
    def outcome_columns(self) -> list[str]:
        """The columns that give the label away."""
        return REGISTRY["sources"].get(self.entry.get("source"), {}).get("outcome_columns", [])


def conform_dataset(entry: Entry, place: str) -> Entry:
    """Check an entry against the schema of its kind."""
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


def plan_dataset(name: str, entry: Entry, jobs: Jobs, downloads: Downloads) -> list[Dataset]:
    """Add the jobs that read an entry. Each BreakHis magnification is a data set of its own."""

    def add(
        name: str,
        stem: str,
        kind: str,
        settings: Entry,
        fetched: Path | None = None,
        files: list[Path] | None = None,
    ) -> Dataset:
        job = jobs.add(
            f"read_{kind}",
            stem,
            {"fetched": fetched or []},
            settings,
            files_digest=None if files is None else digest(files),
            modules=[settings["reader"].partition(":")[0]],
        )
        if kind == "images":
            return Dataset(name, stem, entry, jobs.table("images", job), None)
        return Dataset(name, stem, entry, jobs.table("rows", job), jobs.table("columns", job))

    place = f"datasets.{name}"
    if "table" in entry:
        path = existing(entry["table"], f"{place}.table")
        settings = entry | {"table": str(path), "reader": "tumorboard.data.tables:read_table"}
        return [add(name, path.stem, "table", settings, files=[path])]
    if "images" in entry:
        path = existing(entry["images"], f"{place}.images")
        settings = entry | {"images": str(path), "reader": "tumorboard.data.images:read_images"}
        files = image_files(path) if path.is_dir() else [path, *images_named_in(path)]
        return [add(name, path.stem, "images", settings, files=files)]

    source = REGISTRY["sources"][entry["source"]]
    reader = {"reader": source["reader"]}
    if entry["source"].startswith("synthetic"):
        drawn = jobs.work / "drawn" / jobs.add("draw_synthetic", entry["source"], {}, entry)
        return [add(name, entry["source"], "images", reader, drawn)]
    if entry["source"] != "breakhis":
        settings = entry | reader | source.get("layout", {})
        fetched = downloads.registered(source["file"]) if "file" in source else None
        return [add(name, entry["source"], source["kind"], settings, fetched)]

    copy = existing(entry["path"], f"{place}.path") if "path" in entry else None
    found = breakhis_files(copy) if copy else {}
    return [
        add(
            f"{name}-{magnification}x",
            f"breakhis-{magnification}x",
            "images",
            reader | {"magnification": magnification, "path": copy and str(copy)},
            None if copy else downloads.unpacked("BreaKHis_v1.tar.gz"),
            found.get(magnification, []) if copy else None,
        )
        for magnification in sorted(entry["magnifications"])
    ]


def official_folds(dataset: Dataset, downloads: Downloads, place: str) -> tuple[Path, str | None]:
    """The folder with BreakHis's own fold lists, and its digest if it is the user's."""
    if dataset.entry.get("source") != "breakhis":
        raise refuse(place, f"only BreakHis has official folds, and '{dataset.name}' is not it.")
    if "official_folds" not in dataset.entry:
        return downloads.unpacked("mkfold.tar.gz"), None
    folder = existing(dataset.entry["official_folds"], "official_folds")
    return folder, digest(path for path in files_under(folder) if path.name.startswith("dsfold"))
