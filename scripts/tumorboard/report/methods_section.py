"""A methods text, written from what really ran, and where to find what TRIPOD+AI asks for."""

from collections.abc import Iterator
from typing import Any

from tumorboard import __version__
from tumorboard.findings.store import Findings
from tumorboard.report import words
from tumorboard.report.blocks import Block, Section, Table
from tumorboard.report.words import Panel

_STEPS = {
    "stain": "Reinhard stain normalisation",
    "normalise": "min-max normalisation",
    "clahe": "CLAHE",
}
_YOURS = "yours to write"
# The item, its topic, and the key of the section that bears on it.
_TRIPOD = [
    ("5, 6", "Source of the data, and participants", _YOURS),
    ("7", "Data preparation", "methods"),
    ("8, 9", "How the outcome and the predictors were assessed", _YOURS),
    ("10", "Why the sample size suffices", _YOURS),
    ("11", "Missing data", "cohort"),
    ("12a to 12c", "Partitioning, predictors, models and internal validation", "methods"),
    ("12e", "Measures and plots of performance", "ranking"),
    ("13", "Class imbalance", "methods"),
    ("14", "Fairness", "errors"),
    ("15", "Model output and thresholds", "methods"),
    ("20", "Flow and characteristics of the participants", "cohort"),
    ("21", "Participants and events in each analysis", "cohort"),
    ("22", "The model, for others to use", "applied"),
    ("23a", "Performance, with intervals", "ranking"),
    ("26", "Limitations", "summary"),
]


def methods_section(
    findings: Findings, settings: dict[str, Any], sections: list[Section]
) -> Section:
    """`sections` are the page's others."""
    panels = findings.panels
    blocks: list[Block] = [
        " ".join(dict.fromkeys(_data(panel) for panel in panels)),
        " ".join(_features(panels, settings["features"])),
        " ".join(_models(panels[0], settings["models"])),
        " ".join(_evaluation(findings)),
        _software(findings, settings["seed"]),
    ]
    models = [
        {
            "Model": name,
            "Settings": ", ".join(f"{key}: {value}" for key, value in model["entry"].items()),
        }
        for name, model in settings["models"].items()
    ]
    titles = {section.key: section.title for section in sections} | {"methods": "Methods"}
    if "subgroups" not in findings.tables:
        titles.pop("errors", None)
    tripod = [
        {"Item": f"Item {item}", "Topic": topic, "Evidence here": titles.get(key, _YOURS)}
        for item, topic, key in _TRIPOD
    ]
    caption = (
        "Where this page bears on TRIPOD+AI (Collins et al., 2024). It is no claim of compliance."
    )
    blocks += [
        Table("models", "The models' settings.", models),
        Table("tripod-ai", caption, tripod),
    ]
    return Section("methods", "Methods", list(filter(None, blocks)))


def _data(panel: Panel) -> str:
    unit = "case" if "images_joined" in panel else "image" if panel["has_images"] else "sample"
    patients = (
        f" of {words.counted(panel['all_patients'], 'patient')}" if panel["patients_known"] else ""
    )
    credit = f" ({panel['credit']})" if "credit" in panel else ""
    return (
        f"{words.dataset_name(panel)}{credit} has {words.counted(sum(panel['samples']), unit)}"
        f"{patients}, of which {panel['samples'][1]:,} are {panel['classes'][1]}, the positive "
        f"class. Its SHA-256 is {panel['checksum']}."
    )


def _features(panels: list[Panel], entries: dict[str, list[dict[str, Any]]]) -> Iterator[str]:
    facts = {name: own for panel in panels for name, own in panel["features"].items()}
    if "table" in facts:
        yield (
            "Missing values were imputed, categories coded and numbers scaled from the training "
            "rows alone, by the learners that need it, unless an evaluation is said to leak."
        )
    for name in filter(entries.__contains__, facts):
        parts = zip(entries[name], facts[name].get("parts", [facts[name]]), strict=True)
        yield f"The features '{name}' are {', joined with '.join(_part(*part) for part in parts)}."
        if entries[name][0].get("augment") == "balance":
            yield "Turned and mirrored views of the smaller class's images balanced the classes."


def _part(part: dict[str, Any], facts: dict[str, Any]) -> str:
    if "segmentation" in part:
        method = part["segmentation"].replace("_", " ")
        return f"measurements of cell groups and nuclei after {method} segmentation"
    steps = [text for key, text in _STEPS.items() if part[key] not in (False, "none")]
    scales = {"whole": "the whole image", "native": "tiles at the image's own resolution"}
    view = scales.get(part["scale"], f"tiles, {part['scale']} across the short side,")
    layers = "every stage" if part["layers"] == "all" else "the last layer"
    return (
        f"the pooled activations of {layers} of {part['backbone'].rpartition('/')[2]} "
        f"(weights SHA-256 {facts['weights']}; {facts['precision']}) "
        f"on {view} at {facts['size'][0]}×{facts['size'][1]} pixels"
        + (f", averaged over {part['symmetries']} symmetries" if part["symmetries"] > 1 else "")
        + (", square-rooted" if part["square_root"] else "")
        + (f", after {words.series(steps)}" if steps else "")
    )


def _models(panel: Panel, entries: dict[str, dict[str, Any]]) -> Iterator[str]:
    described = [f"{name}, {model['about']}" for name, model in entries.items()]
    yield f"The models are {'; '.join(described)}."
    yield "A sample is called positive where its probability is above 0.5."
    models = [model for fit in panel["fits"] for model in fit["models"]]
    if names := list(
        dict.fromkeys(m.get("family", m["model"]) for m in models if m["uncalibrated"])
    ):
        yield (
            f"The probabilities of {words.series(names, 20)} are uncalibrated: an SVM's is the "
            "sigmoid of its margin, and a boosted model's its weighted vote."
        )


def _evaluation(findings: Findings) -> Iterator[str]:
    yield from dict.fromkeys(
        f"The {'optimistic ' * panel['optimistic']}evaluation '{panel['evaluation']}' is "
        f"{words.protocol(panel)}"
        + (
            f", with the leaks {words.series(leaks)}."
            if (leaks := panel["protocol"]["leaks"])
            else "."
        )
        for panel in findings.panels
    )
    yield words.ranking_method(findings.settings)
    yield (
        f"Intervals are Korn and Graubard's (1998), with standard errors from "
        f"{findings.settings['resamples']:,} bootstrap resamples of the patients. Pairs of models "
        "are compared by the corrected resampled t test (Nadeau and Bengio, 2003) with Holm's "
        "(1979) correction. The choice of the best is corrected as by Tsamardinos et al. (2018)."
    )
    if any(panel["protocol"]["scheme"] == "5x2" for panel in findings.panels):
        yield "The combined 5×2 F test is Alpaydin's (1999)."
    if "across" in findings.tables:
        yield "Across data sets, Friedman's test is followed by Nemenyi's (Demšar, 2006)."


def _software(findings: Findings, seed: int) -> str:
    records = [
        r for panel in findings.panels for r in (*panel["features"].values(), *panel["fits"])
    ]
    used = {
        f"{name} {version}"
        for record in records
        for name, version in record.get("versions", {}).items()
    }
    libraries = words.series(sorted(used), 20)
    return f"It ran on tumorboard {__version__} with {libraries}. The seed is {seed}."
