"""The part that Snakemake's own process plays."""

import atexit
import os
import shutil
import sys
import tempfile

from tumorboard.launching import SOCKETS


def offer_servers(is_local: bool) -> bool:
    """Let this run's jobs share servers, if they share this machine. Only Linux forks safely."""
    # `tumorboard run` offers them before it becomes Snakemake. Another run's are not for this one.
    folder, own = os.environ.pop(SOCKETS, ""), f"-{os.getpid()}"
    if not (is_local and sys.platform == "linux"):
        return False
    # Only its owner can enter the folder. The servers end with the process that it names.
    os.environ[SOCKETS] = folder if folder.endswith(own) else tempfile.mkdtemp(own, "tumorboard-")
    atexit.register(shutil.rmtree, os.environ[SOCKETS], ignore_errors=True)
    return True
