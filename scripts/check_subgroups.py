from pathlib import Path

from tumorboard.job import Output, run
from tumorboard.data.cohort import Cohort
from tumorboard.evaluation.subgroups import subgroup_columns
from tumorboard.instructions.samples import Subgrouping
from tumorboard.storage import read_frame


def main(samples: Path, predictors: Path | None, checked: Output, settings: Subgrouping) -> None:
    """Refuse a subgroup that is no column of its data set."""
    table = read_frame(predictors) if predictors else None
    subgroup_columns(settings.dataset, settings.subgroups, Cohort.load(samples), table)
    checked.touch()


if __name__ == "__main__":
    run(main)
