"""A saved model on new data, without Snakemake."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from tumorboard.applying.saved import SavedModel
from tumorboard.data.cases import case_features, cases_of, check_cases
from tumorboard.data.cohort import Cohort, ImageFacts
from tumorboard.data.formats.frames import FRAME, frame_grid
from tumorboard.data.reading import Reading
from tumorboard.data.sheets import new_sheet
from tumorboard.errors import InputError
from tumorboard.features.accelerator import usable_cores


def predict_data(
    model: SavedModel,
    data: list[Path] | pd.DataFrame,
    reading: Reading,
    heat_maps: Path | None = None,
) -> pd.DataFrame:
    """The calls of tables, or of images, folders and sheets. `reading` overrules the model's."""
    reading = replace(reading, media=model.card.layout.reading.media)
    if heat_maps and reading.media == "images":
        raise InputError("--heat-maps needs a model of slides or embeddings. Leave it out.")
    if isinstance(data, pd.DataFrame):
        cohort, source = _read_frame(model, data, reading), FRAME
    else:
        cohort, source = _read_files(model, data, reading), data[0]
    threads = usable_cores()
    if model.card.images is None:
        return model.calls(cohort, model.representation().features(cohort, threads))
    if reading.media != "images":
        from tumorboard.applying.slides import predict_slides

        return predict_slides(model, cohort, reading, threads, heat_maps)
    images = _checked(cohort, model.card.images, threads)
    if not model.card.images.joined:
        return model.calls(images, model.representation().features(images, threads))
    check_cases(cases := cases_of(images), True, source)
    return model.calls(
        cases, case_features(images, model.representation().features(images, threads))
    )


def _read_files(model: SavedModel, files: list[Path], reading: Reading) -> Cohort:
    # Each reader is imported only where it is needed.
    if model.card.images is None:
        from tumorboard.data.tables import read_table as read
    else:
        from tumorboard.data.images import read_images as read

    if len(set(files)) < len(files):
        raise InputError("A file is named twice. Name each once.")
    return _together(files, [read(replace(reading, path=f), model.card.layout) for f in files])


def _read_frame(model: SavedModel, frame: pd.DataFrame, reading: Reading) -> Cohort:
    """For a model of images it is their sheet, whose paths start from the working folder."""
    layout = model.card.layout
    if model.card.images is None:
        from tumorboard.data.tables import read_frame

        return read_frame(frame, reading, layout)
    from tumorboard.data.images import image_cohort, in_sheet

    reading = replace(reading, exclude=layout.reading.exclude)
    sheet = new_sheet(frame_grid(FRAME, frame, ["path"]), reading, ["path"], layout)
    return image_cohort(in_sheet(sheet, reading), reading, layout)


def _checked(cohort: Cohort, trained_on: ImageFacts, threads: int) -> Cohort:
    from tumorboard.data.catalogue import catalogue
    from tumorboard.data.checked_images import with_catalogue

    files = {path: Path(path) for path in cohort.samples["path"]}
    table, full_scale = catalogue(files, threads, trained_on.full_scale)
    return with_catalogue(cohort, files, table, ImageFacts(full_scale))


def _together(files: list[Path], cohorts: list[Cohort]) -> Cohort:
    """One cohort. Where two files use one name for a sample, each gets its file in front."""
    if pd.concat(cohort.samples["sample"] for cohort in cohorts).duplicated().any():
        for file, cohort in zip(files, cohorts, strict=True):
            for column in ["sample"] if cohort.origin.patients_from else ["sample", "patient"]:
                cohort.samples[column] = f"{file}:" + cohort.samples[column]
    samples, notes, predictors = (
        pd.concat(
            [getattr(own, name).reindex(own.samples.index) for own in cohorts], ignore_index=True
        )
        for name in ("samples", "notes", "predictors")
    )
    return Cohort(samples, cohorts[0].origin, notes, predictors)
