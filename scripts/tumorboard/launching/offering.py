"""The part that Snakemake's own process plays."""

import atexit
import os
import shutil
import sys
import tempfile

from tumorboard.launching import SOCKETS


def offer_servers(is_local: bool) -> None:
    """Let this run's jobs share servers, if they share this machine. Only Linux forks safely."""
    os.environ.pop(SOCKETS, None)
    if is_local and sys.platform == "linux":
        # Only its owner can enter the folder. The servers end with the process that it names.
        os.environ[SOCKETS] = folder = tempfile.mkdtemp(f"-{os.getpid()}", "tumorboard-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
