"""The jobs of a run. Each is named by what determines its result, so equal jobs are one."""

import json
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from tumorboard.config.digests import digest
from tumorboard.naming import slug


@dataclass
class Job:
    """What one job of a rule reads and is told."""

    name: str
    inputs: dict[str, Any]
    settings: dict[str, Any]
    # Library modules that the settings name, beyond those that the rule's script imports.
    modules: list[str] = field(default_factory=list)
    cost: float = 1
    most_threads: int = 1
    user_bytes: int = 0


class Jobs:
    """Jobs by rule and name, and the places of their files."""

    def __init__(self, results: Path, resources: Path) -> None:
        self.work = results / "_work"
        self.resources = resources
        self.by_rule: dict[str, dict[str, Job]] = {}
        self.user_files: list[Path] = []

    def add(
        self,
        rule: str,
        stem: str,
        inputs: dict[str, Any],
        settings: dict[str, Any],
        *,
        files: list[Path] | None = None,
        **details: Any,
    ) -> str:
        """Add a job and return its name: the stem and a hash of its inputs and settings.

        The digest of a user's `files` is a setting but no part of the name, so that an edit
        replaces the earlier result.
        """
        # Input names hold their own hashes, and where the results lie changes nothing.
        identity = as_json([inputs, settings], default=lambda path: path.name)
        name = f"{slug(stem)}-{sha256(identity.encode()).hexdigest()[:10]}"
        if files is not None and name not in self.by_rule.get(rule, {}):
            files_digest, details["user_bytes"] = digest(files)
            settings = settings | {"files_digest": files_digest}
            self.user_files += files
        self.put(rule, Job(name, inputs, settings, **details))
        return name

    def put(self, rule: str, job: Job) -> None:
        """Add a job whose name is given, unless it is there already."""
        self.by_rule.setdefault(rule, {}).setdefault(job.name, job)

    def table(self, folder: str, name: str) -> Path:
        """The place of an intermediate table."""
        return self.work / folder / f"{name}.parquet"


def as_json(value: Any, **options: Any) -> str:
    """JSON that does not depend on the order of keys."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), **options)
