"""`tumorboard run`: Snakemake, on the workflow that came with this installation."""

import os
import sys
from itertools import takewhile
from pathlib import Path

from tumorboard.errors import InputError, suggestion
from tumorboard.launching.client import started_server
from tumorboard.launching.offering import offer_servers

# On a cluster, `--cores` would cap the cores of all jobs together.
_CLUSTER_FLAGS = ("--profile", "--workflow-profile", "--executor", "-e", "-j", "--jobs")
# With these alone, jobs run here and in this Python.
_LOCAL_FLAGS = {
    *("--config", "-C", "--cores", "-c", "--directory", "-d"),
    *("--forceall", "-F", "--forcerun", "-R"),
}
# Any other flag may ask for something that only Snakemake's own account shows.
_QUIET_FLAGS = _LOCAL_FLAGS | {
    "--jobs",
    "-j",
    "--profile",
    "--use-conda",
    "--sdm",
    "--conda-prefix",
}


def workflow_folder() -> Path:
    """The copy inside an installed package, or else the checkout."""
    package = Path(__file__).parents[1]
    return package / "workflow" if (package / "workflow").is_dir() else package.parents[1]


def configuration_files(configfile: list[str] | None, paper: str | None) -> list[str]:
    """A paper's, then those named. Without either, the one that `init` writes, if it is here."""
    files = list(configfile or [])
    if paper is None and not files and Path("tumorboard.yaml").is_file():
        return ["tumorboard.yaml"]
    if paper is not None:
        papers = {path.stem: str(path) for path in workflow_folder().glob("config/papers/*.yaml")}
        if paper not in papers:
            raise InputError(f"There is no paper '{paper}'. {suggestion(paper, papers)}")
        files.insert(0, papers[paper])
    return files


def run(flags: list[str], configfile: list[str] | None = None, paper: str | None = None) -> None:
    """Become Snakemake, on all cores unless the flags say otherwise."""
    # The words before any flag, and those after --configfile, are files or targets in any order.
    words = list(takewhile(lambda word: not word.startswith("-"), flags))
    flags, words = flags[len(words) :], words + (configfile or [])
    named = [word for word in words if _is_configuration(word, word in (configfile or [])[:1])]
    for file in (file for file in named if not Path(file).is_file()):
        raise InputError(f"{file} does not exist. `tumorboard init` writes a configuration.")
    command = [sys.executable, "-m", "snakemake", *(word for word in words if word not in named)]
    command += ["--snakefile", str(workflow_folder() / "Snakefile")]
    if not any(flag.startswith(_CLUSTER_FLAGS) for flag in flags):
        command += ["--cores", "all"]
    files = configuration_files(named, paper)
    given = {flag.partition("=")[0] for flag in flags if flag.startswith("-")}
    if offer_servers(is_local=given <= _LOCAL_FLAGS):
        # It imports while Snakemake does.
        started_server()
    if given <= _QUIET_FLAGS:
        command += ["--logger", "tumorboard"]
    # To Snakemake itself, --verbose would mean debugging.
    command += [flag for flag in flags if flag != "--verbose"]
    os.execv(sys.executable, command + (["--configfile", *files] if files else []))


def _is_configuration(word: str, is_declared: bool) -> bool:
    return is_declared or word.lower().endswith((".yaml", ".yml", ".json"))
