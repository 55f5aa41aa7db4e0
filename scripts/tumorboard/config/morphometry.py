"""The jobs of a `features:` entry that has a `segmentation:`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tumorboard.config.datasets import Dataset
from tumorboard.config.jobs import Jobs


def as_cases(dataset: Dataset, jobs: Jobs) -> Dataset:
    """A sheet's data set with a row per case. Only its job can tell whether that joins any."""
    if not dataset.is_sheet:
        return dataset
    name = jobs.add("list_cases", dataset.stem, {"images": dataset.samples}, {})
    return replace(dataset, samples=jobs.table("cases", name), images=dataset.samples)


def plan_morphometry(entry: dict[str, Any], dataset: Dataset, jobs: Jobs) -> Path:
    """Add the jobs that make one feature table, and return its place."""
    stem, images = f"{dataset.stem}-{entry['segmentation']}", dataset.images or dataset.samples
    measured = jobs.table("measured", jobs.add("measure_nuclei", stem, {"samples": images}, entry))
    if dataset.images is None:
        return measured
    joined = jobs.add("join_cases", stem, {"images": images, "measured": measured}, {})
    return jobs.table("joined", joined)
