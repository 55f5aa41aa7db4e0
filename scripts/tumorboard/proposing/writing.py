"""The configuration that `init` writes, and what it says of it on the terminal."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tumorboard.data.cohort import Cohort
from tumorboard.data.doubts import as_yaml
from tumorboard.data.reading import Reading
from tumorboard.data.text import folded, wildcard
from tumorboard.errors import listed
from tumorboard.proposing.entry import Entry
from tumorboard.wording import counted

_KEYS = [
    *["sheet", "columns", "header_row", "skip_rows", "transpose", "label", "positive", "negative"],
    *["classes", "leave_out", "unlabelled", "patient", "patient_pattern", "one_per_patient"],
    *["exclude", "microns_per_pixel", "decimal", "missing_values", "categorical", "keep"],
]
_FEWEST_IN_FAMILY = 3
_RARE = 0.2
_LARGE = 10_000
# `attention` takes as long as there are tiles, and so many slides give steady scores already.
_MANY_SLIDES = 150
_FEATURES = {
    "images": "\n    features: [recommended]",
    "slides": (
        "\n    # Tiles are 112 microns across. A pathology encoder, such as phikon or uni, is "
        "slower\n    # and usually better.\n    features: [densenet201]"
    ),
}

_TEMPLATE = """\
# Run with: tumorboard run --configfile {file}

datasets:
  # {summary}
  cohort:
{entry}
{new}

studies:
  mine:
    datasets: [cohort]{features}
    # `recommended` is there so that you need not choose. The others show what it gains.
    models: [{models}]
    # No patient is ever on both sides of a fold. More repeats steady the scores.
    evaluation: {{scheme: kfold, folds: {folds}, repeats: {repeats}}}
    ranking: {{metric: auc, voters: [auc, balanced_accuracy, brier]}}
    # Saves the winner in results/mine/model.{apply}
    {apply_to}
"""


def configuration(
    output: Path, kind: str, entry: Entry, cohort: Cohort, new: Entry | None, folds: int
) -> str:
    """The whole file."""
    is_large = len(cohort.samples) > _LARGE
    models = ["recommended", "logistic", *(["knn"] if is_large else ["svm", "random_forest"])]
    if kind in ("slides", "embeddings"):
        models = ["recommended", "logistic", "attention"]
        is_large = len(cohort.samples) > _MANY_SLIDES
    models += ["cox"] if cohort.outcome.kind == "horizon" else []
    lines = [*_entry(kind, entry), *_hints(entry.reading, cohort), *_ignored(entry, cohort)]
    to_predict = f"  # New patients to predict:\n  # new:\n  #   {kind}: ..."
    if new:
        to_predict = "  new:\n" + "\n".join(f"    {line}" for line in _entry(kind, new))
    return _TEMPLATE.format(
        file=_one_line(str(output)),
        summary=_one_line(headline(cohort)),
        entry="\n".join(f"    {line}" for line in lines),
        new=to_predict,
        features=_FEATURES.get(kind, ""),
        models=", ".join(models),
        folds=folds,
        repeats=1 if is_large else 3,
        apply=_apply(cohort),
        apply_to="apply_to: [new]" if new else "# apply_to: [new]",
    )


def headline(cohort: Cohort) -> str:
    """How many samples of each class, with how many features, of how many patients."""
    samples, names = cohort.samples, cohort.outcome.class_names
    counts = samples["label"].value_counts()
    order = [1, 0] if len(names) == 2 else range(len(names))
    names = [f"of class {name}" if name[:1].isdigit() else name for name in names]
    classes = [f"{counts[n]:,} {names[n]}" for n in order if n in counts]
    classes += [f"{counts[-1]:,} without a label"] if -1 in counts else []
    unit = "image" if cohort.origin.layout.reading.media == "images" else "slide"
    text = f"{counted(len(samples), unit if 'path' in samples else 'row')} ({', '.join(classes)})"
    if "path" not in samples:
        text += f" with {counted(cohort.predictors.shape[1], 'feature')}"
    if cohort.origin.patients_known:
        text += f", of {counted(samples['patient'].nunique(), 'patient')}"
    return f"{text}."


def account(cohort: Cohort, entry: Entry) -> Iterator[str]:
    """What was made of each row and column."""
    origin, outcome = cohort.origin, cohort.outcome
    yield headline(cohort)
    positive = f" Positive: {outcome.classes[1]}." if len(outcome.classes) == 2 else ""
    lines = [f"Label: {outcome.name}.{positive}", f"Patient: {_patients(cohort)}"]
    lines += [f"Left out: {own.samples:,} that {own.reason}." for own in origin.left_out]
    if spellings := [*dict.fromkeys(s for own in entry.missing_by_column().values() for s in own)]:
        lines.append(f"Read as missing: {listed(spellings, 20)}.")
    if names := cohort.predictors.columns.tolist():
        lines.append(f"Predictors: {listed(names, 60)}.")
    for own in origin.set_aside:
        if own.reason != "the patient":
            lines.append(f"Set aside ({own.reason}): {listed(own.columns, 60)}.")
    for line in lines:
        yield textwrap.fill(_one_line(line), 100, subsequent_indent="  ", break_on_hyphens=False)


def _patients(cohort: Cohort) -> str:
    origin = cohort.origin
    if origin.patients_known:
        return f"{origin.patients_from or 'one for each sample'}."
    remedy = "`patient` or `patient_pattern`" if "path" in cohort.samples else "`patient`"
    is_grouped = origin.patients_from and not cohort.samples["patient"].is_unique
    return (
        f"unknown, so the scores will be marked optimistic. Set {remedy} or, if no patient has "
        "two samples, `one_per_patient: true`."
        + (f" Samples that share their {origin.patients_from} stay together." if is_grouped else "")
    )


def _entry(kind: str, entry: Entry) -> Iterator[str]:
    reading, plain = entry.reading, Reading()
    yield f"{kind}: {as_yaml(str(reading.path))}"
    for key in _KEYS:
        value, comment = getattr(reading, key), _comment(entry.comments.get(key, ""))
        if value == getattr(plain, key):
            pass
        elif key == "classes":
            is_plain = all(own.labels == [own.name] for own in value)
            classes = [own.name for own in value] if is_plain else {c.name: c.labels for c in value}
            yield f"classes: {as_yaml(classes)}{comment}"
        elif isinstance(value, dict):
            yield f"{key}:{comment}"
            yield from (f"  {as_yaml(name)}: {as_yaml(own)}" for name, own in value.items())
        else:
            yield f"{key}: {as_yaml(value)}{comment}"
        if key == "classes":
            yield from (f"{key}: {as_yaml(own)}" for key, own in reading.outcome_settings.items())


def _hints(reading: Reading, cohort: Cohort) -> Iterator[str]:
    origin = cohort.origin
    if len(cohort.outcome.classes) > 2 and not reading.outcome_settings:
        yield "# ordered: true  # if the classes run from low to high, as grades do"
    if not origin.patients_known:
        yield "# Unknown patients make the scores optimistic. Say who they are or, if it is so:"
        yield "# one_per_patient: true"
    elif origin.patients_inferred and not reading.patient:
        yield f"# The patients come from {origin.patients_from}, unless `patient_pattern` is set."


def _ignored(entry: Entry, cohort: Cohort) -> Iterator[str]:
    if not entry.reading.ignore:
        return
    yield "ignore:  # Delete a line to put it back. An identifier also needs naming in `keep`."
    yield from (f"  - {as_yaml(n)}" for n in entry.reading.ignore if n not in entry.reasons)
    everything = [name for own in cohort.origin.set_aside for name in own.columns]
    everything += [*cohort.predictors.columns, cohort.outcome.name, *cohort.outcome.number_columns]
    for reason in dict.fromkeys(entry.reasons.values()):
        own = [name for name, why in entry.reasons.items() if why == reason]
        for name, count in _families(own, everything):
            size = f" ({count:,} columns)" if count > 1 else ""
            yield f"  - {as_yaml(name)}{_comment(reason + size)}"


def _families(names: list[str], everything: list[str]) -> Iterator[tuple[str, int]]:
    """The names, with a pattern for those that share a first or last word with no other column."""
    left = {folded(name): name for name in names}
    ends = Counter(
        pattern
        for parts in (re.split(r"([_. -])", name) for name in left)
        if len(parts) > 1
        for pattern in (f"{parts[0]}{parts[1]}*", f"*{parts[-2]}{parts[-1]}")
    )
    common = [pattern for pattern, count in ends.most_common(30) if count >= _FEWEST_IN_FAMILY]
    keys = list(map(folded, everything)) if common else []
    for pattern in common:
        members = set(filter(wildcard(pattern), keys))
        if members <= left.keys():
            left = {key: name for key, name in left.items() if key not in members}
            yield pattern, len(members)
    yield from ((name, 1) for name in left.values())


def _apply(cohort: Cohort) -> str:
    if not cohort.outcome.has_threshold:
        return "\n    apply: {}"
    truth = cohort.truth
    if (share := (truth.label * truth.weight).sum() / truth.weight.sum()) >= _RARE:
        return (
            " It makes the calls that were scored, unless\n    # `threshold` is a probability, "
            "`youden` or `{sensitivity: 0.95}`.\n    apply: {}"
        )
    return (
        f" Only {share:.0%} are positive, and a threshold of 0.5 would\n    # miss most of them. "
        "`youden` weighs sensitivity and specificity alike.\n    apply: {threshold: youden}"
    )


def _comment(text: str) -> str:
    return f"  # {_one_line(text)}" if text else ""


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
