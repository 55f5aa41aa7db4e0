"""Calls a data set's reader."""

import sys
from dataclasses import replace
from pathlib import Path

from tumorboard.data.cohort import Cohort, Layout
from tumorboard.instructions.samples import ReadSamples
from tumorboard.loading import load


def read_samples(
    settings: ReadSamples, fetched: Path | None, trained: Layout | None = None
) -> Cohort:
    """The cohort, of the user's files or else of what a job has fetched."""
    reading = replace(settings.reading, path=fetched or settings.reading.path)
    cohort: Cohort = load(settings.reader)(reading, trained)
    origin = cohort.origin
    origin.credit = settings.credit or origin.credit
    if origin.patients_inferred and origin.patients_known and trained is None:
        print(
            f"{reading.path}: '{origin.patients_from}' is taken for the patient, as no other "
            "column could be. If that is wrong, set 'patient:'.",
            file=sys.stderr,
        )
    return cohort
