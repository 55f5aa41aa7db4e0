"""The features of a few images, with one window after another covered (occlusion)."""

import logging
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image, ImageChops, ImageFilter

from tumorboard.data.cohort import Cohort, ImageFacts, rows_named
from tumorboard.data.decoding import open_rgb
from tumorboard.data.thumbnails import thumbnail
from tumorboard.errors import InputError
from tumorboard.evaluation.scoring import Scored
from tumorboard.explaining.windows import boxes
from tumorboard.findings.explanation import ImageMap, ImageMaps, Subject
from tumorboard.findings.ranking import contenders
from tumorboard.findings.saving import answering_panels
from tumorboard.findings.slides import SureCall, surest_calls
from tumorboard.findings.store import Findings
from tumorboard.instructions.studies import Occluding

_MAPS_OF_A_KIND, _SHOWN_SIDE = 2, 700
# Far more than a backbone sees, unless it takes tiles at the image's own resolution.
_LONGEST_SIDE = 2048
# As a share of the image's side.
_SOFT_EDGE = 0.01


def occluded(
    findings: Findings, scored: Scored, cohort: Cohort, settings: Occluding, threads: int
) -> tuple[pd.DataFrame, ImageMaps | None]:
    """For each map, the features with each window covered. Its evidence is left open."""
    panels = [own for own in answering_panels(findings.panels) if own.dataset == settings.dataset]
    ranked = [own for panel in panels for own in contenders(findings.rows("ranking", panel))]
    contender = next((own for own in ranked if own[0] in settings.representations), None)
    if not contender:
        return pd.DataFrame(), None
    representation = settings.representations[contender[0]]
    is_native = any(getattr(part, "scale", "") == "native" for part in representation.parts())
    found = ImageMaps(Subject(settings.dataset, panels[0].evaluation, *contender), [])
    paths, full_scale = cohort.samples.set_index("sample")["path"], _full_scale(cohort)
    with TemporaryDirectory() as scratch:
        files: dict[str, str] = {}
        for call in _few(surest_calls(scored.predictions_of(panels[0]), contender)):
            try:
                image = open_rgb(paths[call.sample], full_scale)
            except InputError as error:
                # A downloaded data set may have been deleted since, to free the disk.
                logging.info("No map: %s", error)
                continue
            found.maps.append(ImageMap(replace(call, picture=thumbnail(image, _SHOWN_SIDE))))
            if not is_native:
                image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            files |= dict.fromkeys(
                _write_covered(image, Path(scratch, str(len(files)))), call.sample
            )
        if not files:
            return pd.DataFrame(), None
        copies = cohort.take(rows_named(cohort.samples["sample"], pd.Series([*files.values()])))
        for column in ("sample", "image", "path", "pixel_digest"):
            copies.samples[column] = list(files)
        table = representation.features(copies, threads)
    return table.drop(columns="view_of").assign(sample=table["sample"].map(files)), found


def _full_scale(cohort: Cohort) -> float | None:
    return (cohort.origin.images or ImageFacts()).full_scale


def _few(calls: list[SureCall]) -> list[SureCall]:
    right = [call for call in calls if call.label == call.called]
    return right[:_MAPS_OF_A_KIND] + [call for call in calls if call not in right][:_MAPS_OF_A_KIND]


def _write_covered(image: Image.Image, stem: Path) -> list[str]:
    """Each window is covered with the image's most typical one, with soft edges.

    A flat colour is so unlike tissue that the map would show the network's answer to that.
    """
    windows, paths = boxes(*image.size), []
    histograms = np.array([image.crop(box).histogram() for box in windows])
    shares = (histograms / histograms.sum(axis=1, keepdims=True).clip(1)).cumsum(axis=1)
    typical = windows[np.abs(shares - np.median(shares, axis=0)).sum(axis=1).argmin()]
    for number, box in enumerate(windows):
        mask = Image.new("L", image.size)
        mask.paste(255, box)
        mask = mask.filter(ImageFilter.BoxBlur(min(image.size) * _SOFT_EDGE))
        cover = ImageChops.offset(image, box[0] - typical[0], box[1] - typical[1])
        paths.append(f"{stem}-{number}.png")
        Image.composite(cover, image, mask).save(paths[-1], compress_level=0)
    return paths
