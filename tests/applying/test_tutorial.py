import os
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile

from helpers import ROOT, run


def follow(page, folder):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    output = run(["bash", "-e", "-c", "".join(blocks)], folder, env={"PATH": path})
    assert re.search(r"^mine: .*\d.*\n  results/mine/report.html", output, re.MULTILINE)
    assert "wildcards" not in output
    return pd.read_csv(folder / "calls.csv", dtype={"patient": str})


def test_the_tutorials_commands_run(tmp_path):
    calls = follow("tutorial", tmp_path)
    applied = pd.read_csv(tmp_path / "results/mine/applied/new.csv", dtype={"patient": str})
    assert len(applied) == 69
    assert applied["patient"].str.len().eq(5).all()
    assert applied.equals(calls)
    assert {path.suffix for path in tmp_path.glob("results/mine/figures/[!.]*")} == {".pdf"}


def test_the_page_on_subtypes_runs(tmp_path):
    probabilities = follow("subtypes", tmp_path).filter(regex="^probability_")
    assert probabilities.shape == (240, 3)
    assert probabilities.sum(axis=1).tolist() == pytest.approx([1] * 240, abs=1e-4)


def test_the_page_on_follow_up_runs(tmp_path):
    calls, cohort = follow("follow-up", tmp_path), pd.read_csv(tmp_path / "cohort.csv")
    true_risk = 1 - np.exp(-5 / 30 * np.exp(0.03 * cohort["size"] + 0.3 * cohort["nodes"]))
    assert calls["probability"].mean() == pytest.approx(true_risk.mean(), abs=0.06)


@pytest.mark.usefixtures("shared")
def test_the_page_on_slides_runs(tmp_path):
    """It downloads MobileNetV2, so it runs only with the tests on real data."""
    assert follow("slides", tmp_path)["predicted"].tolist() == [0, 1]
    tiles = pd.read_csv(tmp_path / "maps/scan1.tiles.csv")
    left, top = tiles.loc[tiles.iloc[:, -1].idxmax(), ["x", "y"]].astype(int)
    is_nucleus = tifffile.imread(tmp_path / "scan1.tiff")[..., 1] < 100
    assert is_nucleus[top : top + 112, left : left + 112].mean() > 3 * is_nucleus.mean()
