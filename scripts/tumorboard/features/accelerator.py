"""Whether features are computed on a GPU, and what else a machine has for them."""

import os
from pathlib import Path


def resolved_accelerator(configured: str) -> str:
    """`auto` becomes `cpu` where the machine that starts the run has no NVIDIA GPU."""
    # Kept in the environment, since every cluster job reads the Snakefile again on another machine.
    seen = os.environ.setdefault(
        "TUMORBOARD_SEES_GPU",
        str(int(Path("/dev/nvidiactl").exists() or Path("/dev/dxg").exists())),
    )
    return "cpu" if configured == "auto" and seen == "0" else configured


def local_gpus() -> int:
    """How many GPUs the jobs on this machine share, and 1 where that cannot be seen."""
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return visible.count(",") + 1
    return max(1, len(list(Path("/dev").glob("nvidia[0-9]*"))))


def usable_cores() -> int:
    """Those that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
