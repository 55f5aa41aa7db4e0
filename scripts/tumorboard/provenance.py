"""What the methods paragraph says of the software and the files that a job used."""

import hashlib
from importlib.metadata import version
from pathlib import Path


def versions(*distributions: str) -> dict[str, str]:
    """The versions installed here, which under conda differ from job to job."""
    return {name: version(name) for name in distributions}


def checksum(path: Path) -> str:
    """A file's SHA-256, or that of a folder's files in turn."""
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]:
        with file.open("rb") as content:
            hashlib.file_digest(content, lambda: digest)
    return digest.hexdigest()
