from pathlib import Path

from tumorboard.job import Output, run
from tumorboard.data.cohort import Cohort
from tumorboard.evaluation.scoring import Scored
from tumorboard.explaining.occluding import occluded
from tumorboard.findings.store import Findings
from tumorboard.instructions.studies import Occluding
from tumorboard.storage import write_frame


def main(
    findings: Path,
    scored: Path,
    samples: Path,
    graphs: list[Path],
    features: Output,
    threads: int,
    settings: Occluding,
) -> None:
    """Compute the features of the surest calls' images, with one part after another covered."""
    settings.representations = {
        name: own.with_exports(graphs) for name, own in settings.representations.items()
    }
    about = Findings.load(findings), Scored.load(scored), Cohort.load(samples)
    table, maps = occluded(*about, settings, threads)
    write_frame(table, features, maps)


if __name__ == "__main__":
    run(main)
