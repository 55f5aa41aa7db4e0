"""Runs a script's `main` as a job: flags in, a log, and outputs that appear whole or not at all."""

import argparse
import errno
import gc
import inspect
import json
import logging
import os
import resource
import shutil
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NoReturn

from tumorboard.errors import InputError
from tumorboard.made import PUBLIC
from tumorboard.records import from_json

Output = Annotated[Path, "output"]
# An output that is made as a folder, with its public part, before `main` is called.
StudyFolder = Annotated[Path, "folder"]

FAILURE_MARK = "FAILED: "

# Scripts import this module first: collecting during the other imports would slow them by a tenth.
gc.set_threshold(100_000)


def run(main: Callable[..., None]) -> NoReturn:
    """Call `main` with one flag per parameter. Its `settings` are JSON on standard input.

    Its `location` is JSON too, and says where things lie that the job's name has pinned down.
    """
    kinds = {name: p.annotation for name, p in inspect.signature(main).parameters.items()}
    arguments = vars(_parse_flags(kinds, main.__doc__))
    logging.basicConfig(
        filename=arguments.pop("log"), filemode="w", level=logging.INFO, format="%(message)s"
    )
    logging.captureWarnings(True)
    # scikit-learn copies every filter for every tree of a forest, so two stand for the libraries'.
    warnings.resetwarnings()
    warnings.simplefilter("default")
    warnings.simplefilter("ignore", DeprecationWarning)
    # On a full disk the log fails too, and its complaints would bury the cause.
    logging.raiseExceptions = False
    if "settings" in kinds:
        arguments["settings"] = from_json(kinds["settings"], json.load(sys.stdin))
    if "location" in kinds:
        arguments["location"] = from_json(kinds["location"], json.loads(arguments["location"]))
    outputs = {name: arguments[name] for name in kinds if kinds[name] in (Output, StudyFolder)}
    status = 0
    try:
        with staged(outputs) as drafts:
            for name in (name for name in drafts if kinds[name] == StudyFolder):
                (drafts[name] / PUBLIC).mkdir(parents=True)
            main(**arguments | drafts)
        logging.info(_usage())
    except Exception as error:
        cause = _cause(error, next(iter(outputs.values() or arguments.values())))
        logging.info("", exc_info=not isinstance(error, InputError))
        logging.error("%s%s", FAILURE_MARK, cause)
        print(f"\nError: {cause}\n", file=sys.stderr)
        status = 1
    end(status)


def end(status: int) -> NoReturn:
    """End at once. Tearing down scikit-learn or PyTorch takes longer than many jobs do."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _usage() -> str:
    own, workers = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    seconds = own.ru_utime + own.ru_stime + workers.ru_utime + workers.ru_stime
    megabytes = max(own.ru_maxrss, workers.ru_maxrss) / 1024
    return f"Used {seconds:.2f} CPU seconds, and {megabytes:.0f} MB in its largest process."


def _cause(error: Exception, place: Path) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"The disk is full, at {place}. Make room and run again; finished jobs are kept."
    if isinstance(error, MemoryError | BrokenExecutor):
        return "The job ran out of memory, or was killed. Give it more, or run with fewer --cores."
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _parse_flags(kinds: dict[str, object], description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--log", type=Path)
    for name, kind in kinds.items():
        if name == "settings":
            continue
        if name == "location":
            parser.add_argument("--location", required=True)
        elif kind == list[Path]:
            parser.add_argument(f"--{name}", type=Path, nargs="*", default=[])
        elif kind == Path | None:
            parser.add_argument(f"--{name}", type=Path, nargs="?")
        else:
            parser.add_argument(f"--{name}", type=int if kind is int else Path, required=True)
    return parser.parse_args()


@contextmanager
def staged(outputs: dict[str, Path]) -> Iterator[dict[str, Path]]:
    """Yield a hidden draft path for each output, and move the drafts into place on success."""
    drafts = {name: path.with_name(f".draft-{path.name}") for name, path in outputs.items()}
    try:
        for draft in drafts.values():
            remove(draft)
        yield drafts
        for name, draft in drafts.items():
            draft.replace(outputs[name])
    finally:
        for draft in drafts.values():
            remove(draft)


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
