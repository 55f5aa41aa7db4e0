from pathlib import Path

from tumorboard.job import Output, Settings, run
from tumorboard.evaluation.metrics import KEYS, METRICS
from tumorboard.findings.study import find
from tumorboard.storage import read_facts, read_frame, write_csv


def main(
    folds: Path,
    predictions: Path,
    cohorts: Path,
    ranking: Output,
    findings: Output,
    settings: Settings,
) -> None:
    """Cluster and rank a study's models, and work out all its other statistics."""
    tables = read_frame(folds), read_frame(predictions), read_frame(cohorts)
    found = find(*tables, read_facts(folds)["panels"], settings)
    bounds = [f"{metric}_{side}" for metric in METRICS for side in ("lower", "upper")]
    write_csv(
        found.tables["ranking"][[*KEYS, *METRICS, "cluster", "borda", "rank", *bounds]], ranking
    )
    found.save(findings)


if __name__ == "__main__":
    run(main)
