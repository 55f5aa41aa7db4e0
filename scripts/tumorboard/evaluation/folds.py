"""What every job does with its folds: seed them, spread them over processes, and tabulate them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits


@dataclass
class Outcome:
    """What one fold gave: for its `samples`, the probabilities of each variant."""

    repeat: int
    fold: int
    samples: np.ndarray
    variants: dict[str, np.ndarray]
    seconds: float
    details: dict[str, Any] = field(default_factory=dict)


def fold_seed(seed: int, repeat: int, fold: int) -> int:
    """A fold's seed, which depends on neither the model's name nor the order of the jobs."""
    return int(np.random.SeedSequence([seed, repeat, fold, 1]).generate_state(1)[0])


def run_folds(
    work: Callable[[Any], Outcome], folds: Sequence[Any], processes: int
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The table of all predictions, and facts: the seconds of a fit, and each fold's details."""
    if processes == 1:
        with threadpool_limits(1):
            outcomes = list(map(work, folds))
    else:
        with ProcessPoolExecutor(processes, initializer=_adopt, initargs=(work,)) as pool:
            outcomes = list(pool.map(_run_adopted, folds))
    parts = [(o, variant, values) for o in outcomes for variant, values in o.variants.items()]
    sizes = [len(values) for _, _, values in parts]
    probability = np.concatenate([values for _, _, values in parts])
    table = {
        "variant": pd.Index([variant for _, variant, _ in parts]).repeat(sizes),
        "repeat": np.repeat([o.repeat for o, _, _ in parts], sizes),
        "fold": np.repeat([o.fold for o, _, _ in parts], sizes),
        "sample": np.concatenate([o.samples for o, _, _ in parts]),
        "probability": probability,
        "predicted": (probability > 0.5).astype(np.int8),
    }
    facts = {
        "fit_seconds": float(np.median([o.seconds for o in outcomes])),
        "details": {name: [o.details[name] for o in outcomes] for name in outcomes[0].details},
    }
    return pd.DataFrame(table), facts


_adopted: Callable[[Any], Outcome]


def _adopt(work: Callable[[Any], Outcome]) -> None:
    global _adopted
    _adopted = work
    # One thread per fold also makes the sums, and so the results, the same on any core count.
    threadpool_limits(1)


def _run_adopted(fold: Any) -> Outcome:
    return _adopted(fold)
