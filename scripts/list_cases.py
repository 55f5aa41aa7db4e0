from pathlib import Path

from tumorboard.job import Output, run
from tumorboard.data.cases import cases_of
from tumorboard.data.cohort import Cohort
from tumorboard.storage import read_facts, read_frame, write_frame


def main(images: Path, samples: Output) -> None:
    """Turn a sample table of images into one of cases."""
    cases = cases_of(Cohort(read_frame(images), read_facts(images)))
    write_frame(cases.samples, samples, cases.facts)


if __name__ == "__main__":
    run(main)
