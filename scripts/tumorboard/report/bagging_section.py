"""Answers the four questions of the bagging paper from the data, with its Tables 1 to 5."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tumorboard.evaluation.metrics import direction
from tumorboard.findings.store import Findings
from tumorboard.report import words
from tumorboard.report.blocks import Block, Section, Table

PAPER = "paper"
_PAPER_METRICS = ["accuracy", "precision", "sensitivity", "f1"]
_ARCHITECTURE = ["dataset", "features", "family"]


def bagging_sections(findings: Findings) -> Iterator[Section]:
    """Nothing, unless the study has bags."""
    if "bags" not in findings.tables:
        return
    metric, bags = findings.settings["metric"], findings.tables["bags"]
    note = (
        "The best size of each bag is chosen on the folds that score it, which flatters the bags "
        "a little. A difference is called significant where the Scott-Knott test separates the two."
    )
    yield Section("bagging", "Bagging", [note])
    yield Section("bag-members", "Do bags beat their members?", _members(bags, metric), 3)
    if bags["members"].nunique() > 1:
        yield Section(
            "bag-size", "Does the number of members matter?", _sizes(bags, findings.published), 3
        )
    if "bag_or_single" in findings.tables:
        blocks = _singles(findings.tables["bag_or_single"], metric, findings.published)
        yield Section("bag-single", "Do bags beat a single model?", blocks, 3)
    yield Section("best-bag", "Which bag is best?", _best(findings), 3)


def _by_evaluation(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each evaluation's rows, the leak-free first, and the words that open its sentence."""
    for (optimistic, name), rows in table.groupby(["optimistic", "evaluation"]):
        is_plain = name == "default" and not optimistic
        yield (
            "In this study, " if is_plain else f"Under {words.evaluation_name(rows.iloc[0])}, ",
            rows,
        )


def _published(rows: list[dict[str, Any]], *wanted: str) -> dict[str, Any]:
    return next((r for r in rows if (r["dataset"], r["features"], r["model"]) == wanted), {})


def _members(bags: pd.DataFrame, metric: str) -> list[Block]:
    bags = bags.assign(gain=bags[metric] - bags["member_mean"])
    bags["is_better"] = bags["gain"] * direction(metric) > 1e-12
    blocks: list[Block] = []
    for opening, rows in _by_evaluation(bags):
        clauses = [
            f"{family} scores better than its members' mean in "
            f"{own['is_better'].sum()} of {words.counted(len(own), 'bag')} "
            f"({words.difference(own['gain'].mean(), metric)} on average) and is significantly "
            f"better than some member in {words.some((own['members_clearly_worse'] > 0).sum())}"
            for family, own in rows.groupby("family", sort=False)
        ]
        blocks.append(f"{opening}{'; '.join(clauses)}.")
    table = [
        {
            "Data set": row["dataset"],
            "Evaluation": words.evaluation_name(row),
            "Bag": words.contender(row),
            "Its score": words.number(row[metric], metric),
            "Members' mean": words.number(row["member_mean"], metric),
            "Gain": words.number(row["gain"], metric, "+"),
            "Rank among members": f"{row['rank_among_members']} of {row['members'] + 1}",
            "Members significantly worse": str(row["members_clearly_worse"]),
        }
        for row in bags.sort_values(["evaluation", *_ARCHITECTURE, "members"]).to_dict("records")
    ]
    caption = f"{words.heading(metric)} of each bag and of its members."
    return [*blocks, Table("bags-and-members", caption, table)]


def _sizes(bags: pd.DataFrame, published: list[dict[str, Any]]) -> list[Block]:
    blocks: list[Block] = []
    for opening, rows in _by_evaluation(bags):
        contests = rows.groupby(_ARCHITECTURE)
        wins = rows.loc[rows["rank"] == 1, "members"].value_counts().sort_index()
        tally = words.series([f"{size} members in {count}" for size, count in wins.items()])
        unequal = (contests["cluster"].max() > 1).sum()
        blocks.append(
            f"{opening}the sizes meet in {words.counted(len(contests), 'comparison')}, and the "
            f"best has {tally}. They differ significantly in {words.some(unequal)}."
        )
    table = []
    for (dataset, features), own in bags.groupby(["dataset", "features"], sort=False):
        keys = {"Data set": dataset, "Features": features}
        paper = {
            f: _published(published, dataset, features, f).get("sizes", "") for f in own["family"]
        }
        if any(paper.values()):
            table.append(keys | {"Source": PAPER} | paper)
        for _, rows in reversed(list(_by_evaluation(own))):
            orders = rows.groupby("family", sort=False)["members"].agg(
                lambda sizes: " > ".join(map(str, sizes))
            )
            table.append(keys | {"Source": words.evaluation_name(rows.iloc[0])} | orders.to_dict())
    caption = "Numbers of members in order of rank, the best first."
    return [*blocks, Table("bag-sizes", caption, table)]


def _singles(pairs: pd.DataFrame, metric: str, published: list[dict[str, Any]]) -> list[Block]:
    keys = ["evaluation", "optimistic", *_ARCHITECTURE]
    singles = pairs[~pairs["is_bag"]]
    pairs = pairs[pairs["is_bag"]].merge(singles, on=keys, suffixes=("", "_single"))
    blocks: list[Block] = []
    for opening, rows in _by_evaluation(pairs):
        clauses = [
            f"the best {family} outranks a single {own['learner'].iloc[0]} in "
            f"{words.some((own['rank'] == 1).sum())} of {words.counted(len(own), 'comparison')} "
            f"({words.difference((own[metric] - own[f'{metric}_single']).mean(), metric)} on "
            f"average; significantly better in {words.some((own['cluster_single'] > 1).sum())}, "
            f"worse in {words.some((own['cluster'] > 1).sum())})"
            for family, own in rows.groupby("family", sort=False)
        ]
        blocks.append(f"{opening}{'; '.join(clauses)}.")
    for (family, learner), of_family in pairs.groupby(["family", "learner"], sort=False):
        table = []
        for (dataset, features), own in of_family.groupby(["dataset", "features"], sort=False):
            place = {"Data set": dataset, "Features": features}
            single, bag = (
                _published(published, dataset, features, name) for name in (learner, family)
            )
            if single or bag:
                table.append(
                    place | {"Source": PAPER} | _cells(single, "Single") | _cells(bag, "Bag")
                )
            for row in own.sort_values("optimistic", ascending=False).to_dict("records"):
                single = {name: row[f"{name}_single"] for name in _PAPER_METRICS}
                source = {"Source": words.evaluation_name(row)}
                table.append(place | source | _cells(single, "Single") | _cells(row, "Bag"))
        caption = f"A single {learner} and the best {family}, in per cent."
        blocks.append(Table(f"single-and-{family}", caption, table))
    return blocks


def _cells(scores: dict[str, Any], prefix: str) -> dict[str, str]:
    return {
        f"{prefix} {words.METRIC_NAMES[name]}": words.number(scores.get(name), name)
        for name in _PAPER_METRICS
    }


def _best(findings: Findings) -> list[Block]:
    metric, overall = findings.settings["metric"], findings.tables["overall_bags"]
    blocks: list[Block] = []
    for opening, rows in _by_evaluation(overall):
        winners = [
            f"{words.contender(row)} for {row['dataset']} ({words.amount(row[metric], metric)})"
            for row in rows.to_dict("records")
        ]
        text = f"{opening}{winners[0]} is first among the bags"
        if len(winners) > 1:
            verdict = "is significant" if rows["cluster"].iloc[1] > 1 else "is not significant"
            text += f", and its lead {verdict}. Then come {words.series(winners[1:])}"
        blocks.append(f"{text}.")

    def line(source: str, rank: int, row: dict[str, Any]) -> dict[str, str]:
        place = {"Source": source, "Rank": str(rank), "Data set": row["dataset"]}
        scores = {words.heading(m): words.number(row.get(m), m) for m in _PAPER_METRICS}
        return place | {"Bag": words.contender(row)} | scores

    families = set(findings.tables["bags"]["family"])
    papers = [row for row in findings.published if row["model"] in families and "accuracy" in row]
    papers.sort(key=lambda row: -row["accuracy"])
    firsts = {row["dataset"]: row for row in reversed(papers)}
    table = [
        line(PAPER, n, row) for n, row in enumerate((r for r in papers if r in firsts.values()), 1)
    ]
    for row in overall.sort_values("optimistic", ascending=False, kind="stable").to_dict("records"):
        table.append(line(words.evaluation_name(row), row["rank"], row))
    caption = "The best bag of each data set, ranked against each other."
    return [*blocks, Table("best-bags", caption, table)]
