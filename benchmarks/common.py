"""What the benchmarks share."""

import json
import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).parents[1]
CORES = len(os.sched_getaffinity(0))
# A small table, one of WDBC's size, and ten times that.
ROWS, COLUMNS = (60, 600, 6000), 30


def shared() -> Path:
    """The folder with the real data."""
    folder = os.environ.get("TUMORBOARD_TEST_DATA")
    if not folder:
        sys.exit("Set TUMORBOARD_TEST_DATA to the folder that has data/.")
    return Path(folder).resolve()


def yardstick(name: str, *arguments: object) -> dict:
    """Run a plain implementation, and return what it measured."""
    command = [sys.executable, ROOT / "benchmarks" / name, *map(str, arguments)]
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


def job_usage(folder: Path) -> pd.DataFrame:
    """The CPU seconds and peak MB that each job of a folder's runs logged."""
    rows = [
        (log.parent.name, log.stem, *map(float, found))
        for log in sorted(folder.glob("results/_work/logs/*/*.log"))
        for found in re.findall(r"Used (\S+) CPU seconds, and (\d+) MB", log.read_text())
    ]
    return pd.DataFrame(rows, columns=["rule", "job", "CPU s", "MB"])


def stage_usage(folder: Path) -> pd.DataFrame:
    """Each rule's CPU seconds in all, and the peak MB of its largest job."""
    return job_usage(folder).groupby("rule").agg({"CPU s": "sum", "MB": "max"})


def run_predict(folder: Path, model: str, new: str) -> dict[str, float]:
    """The wall seconds and peak MB of `tumorboard predict`."""
    command = [Path(sys.executable).with_name("tumorboard"), "predict", model, new]
    start = time.perf_counter()
    process = subprocess.Popen([*command, "--output", "calls.csv"], cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Predicting with {model} failed.")
    return {"s": time.perf_counter() - start, "MB": usage.ru_maxrss / 1024}


def timed(work: Callable[[], object]) -> float:
    """The wall seconds of a call."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def drawn_table(rows: int, columns: int = COLUMNS) -> tuple[np.ndarray, np.ndarray]:
    """Correlated columns, and overlapping classes of which the second has a third of the rows."""
    rng = np.random.default_rng(0)
    y = (np.arange(rows) % 3 == 0).astype(int)
    mixing, latent = rng.normal(size=(20, columns)), rng.normal(size=(rows, 20)) + 0.6 * y[:, None]
    return (latent @ mixing + 3 * rng.normal(size=(rows, columns))).astype(np.float32), y


def fit_and_predict(model: object, rows: int, columns: int = COLUMNS) -> dict[str, float]:
    """The seconds and the peak MB to fit, and to predict a fifth as many rows, on one core."""
    with ProcessPoolExecutor(1, initializer=threadpool_limits, initargs=(1,)) as alone:
        return alone.submit(_fit_and_predict, model, rows, columns).result()


def _fit_and_predict(model, rows: int, columns: int) -> dict[str, float]:
    X, y = drawn_table(rows * 6 // 5, columns)
    # This compiles what needs it.
    model.fit(X[:45, :3], y[:45]).predict_proba(X[:5, :3])
    seconds = []
    while len(seconds) < 7 and sum(seconds) < 1:
        seconds.append(timed(lambda: model.fit(X[:rows], y[:rows]).predict_proba(X[rows:])))
    return {"s": min(seconds), "MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}
