"""How much a selection of features changes from one training set to the next."""

import numpy as np
from numpy.typing import ArrayLike


def selection_stability(times_chosen: ArrayLike, selections: int, columns: int) -> float:
    """Nogueira, Sechidis and Brown's (2018) index: 1 if always the same, 0 if as by chance.

    >>> selection_stability([10, 10], selections=10, columns=5)
    1.0
    """
    shares = np.asarray(times_chosen) / selections
    kept = shares.sum() / columns
    if selections < 2 or kept >= 1:
        return float("nan")
    variance = (shares * (1 - shares)).sum() / columns * selections / (selections - 1)
    return float(1 - variance / (kept * (1 - kept)))
