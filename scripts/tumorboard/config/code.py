"""Finds the library files that a script runs, since Snakemake does not follow imports."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

SCRIPTS = Path(__file__).parents[2]

# A test holds this against the real imports, and it is ten times faster than parsing.
_IMPORT = re.compile(r"^\s*from (tumorboard[\w.]*) import (\w+)?", re.MULTILINE)
_PAGE_ASSET = re.compile(r'"(\w+\.(?:html|css|js))"')


def library_files(script: Path, modules: Iterable[str] = ()) -> list[Path]:
    """Everything of the library's that a script and some further modules import or read."""
    pending = [*_needs(script), *(path for module in modules for path in _files_of(module))]
    found: set[Path] = set()
    while pending:
        path = pending.pop()
        if path not in found:
            found.add(path)
            pending += _needs(path)
    return sorted(found)


@cache
def _needs(path: Path) -> list[Path]:
    source = path.read_text(encoding="utf-8")
    imported = [
        file for package, name in _IMPORT.findall(source) for file in _files_of(f"{package}.{name}")
    ]
    assets = [path.with_name(name) for name in _PAGE_ASSET.findall(source)]
    return imported + [asset for asset in assets if asset.is_file()]


@cache
def _files_of(dotted_name: str) -> list[Path]:
    """The files that run when a dotted name is imported."""
    files, folder = [], SCRIPTS
    for part in dotted_name.rstrip(".").split("."):
        files += [folder / part / "__init__.py", folder / f"{part}.py"]
        folder /= part
    return [file for file in files if file.is_file()]
