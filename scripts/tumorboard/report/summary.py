"""The top of the page: the answer, and what should make the reader doubt it."""

from collections.abc import Iterator
from math import isnan

from tumorboard.evaluation.panels import Panel
from tumorboard.findings.application import Application, Validation
from tumorboard.findings.store import Findings
from tumorboard.metrics import METRICS
from tumorboard.report import words
from tumorboard.report.blocks import Answer, Block, Section
from tumorboard.report.cautions import cautions
from tumorboard.report.leak_section import leak_in_brief
from tumorboard.report.published import paper_in_brief
from tumorboard.report.site_section import site_in_brief
from tumorboard.wording import contender_name, counted, series

_RATES = ("sensitivity", "specificity")
_NO_ANSWER = "This study has no leak-free evaluation, so it names no best model."


def summary(findings: Findings) -> Section:
    """Any external result, then each panel's best model. One that leaks is never the answer."""
    sound = _sound(findings)
    blocks: list[Block] = [
        Answer(
            "External result", f"{_external(findings, *each)} {_external_calls(findings, *each)}"
        )
        for each in findings.validations()
    ]
    blocks.append(Answer("Outcome", _outcome((sound or findings.panels)[0])))
    blocks.append(
        Answer("Best model", " ".join(_answer(findings, sound[0])) if sound else _NO_ANSWER)
    )
    if findings.chosen:
        blocks.append(Answer("Saved model", _saved(findings)))
    elif sound:
        best, calls = findings.rows("ranking", sound[0]).iloc[0], sound[0].outcome.describe_call()
        rates = _rates(best, sound[0])
        blocks.append(Answer("Its calls", f"Out of fold, {calls}, it has {rates}."))
    for topic, text in (
        ("The leak", leak_in_brief(findings)),
        ("Elsewhere", site_in_brief(findings)),
        ("The paper", paper_in_brief(findings)),
    ):
        blocks += [Answer(topic, text)] * bool(text)
    # With many data sets, the doubts would otherwise be off the first screen.
    blocks += cautions(findings)
    for panel in sound[1:]:
        is_new = panel.outcome.question != sound[0].outcome.question
        text = f"{_outcome(panel)} " * is_new + " ".join(_answer(findings, panel))
        blocks.append(Answer(words.panel_name(panel), text))
    return Section("summary", "Summary", blocks)


def headline(findings: Findings) -> str:
    """The result in a sentence or two, for the index."""
    external = [_external(findings, *each) for each in findings.validations()[:1]]
    first = [next(_answer(findings, panel)) for panel in _sound(findings)[:1]] or [_NO_ANSWER]
    return " ".join([*external, *first])


def _sound(findings: Findings) -> list[Panel]:
    """The panels that do not leak. That of the saved model comes first."""
    saving = findings.chosen and (findings.chosen.dataset, findings.chosen.evaluation)
    sound = [panel for panel in findings.panels if not panel.leaks]
    return sorted(sound, key=lambda panel: (panel.dataset, panel.evaluation) != saving)


def _outcome(panel: Panel) -> str:
    counts, outcome = panel.counts, panel.outcome
    patients = f" of {counted(counts.all_patients, 'patient')}" * panel.origin.patients_known
    positives = f" ({counts.samples[1]:,} positive)" * outcome.has_threshold
    return (
        f"The models predict {outcome.question}, in {counted(sum(counts.samples), panel.unit)}"
        f"{positives}{patients}."
    )


def _external(findings: Findings, new: Application, validation: Validation) -> str:
    assert findings.chosen is not None
    overall = [m for m in dict.fromkeys(["auc", findings.ranking.metric]) if m not in _RATES]
    return (
        f"In external validation on {new.dataset} "
        f"({counted(sum(validation.counts.samples), 'sample')}), the saved model, "
        f"{contender_name(*findings.chosen.contender)}, has "
        f"{series([words.stated(validation.scores['sample'], metric) for metric in overall])}."
    )


def _external_calls(findings: Findings, new: Application, validation: Validation) -> str:
    rates = _rates(validation.scores["sample"], findings.saving_panel())
    return (
        f"It has {rates}, {words.saved_calls(findings)}. This says more of new patients than the "
        "figures below."
    )


def _rates(scores: words.Row | dict[str, float], panel: Panel) -> str:
    averaged = " on average over the classes" * (len(panel.outcome.classes) > 2)
    return series([words.stated(scores, metric) for metric in _RATES]) + averaged


def _saved(findings: Findings) -> str:
    chosen, panel = findings.chosen, findings.saving_panel()
    assert chosen is not None
    scores = findings.rows("saved", panel).to_dict("records")[0]
    text = (
        f"The saved model is {contender_name(*chosen.contender)}. "
        f"{words.marked('Out of fold', panel.optimistic)}, {words.saved_calls(findings)}, it has "
        f"{_rates(scores, panel)}."
    )
    if chosen.expected:
        text += " Allowing for the choice of that threshold, expect {:.1%} and {:.1%}.".format(
            *chosen.expected
        )
    return text


def _answer(findings: Findings, panel: Panel) -> Iterator[str]:
    metric, (method, baseline) = findings.ranking.metric, panel.outcome.baseline
    best, *others = findings.rows("ranking", panel).to_dict("records")
    leads = findings.rows("baselines", panel).to_dict("records")
    yield (
        f"On {words.panel_name(panel)}, {words.contender(best)} "
        f"{'ranks first' if others else 'is the only model'}, with {words.stated(best, metric)}, "
        f"from {panel.describe_splits()}."
    )
    if others:
        tied = [words.contender(row) for row in others if row["cluster"] == best["cluster"]]
        if len(panel.splits.folds) == 1:
            yield "One split cannot show whether the models differ."
        elif tied:
            rivals = "any other model" if len(tied) == len(others) > 1 else series(tied, 4)
            yield f"It cannot be told from {rivals}."
        elif leads[0]["is_apart"]:
            yield "It stands apart from every other model."
    yield from (_against(lead, metric) for lead in leads)
    if all(lead["baseline"] != baseline for lead in leads):
        yield f"To compare it with {baseline}, add '{method}' to the models."
    if others:
        (corrected,) = findings.rows("selection_bias", panel)["corrected"]
        expected = METRICS[metric].amount(corrected)
        yield f"Allowing for the choice among {len(others) + 1} models, expect {expected}."


def _against(lead: words.Row, metric: str) -> str:
    if lead["is_winner"]:
        return f"It is itself a {lead['baseline']}."
    known = METRICS[lead["metric"]]
    measure = f"{known.title} " * (lead["metric"] != metric)
    rival = f"{lead['baseline']} ({measure}{known.amount(lead['score'])})"
    if isnan(lead["p"]):
        return f"It cannot be tested against {rival}."
    return f"It {('is not shown to beat', 'beats', 'is worse than')[lead['verdict']]} {rival}."
