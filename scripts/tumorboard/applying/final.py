"""Refits a study's chosen model on all its data, and saves it with what it needs."""

import shutil
import sys
from dataclasses import replace
from functools import cache
from math import isfinite
from pathlib import Path

import numpy as np

from tumorboard import __version__
from tumorboard.applying.card import FORMAT, Card, TrainedOn
from tumorboard.applying.familiar import Familiar
from tumorboard.applying.foreign import why_unsaveable
from tumorboard.applying.saved import SavedModel
from tumorboard.data.beside import columns_and_images
from tumorboard.data.cohort import Cohort
from tumorboard.data.profile import TableRecord
from tumorboard.errors import InputError
from tumorboard.evaluation.evaluator import Evaluator
from tumorboard.findings.store import Findings
from tumorboard.instructions.fits import Fitting
from tumorboard.instructions.studies import FinalFit
from tumorboard.models.base import take_rows
from tumorboard.provenance import note_package, versions
from tumorboard.representations.backbone import Backbone
from tumorboard.representations.base import Representation
from tumorboard.storage import read_frame, read_record


def save_final_model(
    findings: Findings, cohort: Cohort, tables: dict[str, Path], settings: FinalFit, folder: Path
) -> None:
    """`tables` are the feature tables, by the names under which the settings mention them."""
    chosen = findings.chosen
    assert chosen is not None
    panel = findings.panel(chosen.dataset, chosen.evaluation)
    recipe = next(
        own.recipe
        for fit, own in panel.candidates()
        if (fit.features, own.name) == chosen.contender
    )
    table = tables[settings.feature_tables[chosen.features]]
    features, representation = read_frame(table), settings.representations[chosen.features]
    fitting = Fitting(recipe, settings.seed, without=settings.without)
    evaluator = Evaluator(cohort, features, fitting, panel.splits.column)
    estimator = evaluator.fit(np.arange(len(features)), settings.seed)

    origin, is_sample = cohort.origin, ~evaluator.is_view
    record = read_record(TableRecord, table)
    for part, computed in zip(representation.parts(), record.parts, strict=True):
        if isinstance(part, Backbone):
            part.precision = str(computed.precision)
    known = record.columns or origin.layout.columns
    layout = replace(origin.layout, columns=[c for c in known if c.name in evaluator.predictors])
    images = origin.images if representation.parts() else None
    if origin.images and not images:
        layout.reading = layout.reading.of_columns()
    blocks = columns_and_images(evaluator.predictors[is_sample], layout, bool(images))
    ranking = findings.rows("ranking", panel).set_index(["features", "model"]).loc[chosen.contender]
    names = [metric + end for metric in cohort.outcome.metrics for end in ("", "_lower", "_upper")]
    patients = panel.counts.all_patients if origin.patients_known else None
    note_package("skops")
    card = Card(
        format=FORMAT,
        tumorboard_version=__version__,
        model=chosen.model,
        features=chosen.features,
        description=recipe.describe(),
        decision=chosen.decision,
        scores={name: ranking[name] for name in names if isfinite(ranking[name])},
        trained_on=TrainedOn(
            panel.dataset, panel.counts.samples, patients, panel.describe_splits(), panel.optimistic
        ),
        layout=layout,
        representation=_copied(representation, folder),
        images=images,
        versions=versions(),
        familiar=[
            Familiar.of(own, evaluator.groups[is_sample], is_table)
            for is_table, own in blocks.items()
        ],
    )
    imports, some = recipe.imports(), take_rows(evaluator.values, np.flatnonzero(is_sample)[:100])
    if imports and (why := why_unsaveable(estimator, some)):
        raise InputError(f"'{chosen.model}' cannot be saved: {why}. Name another in 'apply:'.")
    SavedModel(estimator, card, folder).save({own.folder for own in imports})
    notes = [*chosen.caveats(), *[card.how_to_open()] * bool(card.trust)]
    sys.stderr.writelines(f"{note}\n" for note in notes)


def _copied(representation: Representation, folder: Path) -> Representation:
    """With its weights and their export beside the model, so that it works wherever it is taken."""

    @cache
    def copy(source: str) -> str:
        (folder / "weights").mkdir(parents=True, exist_ok=True)
        name = f"weights/{copy.cache_info().currsize + 1}-{Path(source).name}"
        if Path(source).is_dir():
            shutil.copytree(source, folder / name, ignore=shutil.ignore_patterns(".*"))
        else:
            shutil.copyfile(source, folder / name)
        return name

    return representation.relocated(copy)
