"""Whatever befalls a run, and however it is spread out, the predictions are the same."""

import hashlib
import os
import re
import signal
import subprocess
import time

import pandas as pd
import pytest
import yaml

from helpers import (
    ROOT,
    TINY_BACKBONE,
    image_folder,
    jobs_in,
    random_weights,
    snakemake,
    snakemake_command,
)

WEIGHTS = f"{TINY_BACKBONE}.safetensors"


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """A configuration, the folder with its data, and its predictions from one core."""
    folder = tmp_path_factory.mktemp("undisturbed")
    image_folder(folder / "photos")
    random_weights(folder / WEIGHTS)
    checksum = hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest()
    config = {
        "mirror": str(folder),
        "datasets": {"photos": {"images": str(folder / "photos"), "patient_pattern": r"p\d+-"}},
        "features": {"tiny": {"backbone": TINY_BACKBONE, "sha256": checksum, "augment": "balance"}},
        "models": {"bag": {"method": "bagging", "learner": "mlp", "members": 5}},
        "studies": {
            "s": {
                "datasets": ["photos"],
                "features": ["tiny", "grey_level"],
                "models": ["bag"],
                "evaluation": {"folds": 4},
            }
        },
    }
    snakemake(folder, config, "rankings", "--cores", "1")
    return config, folder, predictions_in(folder)


def predictions_in(folder):
    return pd.read_parquet(folder / "results/s/predictions.parquet")


def kill_when(folder, config, is_time):
    """Start a run, kill all of it once the time has come, and return the jobs that it finished."""
    with (folder / "killed.log").open("w") as log:
        command = snakemake_command(folder, config, "rankings")
        run = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
    deadline = time.monotonic() + 120
    while not is_time() and run.poll() is None and time.monotonic() < deadline:
        time.sleep(0.01)
    assert run.poll() is None
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    snakemake(folder, config, "--unlock")
    output = (folder / "killed.log").read_text()
    done = re.findall(r"Finished jobid: (\d+)", output)
    blocks = re.findall(r"^(?:local)?rule \w+:\n(?:    .*\n)+", output, re.MULTILINE)
    return jobs_in("".join(b for b in blocks if re.search(r"jobid: (\d+)", b)[1] in done))


@pytest.mark.killing
def test_a_run_killed_in_download_extraction_and_fitting_repeats_no_finished_job(
    undisturbed, tmp_path, host
):
    config, data, expected = undisturbed
    config = config | {"mirror": host.url}
    host.files, host.faults = {f"/{WEIGHTS}": (data / WEIGHTS).read_bytes()}, ["stall"]
    logs, finished = tmp_path / "results/_work/logs", []
    for is_time in (
        lambda: any(part.stat().st_size for part in tmp_path.glob("resources/downloads/.*.part")),
        lambda: any(logs.glob("extract_features/*")),
        lambda: any(logs.glob("fit/*test_resnet*")),
    ):
        finished += kill_when(tmp_path, config, is_time)
    finished += jobs_in(snakemake(tmp_path, config, "rankings"))
    # The labels are read twice, once of them for the views.
    assert len(finished) == len(set(finished)) + 1
    assert host.requests[-1][1].startswith("bytes=")
    pd.testing.assert_frame_equal(predictions_in(tmp_path), expected, check_exact=True)


def test_shards_change_nothing(undisturbed, tmp_path):
    config, _, expected = undisturbed
    jobs = jobs_in(snakemake(tmp_path, config | {"shard_size": 10}, "rankings"))
    assert sum(job.startswith("extract_features") for job in jobs) == 2
    pd.testing.assert_frame_equal(predictions_in(tmp_path), expected, check_exact=True)


def test_every_job_has_resources_and_only_extraction_a_gpu(undisturbed, tmp_path):
    output = snakemake(tmp_path, undisturbed[0] | {"accelerator": "gpu"}, "--dry-run")
    blocks = re.findall(r"^(?:local)?rule (?!all)(\w+):\n((?:    .*\n)+)", output, re.MULTILINE)
    assert len(blocks) > 10
    for rule, text in blocks:
        assert "mem_mb=" in text
        assert "runtime=" in text
        assert ("gpu=1" in text) == (rule == "extract_features")


def test_the_default_profile_erases_nothing_of_the_clusters():
    default, slurm = (
        yaml.safe_load((ROOT / f"profiles/{n}/profile.yaml").read_text())
        for n in ("default", "slurm")
    )
    assert not default.keys() & {*slurm, "cores", "resources"}


def test_the_workflow_is_a_module_of_another(tmp_path):
    (tmp_path / "Snakefile").write_text(f"""
module tumorboard:
    snakefile: "{ROOT / "Snakefile"}"
    config: {{"results": "inner", "studies": {{"s": {{"datasets": ["wdbc"], "models": ["knn"]}}}}}}

use rule * from tumorboard as tb_*

rule mine:
    input: "inner/s/ranking.csv", "inner/s/report.html", "inner/s/tables", "inner/index.html"
    output: "copy.csv"
    shell: "cp {{input[0]}} {{output}}"
""")
    snakemake(tmp_path, None, "mine", root=tmp_path)
    assert pd.read_csv(tmp_path / "copy.csv")["accuracy"].item() > 0.9
