"""The jobs that fetch files into the resources folder."""

from pathlib import Path
from typing import Any

from tumorboard.config.jobs import Job, Jobs
from tumorboard.config.validate import REGISTRY, unknown


class Downloads:
    """Adds download jobs, with the configuration's mirror and its own addresses and checksums."""

    def __init__(self, jobs: Jobs, mirror: str | None, overrides: dict[str, Any]) -> None:
        for name in overrides:
            if name not in REGISTRY["files"]:
                raise unknown("downloads", "file", name, REGISTRY["files"])
        self.jobs, self.mirror, self.overrides = jobs, mirror, overrides
        self.places: dict[Path, None] = {}

    def file(self, name: str, origin: dict[str, Any], usual_sha256: str | None) -> Path:
        """Fetch one file. One with a checksum of the user's does not replace the usual one."""
        checksum = origin.get("sha256")
        stored = name if checksum == usual_sha256 else f"{checksum!s:.10}-{name}"
        settings = origin | {"name": name, "mirror": self.mirror}
        self.jobs.put("download", Job(stored, {}, settings))
        return self._place("downloads", stored)

    def registered(self, name: str) -> Path:
        """Fetch one of the registry's files."""
        usual = REGISTRY["files"][name]
        return self.file(name, usual | self.overrides.get(name, {}), usual["sha256"])

    def unpacked(self, name: str) -> Path:
        """Fetch and unpack one of the registry's archives."""
        archive = self.registered(name)
        folder = archive.name.removesuffix(".tar.gz")
        return self._place("unpacked", folder)

    def repository(self, repository: str) -> Path:
        """Fetch a model's folder from Hugging Face."""
        name = repository.replace("/", "--")
        settings = {"repository": repository, "name": name, "mirror": self.mirror}
        self.jobs.put("download_model", Job(name, {}, settings))
        return self._place("models", name)

    def _place(self, folder: str, name: str) -> Path:
        path = self.jobs.resources / folder / name
        self.places[path] = None
        return path
