"""A saved model as Python programs and the `predict` command use it."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from tumorboard.applying.calls import count_doubts
from tumorboard.applying.card_file import folder_of, read_card, representation_in
from tumorboard.data.formats.frames import FRAME
from tumorboard.data.reading import Reading
from tumorboard.errors import InputError
from tumorboard.features.accelerator import usable_cores

Place = str | os.PathLike[str]


class LoadedModel:
    """What `tumorboard.load_model` returns."""

    def __init__(self, folder: Place, trust: Iterable[str] = ()) -> None:
        trusted = [trust] if isinstance(trust, str) else list(trust)
        # Absolute, as a notebook may change its folder before the weights are read.
        place = folder_of(Path(folder).expanduser().absolute())
        for part in representation_in(place, read_card(place)).parts():
            part.prepare(usable_cores())
        # Imported only now, so that the networks load during this second.
        from tumorboard.applying.saved import SavedModel

        self._saved = SavedModel.load(place, trusted)
        self.card = self._saved.card

    @property
    def classes(self) -> list[str]:
        """Their names, in the order in which `predicted` and `label` number them."""
        return list(self.card.layout.outcome.class_names)

    def predict(
        self,
        data: pd.DataFrame | Place | Iterable[Place],
        *,
        patient: str | None = None,
        clinical: Place | None = None,
        columns: Iterable[str] = (),
        sheet: str | None = None,
        decimal: str | None = None,
        microns_per_pixel: float | None = None,
        heat_maps: Place | None = None,
    ) -> pd.DataFrame:
        """A probability, a call and any warning for each sample. A data frame's index is kept.

        Parameters
        ----------
        data : a data frame, a file, a folder, or several files and folders.
        patient : the patient column, if not named as in training.
        clinical : for a model of images and columns, a table with a row for each patient.
        columns : the column names, if there is no header.
        sheet : which sheet of a workbook.
        decimal : "." or ",", where a table leaves it in doubt.
        microns_per_pixel : of slides that state none.
        heat_maps : a folder for each slide's heat map.
        """
        from tumorboard.applying.predicting import predict_data

        if decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {decimal!r}.")
        if clinical and not (self.card.images and self.card.layout.columns):
            raise InputError("A clinical table is for a model of both images and columns only.")
        reading = Reading(
            patient=patient,
            clinical=Reading(_files(clinical)[0], decimal=decimal) if clinical else None,
            columns=list(columns),
            sheet=sheet,
            decimal=decimal,
            microns_per_pixel=microns_per_pixel,
        )
        maps = Path(heat_maps).expanduser() if heat_maps else None
        if isinstance(data, pd.DataFrame):
            calls, name = predict_data(self._saved, data, reading, maps), str(FRAME)
            # So that `data["risk"] = calls["probability"]` meets the right rows.
            if calls.shape[0] == len(data):
                calls.index = data.index.set_names([None] * data.index.nlevels)
        else:
            files = _files(data)
            calls = predict_data(self._saved, files, reading, maps)
            name = str(files[0]) if len(files) == 1 else "These files"
        print(count_doubts(calls, name), end="", file=sys.stderr)
        return calls

    def __repr__(self) -> str:
        return f"<tumorboard model '{self.card.model}' in {self._saved.folder}>"

    def _repr_markdown_(self) -> str:
        return self.card.markdown()


def _files(data: Place | Iterable[Place]) -> list[Path]:
    places = list(data) if isinstance(data, Iterable) and not isinstance(data, str) else [data]
    are_paths = all(isinstance(place, str | os.PathLike) for place in places)
    if not places or not are_paths or isinstance(data, dict):
        raise InputError(
            "predict takes a pandas data frame with the model's columns by name, a path, or a list "
            f"of paths, and not {'this' if places else 'an empty'} {type(data).__name__}."
        )
    files = [Path(place).expanduser() for place in places]
    for file in files:
        if not file.exists():
            raise InputError(f"{file} does not exist.")
    return files
