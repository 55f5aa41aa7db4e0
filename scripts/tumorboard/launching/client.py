"""Hands a job to a server and ends as the job does. Every job waits for this module's imports."""

import marshal
import os
import signal
import socket
import sys
from zlib import crc32

from tumorboard.launching import SOCKETS, STARTED


def launch() -> None:
    """Run the script that the arguments name: in a server's fork if one answers, and else here."""
    del sys.argv[0]
    if SOCKETS in os.environ and (connection := _handed_over()):
        # The job is in this process group, so it gets Ctrl-C itself and can tidy up.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        os._exit((connection.recv(1) or b"\1")[0])
    run_script()


def run_script() -> None:
    """Run `sys.argv` as Python would."""
    import runpy

    runpy.run_path(sys.argv[0], run_name="__main__")


def _handed_over() -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(started_server())
        socket.send_fds(connection, [b" "], [0, 1, 2])
        connection.sendall(marshal.dumps((sys.argv, os.getcwd(), dict(os.environ))))  # noqa: PTH109
        if connection.recv(1) == STARTED:
            return connection
    except OSError:
        pass
    connection.close()
    return None


def started_server() -> str:
    """The address of this Python's server. Of several jobs, only the first can take it."""
    address = f"{os.environ[SOCKETS]}/{crc32(os.fsencode(sys.executable)):08x}"
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(address)
        except OSError:
            return address
        # Jobs wait in its queue until the server is ready.
        listener.listen(socket.SOMAXCONN)
        import subprocess
        from pathlib import Path

        library = str(Path(__file__).parents[2])
        serve = f"import sys; sys.path.insert(0, {library!r}); import {__package__}.server as s"
        subprocess.Popen(
            [sys.executable, "-sPc", f"{serve}; s.serve()"],
            stdin=listener.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")},
        )
    return address
