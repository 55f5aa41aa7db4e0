"""The four questions of the bagging paper (Nakach, Idri and Zerouaoui, 2023)."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from tumorboard.evaluation.metrics import METRICS

Ranker = Callable[[pd.DataFrame, list[str]], pd.DataFrame]


def bagging_findings(
    panel: dict[str, Any], folds: pd.DataFrame, ranked: Ranker, metric: str
) -> Iterator[tuple[str, pd.DataFrame]]:
    """The named tables of one panel, from its folds' scores."""
    families: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for fit in panel["fits"]:
        for model in fit["models"]:
            if model["method"] == "bagging":
                families.setdefault((fit["features"], model["family"]), []).append(model)
    best_bags = []
    for (features, family), bags in families.items():
        learner = bags[0]["learner"]
        keys = {"features": features, "family": family, "learner": learner}
        own = folds[folds["features"] == features]
        models = own[own["member"] == 0]
        members = own[(own["member"] > 0) & (own["model"] == family)]
        members = members.drop_duplicates(["member", "repeat", "fold"])
        sizes = {bag["model"]: bag["members"] for bag in bags}

        by_size = ranked(models[models["model"].isin(sizes)], ["model"])
        by_size["members"] = by_size["model"].map(sizes)
        against = [
            _against_members(models[models["model"] == name], members, size, ranked, metric)
            for name, size in zip(by_size["model"], by_size["members"], strict=True)
        ]
        yield "bags", pd.concat([by_size, pd.DataFrame(against)], axis=1).assign(**keys)

        best = by_size.iloc[0]
        best_bags.append(models[models["model"] == best["model"]].assign(family=family))
        if (models["model"] == learner).any():
            pair = ranked(models[models["model"].isin([learner, best["model"]])], ["model"])
            yield "bag_or_single", pair.assign(**keys, is_bag=pair["model"] != learner)
    if best_bags:
        yield "best_bags", ranked(pd.concat(best_bags), ["features", "model", "family"])


def _against_members(
    bag: pd.DataFrame, members: pd.DataFrame, size: int, ranked: Ranker, metric: str
) -> dict[str, Any]:
    columns = ["member", "repeat", "fold", *METRICS]
    table = ranked(
        pd.concat([bag[columns], members.loc[members["member"] <= size, columns]]), ["member"]
    )
    whole, parts = table[table["member"] == 0].iloc[0], table[table["member"] > 0]
    return {
        "member_mean": parts[metric].mean(),
        "rank_among_members": int(whole["rank"]),
        "members_clearly_worse": int((parts["cluster"] > whole["cluster"]).sum()),
    }
