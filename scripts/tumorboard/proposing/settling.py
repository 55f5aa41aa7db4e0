"""Reads the data as a run would, and adopts what is proposed until no doubt is left."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from tumorboard.data.cells import Sheet
from tumorboard.data.cohort import Cohort, Layout
from tumorboard.data.doubts import Doubt, DoubtError, Setting, collected
from tumorboard.data.formats.grid import Grid
from tumorboard.data.images import image_cohort, in_sheet, path_column, read_images
from tumorboard.data.labels import keys_of, label_key
from tumorboard.data.listing import SUFFIXES, files_under, is_image
from tumorboard.data.missing import far_codes
from tumorboard.data.predictors import code_doubt
from tumorboard.data.reading import Reading
from tumorboard.data.roles import Roles, nothing_left
from tumorboard.data.rows import Rows
from tumorboard.data.sheets import read_grid, source_of
from tumorboard.data.tables import cohort_of, examine, read_table
from tumorboard.data.text import folded, words
from tumorboard.errors import InputError, listed
from tumorboard.proposing.columns import by_names, by_values
from tumorboard.proposing.entry import Entry
from tumorboard.proposing.media import media_of

Result = TypeVar("Result")

_LABEL_NAMES = ["label", "diagnosis", "class", "target", "outcome", "malignant", "classification"]
_ONLY_FOR = {
    "table": ["ignore", "keep", "categorical", "decimal", "transpose"],
    "images": ["exclude", "patient_pattern", "microns_per_pixel"],
}
# A run takes these for numbers, as they can be.
_LIKELY_CODES = (-9, 99, 888, 999, 9999, 99999)
# A reading goes on as if these were set, so adopting them needs no second one.
_ASSUMED = ("ignore", "categorical", "unlabelled", "leave_out", "classes")
_MOST_ROUNDS = 5


def settle(entry: Entry) -> tuple[str, Cohort]:
    """The key of the data set's path, and the cohort that the completed entry gives."""
    path = source_of(entry.reading)
    if path.is_dir() or is_image(path.name):
        _check_keys(entry.reading, "images")
        files = list(files_under(path)) if path.is_dir() else [path]
        entry.set("media", media_of(files, entry.reading))
        return entry.reading.media, _until_settled(entry, read_images)
    known = [entry.reading.label] if entry.reading.label else _LABEL_NAMES
    grid = read_grid(entry.reading, known)
    sheet = grid.sheet(entry.reading, known)
    kind = _listed_media(sheet, entry.reading) or "table"
    _check_keys(entry.reading, kind)
    entry.set("label", sheet.find(entry.reading.label or _label_of(sheet), "label"))
    if kind == "table":
        return kind, _settle_table(entry, grid, sheet)
    entry.set("media", kind)
    return kind, _until_settled(entry, lambda r: image_cohort(in_sheet(grid.sheet(r, known), r), r))


def settle_new(entry: Entry, kind: str, trained: Layout) -> Cohort:
    """The same for the data to be predicted."""
    read = read_table if kind == "table" else read_images
    entry.set("media", trained.reading.media)
    return _until_settled(entry, lambda reading: read(reading, trained))


def _until_settled(entry: Entry, attempt: Callable[[Reading], Result]) -> Result:
    for _ in range(_MOST_ROUNDS):
        try:
            return attempt(entry.reading)
        except DoubtError as error:
            if unsettled := [doubt for doubt in error.doubts if not doubt.proposal]:
                raise DoubtError(error.path, unsettled) from None
            entry.adopt(error.doubts)
    return attempt(entry.reading)


def _check_keys(reading: Reading, kind: str) -> None:
    for key in _ONLY_FOR["images" if kind == "table" else "table"]:
        if getattr(reading, key):
            raise InputError(f"'{key}:' does not apply to {reading.path}. Leave it out.")


def _listed_media(sheet: Sheet, reading: Reading) -> str | None:
    """What the files are that a sheet lists, if it lists any."""
    for media in SUFFIXES:
        if _lists(sheet, media):
            names = sheet.text(str(path_column(sheet, media))).dropna().str.replace("\\", "/")
            return media_of([sheet.path.parent / name for name in names], reading)
    return None


def _lists(sheet: Sheet, media: str) -> bool:
    """A table of measurements may name the image that each row came from."""
    column = path_column(sheet, media)
    if column is None or not any(is_image(n, media) for n in sheet.text(column).dropna().head(20)):
        return False
    if folded(column) == "path":
        return True
    first = sheet.text(column).dropna().iloc[0].replace("\\", "/")
    return len(sheet.cells) <= 10 and (sheet.path.parent / first).is_file()


def _label_of(sheet: Sheet) -> str:
    named = [sheet.label] if sheet.label else list(filter(None, map(sheet.named, _LABEL_NAMES)))
    # Without a header, the first sample's own label could pass for a name.
    if len(named) == 1 and not (sheet.may_lack_header and named[0] in set(sheet.text(named[0]))):
        return named[0]
    hint = " If the header is missing, name the columns with 'columns:'." * sheet.may_lack_header
    raise InputError(
        f"{sheet.path}: say with 'label:' which of {listed(sheet.cells, 60)} is the label.{hint}"
    )


def _settle_table(entry: Entry, grid: Grid, sheet: Sheet) -> Cohort:
    given, known = entry.reading, [str(entry.reading.label)]
    if layout := [doubt for doubt in sheet.doubts if doubt.proposal]:
        entry.adopt(layout)
        sheet = grid.sheet(entry.reading, known)
    vouched = sheet.matching(given.categorical, "categorical")
    if not given.keep:
        named = [given.label, given.patient, *map(str, given.outcome_settings.values())]
        taken = {*map(sheet.named, named), *vouched, *sheet.matching(given.ignore, "ignore")}
        entry.ignore(dict(by_names(sheet, [name for name in sheet.cells if name not in taken])))

    def attempt(reading: Reading) -> tuple[Rows, Roles]:
        with collected(sheet.path) as doubts:
            rows, roles = examine(sheet, reading, doubts)
            doubts += _event_doubts(reading, rows)
            doubts += _likely_codes(sheet.take(rows.is_kept), roles) if not given.keep else []
            if all(map(_is_assumed, doubts)):
                _adopt_as_read(entry, doubts, rows, roles)
                doubts.clear()
        return rows, roles

    rows, roles = _until_settled(entry, attempt)
    if not given.keep:
        free = [name for name in roles.predictors if name not in vouched]
        label = rows.label.to_numpy()[rows.is_kept]
        roles.set_aside(dict(by_values(roles.values, free, label, rows.outcome.name)))
        _write_down(entry, roles, given)
    if not roles.predictors:
        raise nothing_left(sheet, entry.reasons)
    _share_spellings(entry, rows, roles)
    return cohort_of(rows, roles)


def _is_assumed(doubt: Doubt) -> bool:
    """One column that could be the patient may hide the next."""
    keys = [remedy.key for remedy in doubt.remedies]
    return bool(doubt.proposal) and keys[0] in _ASSUMED and "patient" not in keys


def _adopt_as_read(entry: Entry, doubts: list[Doubt], rows: Rows, roles: Roles) -> None:
    entry.adopt(doubts)
    rows.reading = replace(rows.reading, leave_out=entry.reading.leave_out)
    roles.set_aside({n: entry.reasons[n] for n in roles.predictors if n in entry.reasons})


def _event_doubts(reading: Reading, rows: Rows) -> list[Doubt]:
    """In a column such as METABRIC's `overall_survival`, 1 may mean that there was no event."""
    name, labels = rows.outcome.name, rows.outcome.classes
    is_given = reading.positive or reading.negative or reading.classes
    if not rows.outcome.number_columns or is_given or label_key(labels[1]) not in ("1.0", "true"):
        return []
    if not any(word in words(name) for word in ("surviv", "alive", "free", "censor")):
        return []
    problem = f"column '{name}': is the event {labels[1]} or {labels[0]}?"
    return [Doubt(problem, [Setting("positive", [label]) for label in labels])]


def _likely_codes(sheet: Sheet, roles: Roles) -> list[Doubt]:
    # Among thousands of counts, some column has such a number by chance.
    names = roles.predictors if len(roles.predictors) <= 1000 else []
    return [
        code_doubt(sheet, batch[place], block[place], code)
        for batch, block in roles.values.blocks(names)
        for place, code in far_codes(block, _LIKELY_CODES)
    ]


def _write_down(entry: Entry, roles: Roles, given: Reading) -> None:
    """List every column that is no predictor, but for the one that keeps rows together."""
    roles.reasons = {name: entry.reasons.get(name, why) for name, why in roles.reasons.items()}
    if roles.patients.is_known and roles.patients.name in entry.reasons:
        roles.reasons[roles.patients.name] = "the patient"
    unlisted = {name: why for name, why in roles.reasons.items() if why != "in 'ignore:'"}
    unlisted.pop(roles.patients.name or "", None)
    entry.reading, entry.reasons = replace(entry.reading, ignore=given.ignore), {}
    entry.ignore(unlisted)


def _share_spellings(entry: Entry, rows: Rows, roles: Roles) -> None:
    """One list for all columns is easier to read, and right if no column has a use for them."""
    spellings = [*dict.fromkeys(s for own in entry.missing_by_column().values() for s in own)]
    if not isinstance(entry.reading.missing_values, dict):
        return
    keys = keys_of(spellings) - keys_of(entry.reading.missing_values.get("*", []))
    texts = [text for name, text in roles.values.texts.items() if name in roles.predictors]
    used = {level for text in texts for level in text.levels}
    used.update(*(rows.sheet.text(name).dropna().unique() for name in rows.columns))
    codes = [float(key) for key in keys if key.lstrip("-").removesuffix(".0").isdecimal()]
    blocks = roles.values.blocks(roles.predictors if codes else [])
    is_used = any((block == code).any() for _, block in blocks for code in codes)
    if not is_used and keys.isdisjoint(map(label_key, used)):
        entry.set("missing_values", spellings)
