"""The memory and time that a job asks a cluster for."""

from collections import Counter
from collections.abc import Callable
from math import ceil
from typing import Any, NamedTuple

from tumorboard.planning.jobs import Job


class Need(NamedTuple):
    """A fixed part, and a part for each MB of input."""

    memory_mb: float = 1000
    memory_per_mb: float = 20
    minutes: float = 10
    minutes_per_mb: float = 0.05


# Generous, as a job that runs out costs its place in the queue. A catalogue has about 0.3 MB for
# every 1,000 images, and a shard at most `shard_size` of them.
_NEEDS = {
    "download": Need(minutes=240),
    "download_model": Need(minutes=60),
    "unpack": Need(memory_per_mb=0),
    "read_table": Need(memory_per_mb=30),
    "read_new": Need(memory_per_mb=30),
    "check_images": Need(memory_mb=4000, memory_per_mb=0, minutes=20, minutes_per_mb=0.01),
    "check_slides": Need(memory_mb=4000, memory_per_mb=0, minutes=20, minutes_per_mb=0.001),
    "read_images": Need(memory_mb=2000),
    "preprocess": Need(memory_mb=4000, memory_per_mb=0, minutes=30),
    "export_backbone": Need(memory_mb=4000, memory_per_mb=1, minutes=20, minutes_per_mb=0),
    "extract_features": Need(memory_mb=4000, memory_per_mb=0, minutes=20, minutes_per_mb=0.1),
    "embed_slides": Need(memory_mb=4000, memory_per_mb=0, minutes=30, minutes_per_mb=0.1),
    "measure_images": Need(memory_mb=4000, memory_per_mb=0, minutes=30, minutes_per_mb=20),
    "fit": Need(memory_mb=1500, minutes=30, minutes_per_mb=2),
    "fit_final": Need(memory_mb=2000, minutes=30, minutes_per_mb=0.5),
    "occlude": Need(memory_mb=6000, minutes=30),
    "explain": Need(memory_mb=2000, minutes=60, minutes_per_mb=2),
    "combine": Need(minutes=30, minutes_per_mb=1),
    "map_slides": Need(memory_mb=4000, minutes=120, minutes_per_mb=2),
    "score": Need(memory_mb=2000),
    "rank": Need(memory_mb=2000, memory_per_mb=100, minutes_per_mb=0.5),
}


# Loading and export hold this many copies of a backbone's weights at once.
_COPIES_OF_WEIGHTS = 3
# The times above allow for weights of this size, which are those of a ViT-L.
_USUAL_WEIGHTS_MB = 1200
# PyTorch, the slides that attention keeps, and a large one in hand.
_TILES_MB = 2500
# The tiles are no input, and so their number is not known. This allows for 1,000 large slides.
_TILES_MINUTES, _MOST_TILES_MINUTES = 120, 720


def resources_of(rule: str, job_of: Callable[[Any], Job]) -> dict[str, Callable[..., int]]:
    """A rule's `mem_mb` and `runtime`, which double with each attempt."""
    need = _NEEDS.get(rule, Need())

    def size_mb(job: Job, input: Any) -> float:
        # The user's files are no inputs to Snakemake.
        return input.size_mb + job.user_bytes / 2**20

    def mem_mb(wildcards: Any, input: Any, threads: int, attempt: int) -> int:
        job = job_of(wildcards)
        model = _COPIES_OF_WEIGHTS * _weights_mb(job) + _TILES_MB * job.reads_tiles
        one = need.memory_mb + model + need.memory_per_mb * size_mb(job, input)
        # A fit's folds run side by side, each with its own copy of the rows.
        return ceil(one * (threads if rule in ("fit", "explain") else 1) * 2 ** (attempt - 1))

    def runtime(wildcards: Any, input: Any, threads: int, attempt: int) -> int:
        job = job_of(wildcards)
        minutes = need.minutes + need.minutes_per_mb * size_mb(job, input)
        minutes *= max(1, _weights_mb(job) / _USUAL_WEIGHTS_MB)
        if job.reads_tiles:
            minutes += min(_TILES_MINUTES * job.most_threads / threads, _MOST_TILES_MINUTES)
        return ceil(minutes * 2 ** (attempt - 1))

    return {"mem_mb": mem_mb, "runtime": runtime}


def _weights_mb(job: Job) -> float:
    """Snakemake asks once they have been downloaded. A folder may hold them in two formats."""
    by_format: Counter[str] = Counter()
    for file in [job.weights, *job.weights.glob("*")] if job.weights else []:
        if file.is_file():
            by_format[file.suffix] += file.stat().st_size
    return max(by_format.values(), default=0) / 2**20
