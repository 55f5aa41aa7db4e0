"""Imports the libraries that most jobs need, and forks a process for each job. It runs none itself.

So no job can change what another one sees.
"""

import gc
import marshal
import os
import select
import shutil
import signal
import socket
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import pyarrow

from tumorboard.launching import SOCKETS, STARTED
from tumorboard.launching.client import run_script

# Nearly every job needs these.
_FIRST = ("runpy", "pkgutil", "tumorboard.job", "tumorboard.data.cohort")
# In the order in which a study comes to need them. Few jobs need PyTorch.
_AHEAD = (
    "tumorboard.evaluation.evaluator",
    "tumorboard.launching.forests",
    "tumorboard.findings.study",
    "tumorboard.explaining.study",
    "tumorboard.report.figures",
    "matplotlib.backends.backend_agg",
    "matplotlib.backends.backend_svg",
    "tumorboard.applying.final",
    "tumorboard.report.page",
    "numba",
)
_IDLE_SECONDS = 0.2


def serve() -> None:
    """Answer at the socket on standard input until the run has ended."""
    listener, folder = socket.socket(fileno=os.dup(0)), Path(os.environ[SOCKETS])
    os.dup2(1, 0)
    run = Path("/proc", folder.name.rpartition("-")[2])
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.disable()
    pending = list(_AHEAD)
    for module in _FIRST:
        _import(module)
    while folder.exists() and run.exists():
        if select.select([listener], [], [], 0 if pending else _IDLE_SECONDS)[0]:
            with listener.accept()[0] as connection:
                if not os.fork():
                    listener.close()
                    _supervise(connection)
        elif pending:
            # Only between jobs. One that starts meanwhile imports the rest by itself.
            _import(pending.pop(0))
    # A run that was killed, or had nothing to do, has left it.
    shutil.rmtree(folder, ignore_errors=True)


def _import(module: str) -> None:
    # A conda environment has only its own rules' libraries.
    with suppress(ImportError):
        import_module(module)
    # Or each fork's collector would copy every page of them.
    gc.freeze()


def _supervise(connection: socket.socket) -> NoReturn:
    """Tell the client how its job ended, and end the job if the client is killed."""
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        streams = socket.recv_fds(connection, 1, 3)[1]
        with connection.makefile("rb") as request:
            arguments, folder, environment = marshal.load(request)
        if not (job := os.fork()):
            connection.sendall(STARTED)
            connection.close()
            _work(streams, arguments, folder, environment)

        def end_with_client() -> None:
            with suppress(OSError):
                connection.recv(1)
            os.kill(job, signal.SIGKILL)

        threading.Thread(target=end_with_client, daemon=True).start()
        status = os.waitstatus_to_exitcode(os.waitpid(job, 0)[1])
        # As a shell reports a signal.
        connection.sendall(bytes([status if status >= 0 else 128 - status]))
    finally:
        os._exit(1)


def _work(
    streams: list[int], arguments: list[str], folder: str, environment: dict[str, str]
) -> NoReturn:
    """Take the client's place, and run its script."""
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.stdout, sys.stderr = (
        os.fdopen(number, "w", 1, errors="backslashreplace", closefd=False) for number in (1, 2)
    )
    status: object = 0
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        sys.argv, tempfile.tempdir = arguments, None
        # Arrow has read this variable already. Linear algebra keeps to one thread, as in a fit.
        pyarrow.set_cpu_count(int(environment.get("OMP_NUM_THREADS", 1)))
        gc.enable()
        run_script()
    except SystemExit as ending:
        status = ending.code or 0
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status if isinstance(status, int) else 1)
