"""Stratified splits of whole groups, drawn at random.

scikit-learn's StratifiedGroupKFold sorts the groups before it deals them, so its repeats are
mostly the same folds. These shuffle the groups and balance as they go.
"""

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
            f"the {'positive' if self.label else 'negative'} class has {self.found}. Use more "
            "outer folds, or add data."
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
    """Each row's test fold. Every fold gets both classes."""
    groups, counts = _class_counts(labels, groups, needed=folds)
    held = [[0, 0] for _ in range(folds)]
    fold_of = np.empty(len(counts), dtype=int)
    for classes, members in _strata(counts, rng):
        for group, (negatives, positives) in zip(members, counts[members].tolist(), strict=True):
            loads = [(sum(fold[c] for c in classes), sum(fold)) for fold in held]
            fold_of[group] = emptiest = loads.index(min(loads))
            held[emptiest][0] += negatives
            held[emptiest][1] += positives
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
    """Whether each row is a test row. Both sides get both classes."""
    groups, counts = _class_counts(labels, groups, needed=2)
    is_test = np.zeros(len(counts), dtype=bool)
    for classes, members in _strata(counts, rng):
        sizes = np.r_[0, counts[members][:, classes].sum(axis=1).cumsum()]
        in_test = counts[is_test][:, classes].sum()
        in_training = counts[:, classes].sum() - sizes[-1] - in_test
        if len(classes) == 2:
            wanted, fewest, most = fraction * sizes[-1], 0, len(members)
            if len(members) > 1:
                fewest, most = 1, len(members) - 1
        else:
            wanted = fraction * counts[:, classes].sum() - in_test
            fewest, most = int(in_test == 0), len(members) - int(in_training == 0)
        is_test[members[: np.clip(np.abs(sizes - wanted).argmin(), fewest, most)]] = True
    return is_test[groups]


def _class_counts(
    labels: np.ndarray, groups: np.ndarray, needed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The groups numbered from 0, and each one's count of either class."""
    names, groups = np.unique(groups, return_inverse=True)
    counts = np.bincount(2 * groups + labels, minlength=2 * len(names)).reshape(-1, 2)
    for label, found in enumerate((counts > 0).sum(axis=0)):
        if found < needed:
            raise TooFewGroupsError(label, int(found), needed)
    return groups, counts


def _strata(counts: np.ndarray, rng: np.random.Generator) -> list[tuple[list[int], np.ndarray]]:
    """The shuffled groups that have both classes, then those of either class alone."""
    order = rng.permutation(len(counts))
    negative, positive = (counts[order] > 0).T
    return [
        ([0, 1], order[negative & positive]),
        ([0], order[~positive]),
        ([1], order[~negative]),
    ]
