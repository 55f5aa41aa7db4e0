"""Fusion rules and the search for members, as functions of members x rows probabilities."""

from itertools import combinations

import numpy as np

RULES = ("majority", "average", "product", "minimum", "maximum")


def fuse(probabilities: np.ndarray, rule: str) -> np.ndarray:
    """The fused probability. Where a rule is undecided, the average settles it, as in WEKA."""
    average = probabilities.mean(axis=0)
    if rule == "average" or len(probabilities) == 1:
        return average
    if rule == "majority":
        # The average as one more, fractional, vote breaks ties and can overturn nothing.
        return ((probabilities > 0.5).sum(axis=0) + average) / (len(probabilities) + 1)
    if rule not in RULES:
        raise ValueError(f"rule must be one of {RULES}, not {rule!r}.")
    reduce = {"product": np.multiply, "minimum": np.minimum, "maximum": np.maximum}[rule].reduce
    positive, negative = reduce(probabilities), reduce(1 - probabilities)
    return np.divide(positive, positive + negative, out=average, where=positive + negative > 0)


def choose_members(probabilities: np.ndarray, y: np.ndarray, rule: str, search: str) -> list[int]:
    """The members whose fusion is most accurate; of equals, the fewest and then the first.

    "greedy" starts from the best member and adds the best partner at each level. "all" tries
    every subset. "fixed" keeps all members.
    """

    def hits(members: tuple[int, ...]) -> int:
        return int(np.count_nonzero((fuse(probabilities[list(members)], rule) > 0.5) == y))

    everyone = range(len(probabilities))
    if search == "fixed":
        return list(everyone)
    if search == "all":
        candidates = [subset for size in everyone for subset in combinations(everyone, size + 1)]
    elif search == "greedy":
        candidates = []
        level: tuple[int, ...] = ()
        for _ in everyone:
            level = max(((*level, new) for new in everyone if new not in level), key=hits)
            candidates.append(level)
    else:
        raise ValueError(f"search must be 'fixed', 'greedy' or 'all', not {search!r}.")
    return sorted(max(candidates, key=hits))


def as_members(probabilities: np.ndarray) -> dict[str, np.ndarray]:
    """Members' probabilities under the names by which a job stores them."""
    return {f"member-{number}": row for number, row in enumerate(probabilities, start=1)}
