"""What the benchmarks share."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]
CORES = len(os.sched_getaffinity(0))


def shared() -> Path:
    """The folder with the real data and the yardsticks."""
    folder = os.environ.get("TUMORBOARD_TEST_DATA")
    if not folder:
        sys.exit("Set TUMORBOARD_TEST_DATA to the folder that has data/ and yardsticks/.")
    return Path(folder).resolve()


def yardstick(name: str, *arguments: object) -> dict:
    """Run a plain implementation, and return what it measured."""
    command = [sys.executable, shared() / "yardsticks" / name, *map(str, arguments)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(output.splitlines()[-1])


def run_workflow(folder: Path, config: dict, *flags: str, root: Path = ROOT) -> float:
    """The wall seconds of a whole Snakemake run in a folder."""
    (folder / "benchmark.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "snakemake", *flags, "--snakefile", root / "Snakefile"]
    command += ["--cores", "all", "--configfile", "benchmark.yaml"]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start
