"""The resamples of bagging and boosting. Each gives how often it draws each row."""

from collections.abc import Callable

import numpy as np

Sampler = Callable[[np.ndarray, np.random.Generator], np.ndarray]


def minority_of(y: np.ndarray) -> np.ndarray:
    """Whether each row is of the smaller class, which is the second where they are equal."""
    return y == int(2 * y.sum() <= len(y))


def everything(y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row once."""
    return np.ones(len(y), dtype=int)


def bootstrap(y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As many rows as there are, in a draw that has both classes."""
    while True:
        counts = _drawn(np.ones(len(y), dtype=bool), len(y), rng)
        if 0 < counts @ y < len(y):
            return counts


def under(y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The minority, and as many majority rows."""
    rare = minority_of(y)
    return rare + _drawn(~rare, rare.sum(), rng)


def over(y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The majority, and as many minority rows."""
    common = ~minority_of(y)
    return common + _drawn(~common, common.sum(), rng)


def roughly_balanced(y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The minority's bootstrap, and the majority rows that a fair coin would add (Hido et al.)."""
    rare = minority_of(y)
    majority_size = max(1, rng.negative_binomial(rare.sum(), 0.5))
    return _drawn(rare, rare.sum(), rng) + _drawn(~rare, majority_size, rng)


def _drawn(among: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    return np.bincount(rng.choice(np.flatnonzero(among), size), minlength=len(among))


def sampler_named(name: str) -> Sampler:
    """One of this module's samplers."""
    samplers = {s.__name__: s for s in (everything, bootstrap, under, over, roughly_balanced)}
    if name not in samplers:
        raise ValueError(f"sampler must be one of {sorted(samplers)}, not {name!r}.")
    return samplers[name]
