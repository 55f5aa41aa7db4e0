"""Loads an exported backbone in the precision that this machine gives it."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from tumorboard.errors import InputError
from tumorboard.features.runtimes import Network, has_bfloat16, network_in
from tumorboard.features.settings import GRAPH, GRAPH_RECORD, FeatureRecord
from tumorboard.storage import read_json

Loaded = tuple[Network, FeatureRecord]

# Those that are being loaded for their first use.
_ahead: dict[tuple[Path, str, int], Future[Loaded]] = {}


def load_ahead(folder: Path, asked: str, threads: int) -> None:
    """Start to load it on a thread. `loaded` then has less to wait for, and raises any error."""
    _ahead[folder, asked, threads] = ThreadPoolExecutor(1).submit(_load, folder, asked, threads)


def loaded(folder: Path, asked: str, threads: int) -> Loaded:
    """The network of an export's folder, and the record of how it runs."""
    started = _ahead.pop((folder, asked, threads), None)
    return started.result() if started else _load(folder, asked, threads)


def precision_on_cpu(folder: Path, asked: str) -> str:
    """That in which this machine runs an exported backbone."""
    is_faithful = _record_in(folder).precision == "bfloat16"
    is_lower = is_faithful and asked in ("auto", "bfloat16") and has_bfloat16()
    return "bfloat16" if is_lower else "float32"


def _load(folder: Path, asked: str, threads: int) -> Loaded:
    record, precision = _record_in(folder), precision_on_cpu(folder, asked)
    try:
        network = network_in(folder / GRAPH, precision, threads)
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # Each runtime has errors of its own.
        raise _damaged(folder, error) from error
    return network, replace(record, precision=precision)


def _record_in(folder: Path) -> FeatureRecord:
    try:
        return read_json(FeatureRecord, folder / GRAPH_RECORD)
    except (OSError, ValueError, TypeError) as error:
        raise _damaged(folder, error) from error


def _damaged(folder: Path, error: Exception) -> InputError:
    return InputError(
        f"{folder} is not a whole exported backbone ({' '.join(str(error).split())[:200]}). "
        "Copy it again or, within results/_work, delete it."
    )
