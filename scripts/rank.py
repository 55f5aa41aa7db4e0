from pathlib import Path

from tumorboard.evaluation.metrics import METRICS
from tumorboard.evaluation.scoring import KEYS
from tumorboard.findings.study import find
from tumorboard.job import Output, Settings, run
from tumorboard.storage import read_facts, read_frame, write_csv


def main(
    folds: Path, predictions: Path, ranking: Output, findings: Output, settings: Settings
) -> None:
    """Cluster and rank a study's models, and compare its ensembles."""
    found = find(read_frame(folds), read_frame(predictions), read_facts(folds)["panels"], settings)
    write_csv(found.tables["ranking"][[*KEYS, *METRICS, "cluster", "borda", "rank"]], ranking)
    found.save(findings)


if __name__ == "__main__":
    run(main)
