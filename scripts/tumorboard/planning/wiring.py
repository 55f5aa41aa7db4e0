"""Hands a plan to Snakemake's rules, as functions of their wildcards."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any

from tumorboard.job import FAILURE_MARK
from tumorboard.config.validate import Entry
from tumorboard.errors import InputError
from tumorboard.features.accelerator import local_gpus
from tumorboard.made import Made
from tumorboard.planning.code import SCRIPTS
from tumorboard.planning.estimators import extended_environment
from tumorboard.planning.fellows import with_fellows
from tumorboard.planning.jobs import BACKBONE_RULES, Job, as_json
from tumorboard.planning.plan import Plan
from tumorboard.planning.resources import resources_of
from tumorboard.publishing.headline import headline_of

# On a cluster: a core for about as much work as 25 fits of a small network.
_COST_PER_CORE, _MOST_CORES = 200, 8
_MOST_BACKBONE_CORES = 16
# In the same units, each step on an image.
_COST_PER_IMAGE = 3

# Snakemake's, of which every planned job has one: `job`.
Wildcards = Any


class Wiring:
    """Looks up a job by its rule and its name."""

    def __init__(self, config: Entry, files: Sequence[Path] = ()) -> None:
        self._config, self._files, self._started = config, files, time.time()
        self._jobs: dict[tuple[str, str], Job] = {}
        self._receipts: dict[str, Path] = {}
        self._make_plan()
        self.studies = list(self.plan.studies)
        self.logs = self.plan.jobs.work / "logs"

    def _make_plan(self) -> None:
        try:
            self.plan = Plan(self._config, self._files)
        except InputError as error:
            sys.exit(f"Error: {error}")
        self._jobs |= {(job.rule, job.name): job for job in self.plan.jobs}
        self._fit_cost = sum(job.cost for job in self.plan.jobs if job.rule in ("fit", "combine"))
        self._table_cost = sum(
            job.cost
            for job in self.plan.jobs.by_rule.get("fit", {}).values()
            if job.fed_by("samples")[0].rule == "read_table"
        )

    def job(self, rule: str, wildcards: Wildcards) -> Job:
        """The job that a rule's wildcards name."""
        return self._jobs[rule, wildcards.job]

    def published(self, study: str, wait_for: Callable[[str], object], whole: bool = True) -> Path:
        """The file that says a study is in place. `wait_for` waits for a job that lists images."""
        self._replan_after(self.plan.unlisted[study], wait_for)
        made = self.plan.published(study, whole)
        self._jobs[made.rule, made.job] = self.plan.jobs.by_rule[made.rule][made.job]
        self._receipts[study] = made.path
        return made.path

    def embedded(self, wait_for: Callable[[str], object]) -> list[Path]:
        """The files that say that every slide has been embedded."""
        self._replan_after([made for own in self.plan.unlisted.values() for made in own], wait_for)
        names = self.plan.jobs.by_rule.get("embed_slides", {})
        return [self.plan.jobs.work / "embed_slides" / f"{name}.parquet" for name in names]

    def _replan_after(self, listings: list[Made], wait_for: Callable[[str], object]) -> None:
        for listing in listings:
            wait_for(listing.job)
        if listings:
            self._make_plan()

    def inputs(self, rule: str, **made_by: str) -> Callable[[Wildcards], dict[str, list[Path]]]:
        """A job's files. Each keyword names an input, and the rules that may make it."""

        def of(wildcards: Wildcards) -> dict[str, list[Path]]:
            job = self.job(rule, wildcards)
            for name in job.inputs:
                assert {made.rule for made in job.fed_by(name)} <= {*made_by[name].split(" or ")}
            return {name: [made.path for made in job.fed_by(name)] for name in made_by}

        return of

    def settings(self, rule: str) -> Callable[[Wildcards], str]:
        """A job's settings as JSON."""
        return lambda wildcards: as_json(self.job(rule, wildcards).settings)

    def location(self, rule: str) -> Callable[[Wildcards], str]:
        """A job's location as JSON. It is a resource, as that may change without a rerun."""
        return lambda wildcards: as_json(self.job(rule, wildcards).location)

    def pixel_location(
        self, local_cores: Callable[[], int | None]
    ) -> Callable[[Wildcards, int], str]:
        """That of a preprocessing job. It works for its fellows if they cannot run beside it."""

        def of(wildcards: Wildcards, threads: int) -> str:
            job, cores = self.job("preprocess", wildcards), local_cores()
            places = with_fellows(job, self.plan.jobs)
            return as_json(places if cores and cores < 2 * threads else replace(places, fellows=[]))

        return of

    def environment(self, rule: str, usual: str) -> Callable[[Wildcards], str]:
        """That of a job with models, with PyTorch and a user's `packages:` where they need them."""

        def of(wildcards: Wildcards) -> str:
            job = self.job(rule, wildcards)
            file = "../envs/attention.yaml" if job.reads_tiles else usual
            if not job.packages:
                return file
            base = SCRIPTS.parent / "rules" / file
            return str(extended_environment(base, job.packages, self.plan.jobs.work))

        return of

    def study(self, rule: str) -> Callable[[Wildcards], str]:
        """The name of a job's study."""
        return lambda wildcards: self.job(rule, wildcards).study

    def fit_threads(
        self, rule: str, local_cores: Callable[[], int | None]
    ) -> Callable[[Wildcards], int]:
        """A fit's share of the cores. Many small jobs run best side by side, on one each."""

        def of(wildcards: Wildcards) -> int:
            job, cores = self.job(rule, wildcards), local_cores()
            if cores:
                # Mostly rounded up, or the other cores would stand idle while this job ends.
                share = cores * job.cost / self._fit_cost
                return max(1, min(job.most_threads, ceil(share - 0.2)))
            share = min(job.cost / _COST_PER_CORE, _MOST_CORES)
            return max(1, min(job.most_threads, round(share)))

        return of

    def image_threads(
        self, rule: str, most: int, local_cores: Callable[[], int | None]
    ) -> Callable[[Wildcards], int]:
        """Beside the fits of a table, a job that needs every core would wait for them all."""

        def of(wildcards: Wildcards) -> int:
            if not (self._table_cost and (cores := local_cores())):
                return most
            cost = _COST_PER_IMAGE * self.job(rule, wildcards).cost
            return max(1, min(most, round(cores * cost / (cost + self._table_cost))))

        return of

    def backbone_threads(
        self, rule: str, beside_gpu: int, local_cores: Callable[[], int | None]
    ) -> Callable[[Wildcards], int]:
        """A feature job's cores. With local GPUs, so many that only one job a GPU fits at once."""

        def of(wildcards: Wildcards) -> int:
            if self.plan.accelerator != "cpu" and (cores := local_cores()):
                return max(cores // (local_gpus() + 1) + 1, min(beside_gpu, cores // local_gpus()))
            if self.plan.accelerator == "gpu":
                return beside_gpu
            if rule == "embed_slides":
                return _MOST_BACKBONE_CORES
            return self.image_threads(rule, _MOST_BACKBONE_CORES, local_cores)(wildcards)

        return of

    def fit_priority(self, wildcards: Wildcards) -> float:
        """The longest fits start first, but after the jobs that need all the cores at once."""
        return self.job("fit", wildcards).cost / self._fit_cost - 1

    def resources(self, rule: str) -> dict[str, Callable[..., int] | int]:
        """A rule's memory and time, and the GPU of a feature job that is to have one."""
        wants_gpu = rule in BACKBONE_RULES and self.plan.config.accelerator == "gpu"
        return {**resources_of(rule, partial(self.job, rule)), **({"gpu": 1} if wants_gpu else {})}

    def headlines(self) -> str:
        """The result and the place of each study that this run has asked for and is finished."""
        lines = []
        for study in filter(self._receipts.__contains__, self.studies):
            folder = self.plan.config.results / study
            if self._receipts[study].exists():
                file = "report.html" if (folder / "report.html").exists() else "ranking.csv"
                lines.append(f"\n{study}: {headline_of(folder).result}\n  {folder / file}\n")
        return "".join(lines)

    def failures(self) -> str:
        """The causes that this run's jobs logged, each once."""
        causes: dict[str, Path] = {}
        for log in sorted(self.logs.glob("*/*.log")):
            if log.stat().st_mtime >= self._started:
                _, failed, cause = log.read_text(errors="replace").rpartition(FAILURE_MARK)
                if failed:
                    causes.setdefault(cause.strip(), log)
        return "".join(f"\nError: {cause}\n  (log: {log})\n" for cause, log in causes.items())


def script_of(rule: str) -> str:
    """A rule's script: relative where possible, so that moving the project runs nothing again."""
    path = SCRIPTS / f"{rule}.py"
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def use_this_python() -> None:
    """Make `python` in a job mean Snakemake's own, also when its environment is not activated."""
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
