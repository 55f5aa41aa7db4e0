"""Finds the files of an image data set. The Snakefile uses this, so it needs no pandas."""

import csv
import os
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from tumorboard.data.text import DELIMITERS, delimited_rows, read_text
from tumorboard.errors import InputError

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")

BREAKHIS_SIZE = {40: 1995, 100: 2081, 200: 2013, 400: 1820}
BREAKHIS_NAME = re.compile(
    r"SOB_(?P<tumour>[BM])_(?P<subtype>[A-Z]+)-(?P<slide>(?P<case>\d+-\d+)[A-Z]*)"
    r"-(?P<magnification>40|100|200|400)-\d+",
    re.IGNORECASE,
)


def files_under(folder: Path) -> Iterator[Path]:
    """Every file below a folder, in a fixed order, hidden ones left out."""
    seen: set[str] = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        # A results folder among the images must not be taken for a class.
        if real in seen or (seen and "_work" in folders):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))


def image_files(folder: Path) -> list[Path]:
    """The images below a folder."""
    return [path for path in files_under(folder) if path.name.lower().endswith(IMAGE_SUFFIXES)]


def breakhis_files(folder: Path) -> dict[int, list[Path]]:
    """The BreakHis images below a folder, by magnification."""
    found: dict[int, list[Path]] = {}
    for path in image_files(folder):
        if name := BREAKHIS_NAME.fullmatch(path.stem):
            found.setdefault(int(name["magnification"]), []).append(path)
    return found


def beside_sheet(sheet: Path, cell: str) -> Path:
    """The file that a sheet's cell names, as typed on any operating system."""
    typed = cell.strip().replace("\\", "/")
    spellings = [typed, unicodedata.normalize("NFC", typed), unicodedata.normalize("NFD", typed)]
    paths = [sheet.parent / os.path.expanduser(name) for name in spellings]  # noqa: PTH111
    return next((path for path in paths if os.path.isfile(path)), paths[0])  # noqa: PTH113


def images_named_in(sheet: Path) -> set[Path]:
    """Every image that any cell of a sheet could name."""
    cells: set[str] = set()
    # The job that reads the sheet explains what is wrong with a broken one.
    with suppress(InputError, csv.Error, zipfile.BadZipFile, ElementTree.ParseError):
        for cell in _possible_cells(sheet):
            cells.add(cell.strip().strip("'"))
    return {beside_sheet(sheet, cell) for cell in cells if cell.lower().endswith(IMAGE_SUFFIXES)}


def _possible_cells(sheet: Path) -> Iterator[str]:
    if sheet.suffix.lower() not in WORKBOOK_SUFFIXES:
        text = read_text(sheet)
        for delimiter in filter(text.__contains__, DELIMITERS):
            with suppress(csv.Error):
                yield from (cell for _, row in delimited_rows(text, delimiter) for cell in row)
        return
    with zipfile.ZipFile(sheet) as workbook:
        for part in workbook.namelist():
            if part.startswith("xl/") and part.endswith(".xml"):
                for node in ElementTree.fromstring(workbook.read(part)).iter():
                    if node.tag.endswith(("}si", "}is", "}v")):
                        yield "".join(node.itertext())
