from pathlib import Path

from tumorboard.job import StudyFolder, run
from tumorboard.applying.final import save_final_model
from tumorboard.data.cohort import Cohort
from tumorboard.findings.store import Findings
from tumorboard.instructions.studies import FinalFit
from tumorboard.made import PUBLIC


def main(
    findings: Path,
    samples: Path,
    features: list[Path],
    graphs: list[Path],
    saved: StudyFolder,
    settings: FinalFit,
) -> None:
    """Refit a study's chosen model on all its data, and save it."""
    settings.representations = {
        name: own.with_exports(graphs) for name, own in settings.representations.items()
    }
    tables = {path.name: path for path in features}
    save_final_model(
        Findings.load(findings), Cohort.load(samples), tables, settings, saved / PUBLIC / "model"
    )


if __name__ == "__main__":
    run(main)
