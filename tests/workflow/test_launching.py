"""A job that a server forks must be as one that starts by itself."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from helpers import ROOT
from tumorboard.launching import SOCKETS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has servers")

ECHO = """
import json, os, sys
was_warm = "pandas" in sys.modules
import pandas
seen, pandas.mark = getattr(pandas, "mark", None), "left by an earlier job"
print(json.dumps([was_warm, seen, sys.argv[1:], os.getcwd(), os.getenv("MINE"), sys.stdin.read()]))
print("é", file=sys.stderr)
sys.exit(3)
"""
SLEEP = "import os, time; print(os.getpid(), flush=True); time.sleep(60)"


@pytest.fixture(scope="module")
def sockets():
    with tempfile.TemporaryDirectory(f"-{os.getpid()}") as folder:
        yield folder


def launch(folder, sockets, source, *arguments, **variables):
    (folder / "script.py").write_text(source)
    command = [sys.executable, "-s", ROOT / "scripts/launch.py", "script.py", *arguments]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    variables |= {SOCKETS: str(sockets)} if sockets else {}
    return subprocess.Popen(command, cwd=folder, env=os.environ | variables, text=True, **streams)


def ends_soon(process):
    for _ in range(200):
        try:
            if ") Z " in Path(f"/proc/{process}/stat").read_text():
                return True
        except OSError:
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize("offered", ["a server", "a server again", "nothing", "a lost folder"])
def test_a_job_has_its_own_arguments_place_streams_and_status(tmp_path, sockets, offered):
    folder = {"nothing": None, "a lost folder": tmp_path / "lost-1"}.get(offered, sockets)
    job = launch(tmp_path, folder, ECHO, "--name", "it's", MINE=offered)
    out, error = job.communicate("ü" * 100_000)
    expected = [None, ["--name", "it's"], str(tmp_path), offered, "ü" * 100_000]
    assert json.loads(out) == ["server" in offered, *expected]
    assert (error, job.returncode) == ("é\n", 3)


@pytest.mark.parametrize(
    ("source", "status", "message"),
    [("1 / 0", 1, "ZeroDivisionError"), ("import os; os.kill(os.getpid(), 9)", 137, "")],
)
def test_a_job_that_crashes_fails(tmp_path, sockets, source, status, message):
    job = launch(tmp_path, sockets, source)
    assert message in job.communicate()[1]
    assert job.returncode == status


def test_a_job_ends_when_its_command_is_killed(tmp_path, sockets):
    with launch(tmp_path, sockets, SLEEP) as job:
        worker = int(job.stdout.readline())
        assert worker != job.pid
        job.send_signal(signal.SIGKILL)
        assert ends_soon(worker)


def test_the_server_ends_with_its_run_and_leaves_nothing(tmp_path):
    with subprocess.Popen(["sleep", "60"]) as run:
        folder = Path(tempfile.mkdtemp(f"-{run.pid}"))
        grandparent = "import os; print(open(f'/proc/{os.getppid()}/stat').read().split()[3])"
        server = int(launch(tmp_path, folder, grandparent).communicate()[0])
        run.kill()
    assert ends_soon(server)
    assert not folder.exists()
