"""Stratified splits of whole groups, drawn at random.

scikit-learn's StratifiedGroupKFold sorts the groups before it deals them, so its repeats are
mostly the same folds. These shuffle the groups and balance as they go.
"""

from itertools import compress, groupby
from operator import add

import numpy as np
from numpy.typing import ArrayLike

from tumorboard.errors import InputError


class TooFewGroupsError(InputError):
    """A class has too few groups to be on both sides of every split."""

    def __init__(self, label: int, found: int, needed: int) -> None:
        super().__init__(label, found, needed)
        self.label, self.found, self.needed = label, found, needed

    def __str__(self) -> str:
        return (
            f"Too few patients for inner folds: each class needs {self.needed} in training, and "
            f"one has {self.found}. Use more outer folds, or add data."
        )


def linked(*keys: ArrayLike) -> np.ndarray:
    """Group numbers such that rows which share any of the keys, even indirectly, share one."""
    parent = list(range(len(np.asarray(keys[0]))))

    def root(row: int) -> int:
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    for key in keys:
        first_with: dict[object, int] = {}
        for row, value in enumerate(np.asarray(key).tolist()):
            low, high = sorted((root(row), root(first_with.setdefault(value, row))))
            parent[high] = low
    return np.unique([root(row) for row in range(len(parent))], return_inverse=True)[1]


def kfold(
    labels: np.ndarray, groups: np.ndarray, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Each row's test fold. Each class is spread over the folds as evenly as its groups allow."""
    groups, counts = _class_counts(labels, groups, needed=folds)
    held = [[0] * counts.shape[1] for _ in range(folds)]
    fold_of = np.empty(len(counts), dtype=int)
    order, sizes = np.concatenate(_strata(counts, rng)).tolist(), counts.tolist()
    for has_class, alike in groupby(order, (counts > 0).tolist().__getitem__):
        loads = [_load(fold, has_class) for fold in held]
        for group in alike:
            fold_of[group] = emptiest = loads.index(min(loads))
            held[emptiest] = list(map(add, held[emptiest], sizes[group]))
            loads[emptiest] = _load(held[emptiest], has_class)
    return fold_of[groups]


def inner_kfold(
    labels: np.ndarray, groups: np.ndarray, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """As `kfold`, with fewer folds where a class has too few training patients."""
    _, counts = _class_counts(labels, groups, needed=2)
    return kfold(labels, groups, min(folds, (counts > 0).sum(axis=0).min()), rng)


def holdout(
    labels: np.ndarray, groups: np.ndarray, fraction: float, rng: np.random.Generator
) -> np.ndarray:
    """Whether each row is a test row. A class that has groups of its own is on both sides."""
    groups, counts = _class_counts(labels, groups, needed=2)
    is_test = np.zeros(len(counts), dtype=bool)
    mixed, *of_one_class = _strata(counts, rng)

    def take(members: np.ndarray, wanted: float, fewest: int, most: int) -> None:
        sizes = np.r_[0, counts[members].sum(axis=1).cumsum()]
        is_test[members[: np.clip(np.abs(sizes - wanted).argmin(), fewest, most)]] = True

    spare = int(len(mixed) > 1)
    take(mixed, fraction * counts[mixed].sum(), spare, len(mixed) - spare)
    for own, members in zip(counts.T, of_one_class, strict=True):
        in_test = own[is_test].sum()
        in_training = own[mixed].sum() - in_test
        wanted = fraction * own.sum() - in_test
        take(members, wanted, int(in_test == 0), len(members) - int(in_training == 0))
    return is_test[groups]


def _load(held: list[int], has_class: list[bool]) -> tuple[int, int, int]:
    """A group goes where most of its classes are lacking, and else where they are scarcest."""
    own = list(compress(held, has_class))
    return -own.count(0), sum(own), sum(held)


def _class_counts(
    labels: np.ndarray, groups: np.ndarray, needed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The groups numbered from 0, and each one's count of each class."""
    names, groups = np.unique(groups, return_inverse=True)
    classes = max(2, int(labels.max()) + 1)
    counts = np.bincount(classes * groups + labels, minlength=classes * len(names))
    counts = counts.reshape(-1, classes)
    for label, found in enumerate((counts > 0).sum(axis=0)):
        if found < needed:
            raise TooFewGroupsError(label, int(found), needed)
    return groups, counts


def _strata(counts: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """The shuffled groups that have several classes, then those of each class alone."""
    order = rng.permutation(len(counts))
    has_class = counts[order] > 0
    is_mixed = has_class.sum(axis=1) > 1
    return [order[is_mixed], *(order[own & ~is_mixed] for own in has_class.T)]
