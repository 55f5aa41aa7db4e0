"""The jobs of a run.

Each is named by all that determines its result: its settings, its inputs' names, the user's files
and its code. So equal jobs are one, and a stale file cannot pass for a current one.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tumorboard.config.models import METHODS
from tumorboard.made import Inputs, Made
from tumorboard.naming import slug
from tumorboard.planning.code import code_digest
from tumorboard.planning.user_files import text_digest
from tumorboard.records import to_json

BACKBONE_RULES = ("extract_features", "embed_slides")
_READING_TILES = {
    own["estimator"].partition(":")[0] for own in METHODS.values() if own.get("tiles")
}


@dataclass
class Job:
    """What one job of a rule reads and is told."""

    rule: str
    name: str
    inputs: Inputs = field(default_factory=dict)
    settings: object = None
    # Where it finds what its name has pinned down. A change here is no reason to run it again.
    location: object = None
    study: str = ""
    cost: float = 1
    most_threads: int = 1
    user_bytes: int = 0
    # The file or the folder of the backbone that it runs.
    weights: Path | None = None
    # Whether a model of its own opens slides' embeddings, for which it needs PyTorch.
    reads_tiles: bool = False
    # What its models need from conda-forge, beyond the rule's environment.
    packages: list[str] = field(default_factory=list)

    def fed_by(self, name: str) -> list[Made]:
        """The files of one input."""
        given = self.inputs.get(name) or []
        return [given] if isinstance(given, Made) else given


class Jobs:
    """Jobs by rule and name, and the places of their files."""

    def __init__(self, results: Path) -> None:
        self.work = results / "_work"
        self.by_rule: dict[str, dict[str, Job]] = {}
        self.user_files: list[Path] = []

    def add(
        self,
        job: Job,
        suffix: str = ".parquet",
        *,
        watched: str = "",
        modules: Iterable[str] = (),
        version: int | None = None,
    ) -> Made:
        """Add a job, whose name so far is only a stem, and return its output.

        `watched` is a digest of the user's files, and `modules` those that its settings name. A
        costly stage gives a `version` in place of its code, so that a reworded message is free.
        """
        modules = sorted(set(modules))
        job.reads_tiles = job.rule != "combine" and not _READING_TILES.isdisjoint(modules)
        before = (self.by_rule[m.rule][m.job] for name in job.inputs for m in job.fed_by(name))
        job.packages = sorted({name for each in (job, *before) for name in each.packages})
        code = code_digest(job.rule, *modules) if version is None else version
        # Input names hold their own hashes, and where the results lie changes nothing.
        inputs = {name: [made.path.name for made in job.fed_by(name)] for name in job.inputs}
        identity = as_json([job.rule, inputs, job.settings, watched, code])
        job.name = f"{slug(job.name)}-{text_digest([identity])[:12]}"
        return self.put(job, self.work / job.rule / f"{job.name}{suffix}")

    def put(self, job: Job, output: Path) -> Made:
        """Add a job whose name is final, unless it is there already."""
        self.by_rule.setdefault(job.rule, {}).setdefault(job.name, job)
        return Made(job.rule, job.name, output)

    def behind(self, files: Iterable[Made]) -> set[str]:
        """The names of the jobs that make these files, and of all that those need."""
        found, pending = set(), list(files)
        while pending:
            if (made := pending.pop()).job not in found:
                found.add(made.job)
                job = self.by_rule[made.rule][made.job]
                pending += [each for name in job.inputs for each in job.fed_by(name)]
        return found

    def __iter__(self) -> Iterator[Job]:
        return (job for jobs in self.by_rule.values() for job in jobs.values())


def as_json(value: object) -> str:
    """JSON that does not depend on the order of keys."""
    return json.dumps(to_json(value), sort_keys=True, separators=(",", ":"))


def network_inputs(files: Iterable[Made]) -> Inputs:
    """The downloads and the exports among what `Representation.fetched` gave."""
    unique = list(dict.fromkeys(files))
    graphs = [made for made in unique if made.rule == "export_backbone"]
    return {"weights": [made for made in unique if made not in graphs], "graphs": graphs}


def stem_of(made: Made) -> str:
    """Its job's name without the hash."""
    return made.job.rpartition("-")[0]
