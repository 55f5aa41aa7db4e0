"""What each model costs, and what each ensemble gains over its members."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tumorboard.evaluation.metrics import direction


def ensemble_findings(
    panel: dict[str, Any], folds: pd.DataFrame, ranking: pd.DataFrame, metric: str
) -> Iterator[tuple[str, pd.DataFrame]]:
    """`costs` has a row for each model, in order of rank, and `ensembles` for each ensemble."""
    member_means = (
        folds[folds["member"] > 0].groupby(["features", "model", "member"])[metric].mean()
    )
    costs, ensembles = [], []
    for fit in panel["fits"]:
        for model in fit["models"]:
            keys = {"features": fit["features"], "model": model["model"]}
            costs.append(keys | {"seconds": model["seconds"], "is_ensemble": "members" in model})
            if "disagreement" in model:
                own = member_means[fit["features"], model["family"]].head(model["members"])
                best = (own * direction(metric)).max() * direction(metric)
                ensembles.append(
                    keys
                    | {key: model[key] for key in ("members", "disagreement", "seconds")}
                    | {"member_mean": own.mean(), "member_best": best}
                )
    scores = ranking[["features", "model", metric]]
    yield "costs", scores.merge(pd.DataFrame(costs))
    if ensembles:
        yield "ensembles", scores.merge(pd.DataFrame(ensembles))
