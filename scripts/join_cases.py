from pathlib import Path

from tumorboard.job import Output, run
from tumorboard.data.cases import case_features
from tumorboard.data.cohort import Cohort
from tumorboard.storage import read_facts, read_frame, write_frame


def main(images: Path, measured: Path, features: Output) -> None:
    """Turn the measurements of images into those of cases."""
    cohort = Cohort(read_frame(images), read_facts(images))
    write_frame(case_features(cohort, read_frame(measured)), features, read_facts(measured))


if __name__ == "__main__":
    run(main)
