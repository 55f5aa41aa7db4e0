import os
import re
import sys
from pathlib import Path

import pandas as pd

from helpers import ROOT, run


def test_the_tutorials_commands_run(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run(["bash", "-e", "-c", "".join(blocks)], tmp_path, env={"PATH": path})
    applied = pd.read_csv(tmp_path / "results/mine/applied/new.csv", dtype={"patient": str})
    assert len(applied) == 69
    assert applied["patient"].str.len().eq(5).all()
    assert applied.equals(pd.read_csv(tmp_path / "calls.csv", dtype={"patient": str}))
    assert {path.suffix for path in tmp_path.glob("results/mine/figures/[!.]*")} == {".pdf"}
