"""What the study ran on, and how."""

from tumorboard.findings.store import Findings
from tumorboard.report import words
from tumorboard.report.blocks import Block, Section, Table


def data_section(findings: Findings, seed: int) -> Section:
    """The cohorts, the evaluations and what the probabilities mean."""
    cohorts = {panel["dataset"]: panel for panel in findings.panels}.values()
    classes = [
        {
            "Data set": words.dataset_name(panel),
            "Class": panel["classes"][label] + (" (positive)" if label else ""),
            "Samples": str(panel["samples"][label]),
            "Patients": str(panel["patients"][label]) if panel["patients_known"] else "unknown",
        }
        for panel in cohorts
        for label in (1, 0)
    ]
    evaluations = [
        {
            "Data set": words.dataset_name(panel),
            "Evaluation": words.evaluation_name(panel),
            "Protocol": words.protocol(panel),
            "Patients on both sides of a fold": f"{panel['shared_patients']:.3g}",
        }
        for panel in findings.panels
    ]
    blocks: list[Block] = [f"The seed is {seed}."]
    blocks += dict.fromkeys(f"Data: {panel['credit']}." for panel in cohorts if "credit" in panel)
    blocks += [
        f"{panel['dataset']} has {words.counted(panel['duplicates'], 'duplicate image')}, which "
        "drawn folds keep on the side of the original."
        for panel in cohorts
        if panel["duplicates"]
    ]
    models = [model for fit in findings.panels[0]["fits"] for model in fit["models"]]
    if names := list(dict.fromkeys(model["model"] for model in models if model["uncalibrated"])):
        blocks.append(
            f"The probabilities of {words.series(names)} are uncalibrated: an SVM's is the "
            "sigmoid of its margin, and a boosted model's its weighted vote."
        )
    blocks.append(Table("cohort", "Samples and patients by class.", classes))
    blocks.append(Table("evaluations", "How each data set was split.", evaluations))
    return Section("data", "Data and methods", blocks)
