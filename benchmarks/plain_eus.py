"""What EUSBoost's search costs when each fitness value is a scikit-learn 1-NN fit.

Usage: python plain_eus.py KEEL_FILE.dat
Times a sample of balanced subsets of 80% of the rows and scales to one default fit, on one core:
10 rounds of 10,000 evaluations. Genetic operators and trees are left out.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import minmax_scale
from threadpoolctl import threadpool_limits

SAMPLED, PER_FIT = 1_000, 100_000


def main() -> None:
    path = Path(sys.argv[1])
    table = pd.read_csv(path, comment="@", header=None, skipinitialspace=True)
    minority = (table.pop(table.columns[-1]).str.strip() == "positive").to_numpy()
    x = minmax_scale(pd.get_dummies(table))
    x, _, minority, _ = train_test_split(
        x, minority, train_size=0.8, stratify=minority, random_state=0
    )
    rare, common = np.flatnonzero(minority), np.flatnonzero(~minority)
    rng = np.random.default_rng(0)
    threadpool_limits(1)
    start = time.process_time()
    for _ in range(SAMPLED):
        kept = np.r_[rare, rng.choice(common, len(rare), replace=False)]
        NearestNeighbors(n_neighbors=2, algorithm="brute").fit(x[kept]).kneighbors(x)
    print(json.dumps({"seconds_per_fit": (time.process_time() - start) * PER_FIT / SAMPLED}))


if __name__ == "__main__":
    main()
