"""Watches over users' files. Snakemake misses edits deep in a folder, and older replacements."""

import os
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


def digest(files: Iterable[Path]) -> tuple[str, int]:
    """A digest of each file's path, size and modification time, and the sum of the sizes."""
    summary, total = sha256(), 0
    for path in sorted(map(str, files)):
        try:
            status = os.stat(path)  # noqa: PTH116
            state, total = f"{status.st_size} {status.st_mtime_ns}", total + status.st_size
        except (OSError, ValueError):
            state = "absent"
        summary.update(f"{path!r} {state}\n".encode())
    return summary.hexdigest()[:16], total


def refuse_overwriting(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Snakemake deletes an output, be it a whole folder, before it makes it again."""
    owned = {output.resolve(): output for output in outputs}
    owner_of: dict[str, tuple[Path, Path | None]] = {}
    names = {path.name for path in owned}
    for path in inputs:
        folder, name = os.path.split(os.path.realpath(path) if path.is_symlink() else path)
        if folder not in owner_of:
            real = Path(folder).resolve()
            owner_of[folder] = (
                real,
                next((owned[p] for p in (real, *real.parents) if p in owned), None),
            )
        real, owner = owner_of[folder]
        if owner := owner or (owned.get(real / name) if name in names else None):
            raise refuse(
                "",
                f"the input {path} lies where the run writes ({owner}), and would be lost. "
                "Move it, or set 'results' or 'resources' to another folder.",
            )
