"""What was chosen within the folds: a fusion's members, a selection's columns, a search's rows."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from tumorboard.stats.stability import selection_stability


def choice_findings(panel: dict[str, Any]) -> Iterator[tuple[str, pd.DataFrame]]:
    """The named tables of one panel, from the details that its fits stored."""
    for fit in panel["fits"]:
        for model in fit["models"]:
            keys = {"features": fit["features"], "model": model["model"]}
            if model.get("search", "fixed") != "fixed":
                chosen = fit["details"][f"chosen-{model['variant']}"]
                subsets = Counter(tuple(model["learners"][m] for m in each) for each in chosen)
                rows = [
                    {"members": list(s), "share": n / len(chosen)} for s, n in subsets.most_common()
                ]
                learners = [model["learners"]] * len(rows)
                yield "fusion_choices", pd.DataFrame(rows).assign(**keys, learners=learners)
        if "convergence" in fit["details"]:
            medians = np.median(fit["details"]["convergence"], axis=0).T
            table = pd.DataFrame(medians, columns=["evaluations", "first", "last"])
            yield "convergence", table.assign(**keys)
        if "ranked_columns" in fit["details"]:
            model = fit["models"][0]
            keys = {"features": fit["features"], "model": model.get("family", model["model"])}
            kept = model["select"]["features"]
            yield (
                "selected",
                _selected(fit["details"]["ranked_columns"], kept, fit["columns"]).assign(**keys),
            )


def _selected(orders: list[list[str]], kept: int, columns: int) -> pd.DataFrame:
    ranks = pd.DataFrame({name: rank for rank, name in enumerate(order, 1)} for order in orders)
    # Only the top of a long ranking is stored; below it, a column counts as next in line.
    ranks = ranks.fillna(len(orders[0]) + 1)
    times = (ranks <= kept).sum()
    table = pd.DataFrame({"share": times / len(orders), "mean_rank": ranks.mean()})
    table = table.sort_values(["share", "mean_rank"], ascending=[False, True])
    stability = selection_stability(times, len(orders), columns)
    return table.reset_index(names="column").assign(kept=kept, stability=stability)
