"""Hands a plan to Snakemake's rules, as functions of their wildcards."""

import os
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from tumorboard.job import FAILURE_MARK
from tumorboard.config.code import SCRIPTS, library_files
from tumorboard.config.jobs import Job, as_json
from tumorboard.config.plan import Plan
from tumorboard.config.resources import resources_of
from tumorboard.errors import InputError

# On a cluster: a core for about as much work as 25 fits of a small network.
_COST_PER_CORE, _MOST_CORES = 200, 8


class Wiring:
    """Looks up a job by its rule and its wildcards."""

    def __init__(self, config: dict[str, Any]) -> None:
        try:
            self.plan = Plan(config)
        except InputError as error:
            sys.exit(f"Error: {error}")
        self.studies = list(self.plan.config["studies"])
        self.logs = self.plan.jobs.work / "logs"
        self._started = time.time()
        self._fit_cost = sum(
            job.cost
            for rule in ("fit", "combine")
            for job in self.plan.jobs.by_rule.get(rule, {}).values()
        )

    def job(self, rule: str, wildcards: Any) -> Job:
        """The job that a rule's wildcards name."""
        names = filter(None, map(wildcards.get, ("job", "study", "dataset")))
        return self.plan.jobs.by_rule[rule]["/".join(names)]

    def inputs(self, rule: str) -> Callable[[Any], dict[str, Any]]:
        """A job's files, its script, and the library code that it runs."""

        def of(wildcards: Any) -> dict[str, Any]:
            job = self.job(rule, wildcards)
            return job.inputs | code_inputs(rule, *job.modules)

        return of

    def settings(self, rule: str) -> Callable[[Any], str]:
        """A job's settings as JSON. Snakemake runs the job again when they change."""
        return lambda wildcards: as_json(self.job(rule, wildcards).settings)

    def untracked_settings(self, rule: str) -> Callable[[Any, Any], str]:
        """Settings that cannot change the result. Snakemake ignores functions of `output`."""
        return lambda wildcards, output: self.settings(rule)(wildcards)

    def fit_threads(self, rule: str, local_cores: Callable[[], int | None]) -> Callable[[Any], int]:
        """A fit's share of the cores. Many small jobs run best side by side, on one each."""

        def of(wildcards: Any) -> int:
            job, cores = self.job(rule, wildcards), local_cores()
            share = (
                cores * job.cost / self._fit_cost
                if cores
                else min(job.cost / _COST_PER_CORE, _MOST_CORES)
            )
            return max(1, min(job.most_threads, round(share)))

        return of

    def fit_priority(self, wildcards: Any) -> float:
        """The longest fits start first, but after the jobs that need all the cores at once."""
        return self.job("fit", wildcards).cost / self._fit_cost - 1

    def resources(self, rule: str) -> dict[str, Any]:
        """A rule's memory and time, and the GPU of a feature job that is to have one."""

        def unlisted_mb(wildcards: Any) -> float:
            is_planned = rule in self.plan.jobs.by_rule
            return self.job(rule, wildcards).user_bytes / 2**20 if is_planned else 0

        wants_gpu = rule == "extract_features" and self.plan.config["accelerator"] == "gpu"
        return resources_of(rule, unlisted_mb) | ({"gpu": 1} if wants_gpu else {})

    def index_settings(self) -> str:
        """This configuration's studies, and those that others left in the results folder."""
        earlier = {report.parent.name for report in self.plan.results.glob("*/report.html")}
        return as_json({"studies": sorted(earlier | set(self.studies))})

    def failures(self) -> str:
        """The causes that this run's jobs logged, each once."""
        causes: dict[str, Path] = {}
        for log in sorted(self.logs.glob("*/*.log")):
            if log.stat().st_mtime >= self._started:
                _, failed, cause = log.read_text(errors="replace").rpartition(FAILURE_MARK)
                if failed:
                    causes.setdefault(cause.strip(), log)
        return "".join(f"\nError: {cause}\n  (log: {log})\n" for cause, log in causes.items())


@cache
def code_inputs(rule: str, *modules: str) -> dict[str, Any]:
    """A rule's script and the library files behind it, as named inputs."""
    library = library_files(SCRIPTS / f"{rule}.py", modules)
    return {"script": script_of(rule), "library": [_portable(path) for path in library]}


def script_of(rule: str) -> str:
    """The path of a rule's script."""
    return _portable(SCRIPTS / f"{rule}.py")


def _portable(path: Path) -> str:
    """Relative where possible, so that moving the project runs nothing again."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def use_this_python() -> None:
    """Make `python` in a job mean Snakemake's own, also when its environment is not activated."""
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
