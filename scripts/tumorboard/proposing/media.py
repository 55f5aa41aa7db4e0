"""Tells images, slides and embeddings apart, and tries the slides."""

from contextlib import suppress
from pathlib import Path

from tumorboard.data.cohort import Cohort
from tumorboard.data.every_file import read_all
from tumorboard.data.listing import is_image
from tumorboard.data.reading import Reading
from tumorboard.data.resolutions import surveying_of
from tumorboard.errors import InputError

# A camera's pictures are smaller than this many pixels a side.
_LARGEST_IMAGE = 10_000


def media_of(paths: list[Path], reading: Reading) -> str:
    """What these files are. Thumbnails may lie among slides, and a stray array among images."""
    images, slides, embeddings = (
        {path for path in paths if is_image(path.name, media)}
        for media in ("images", "slides", "embeddings")
    )
    if slides - images or (slides and _is_slide(min(slides), reading)):
        return "slides"
    if reading.microns_per_pixel:
        raise InputError(
            f"'microns_per_pixel:' is for slides, and OpenSlide reads none in {reading.path}. "
            "Leave it out."
        )
    return "embeddings" if embeddings and len(embeddings) >= len(images) else "images"


def _is_slide(path: Path, reading: Reading) -> bool:
    """A TIFF or DICOM file may be either. Only a slide is given a resolution."""
    from tumorboard.data.slide_file import SlideFile

    with suppress(InputError):
        slide = SlideFile(path)
        is_large = max(slide.area.width, slide.area.height) > _LARGEST_IMAGE
        is_scanned = slide.vendor != "generic-tiff" or slide.level_for(_LARGEST_IMAGE) > 0
        return is_scanned or is_large or bool(reading.microns_per_pixel)
    return False


def try_slides(cohort: Cohort, reading: Reading) -> None:
    """Refuse slides that do not open, or whose resolution nothing gives."""
    if reading.media == "slides":
        from tumorboard.data.slide_file import SlideFile

        settings = surveying_of(cohort, reading, Path())
        files = {path: Path(path) for path in cohort.samples["path"]}
        read_all(lambda path: SlideFile(path).resolution(settings), files, 4, "slides")
