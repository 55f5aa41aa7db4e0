"""Digests of users' files. Snakemake misses edits deep in a folder, and older replacements."""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from tumorboard.config.validate import refuse


def existing(path: str, place: str) -> Path:
    """A path from the configuration, which must exist."""
    found = Path(path).expanduser()
    if not found.exists():
        raise refuse(place, f"'{path}' does not exist. Relative paths start from {Path.cwd()}.")
    return found


def digest(files: Iterable[Path]) -> str:
    """A digest of each file's path, size and modification time."""
    summary = sha256()
    for path in sorted(map(str, files)):
        try:
            status = Path(path).stat()
            state = f"{status.st_size} {status.st_mtime_ns}"
        except (OSError, ValueError):
            state = "absent"
        summary.update(f"{path!r} {state}\n".encode())
    return summary.hexdigest()[:16]
