"""A saved model: a folder with `model.skops`, `card.json`, `card.md` and any backbone's weights."""

import json
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from tumorboard.applying import estimator_file
from tumorboard.applying.calls import calls_table
from tumorboard.applying.card import Card
from tumorboard.applying.card_file import folder_of, read_card, representation_in
from tumorboard.applying.familiar import Familiar
from tumorboard.applying.trust import Trust
from tumorboard.data.beside import columns_and_images
from tumorboard.data.cohort import BAG_COLUMN, Cohort, rows_named
from tumorboard.loading import importing_from
from tumorboard.models.bag_input import input_for
from tumorboard.records import to_json
from tumorboard.representations.base import Representation
from tumorboard.storage import read_json


@dataclass
class SavedModel:
    """A fitted estimator and its card, in a folder."""

    estimator: Any
    card: Card
    folder: Path

    def save(self, module_folders: Collection[str] = ()) -> None:
        """Write the estimator, and the card with whatever opening it must trust."""
        self.folder.mkdir(exist_ok=True)
        estimator_file.dump(self.estimator, file := self.folder / "model.skops")
        self.card.trust = Trust.of(estimator_file.foreign_types(file), sorted(module_folders))
        card = json.dumps(to_json(self.card), indent=1, ensure_ascii=False)
        (self.folder / "card.json").write_text(card + "\n", encoding="utf-8")
        (self.folder / "card.md").write_text(self.card.markdown(), encoding="utf-8")

    @classmethod
    def load(cls, path: Path, trust: Collection[str] = ()) -> Self:
        """Read a model's folder, given that or any file in it. `trust` admits further classes."""
        folder = folder_of(path)
        card = read_card(folder)
        model = cls(estimator_file.load(folder / "model.skops", card.format, trust), card, folder)
        model.representation()
        if card.trust:
            card.trust.warn_of_changes()
        return model

    @classmethod
    def of_this_run(cls, folder: Path) -> Self:
        """Only for the model that a run has just fitted, with classes that it has already run."""
        trust = read_json(Card, folder / "card.json").trust
        with ExitStack() as stack:
            for own in trust.folders if trust else []:
                stack.enter_context(importing_from(own))
            return cls.load(folder, trust.types if trust else [])

    def representation(self) -> Representation:
        """The card's, with its files where they now lie."""
        return representation_in(self.folder, self.card)

    def input_of(self, features: pd.DataFrame) -> pd.DataFrame:
        """The columns of a feature table that the estimator takes, in its order."""
        blocks = columns_and_images(features, self.card.layout, bool(self.card.images))
        bags = features.filter([BAG_COLUMN] * bool(self.card.images))
        return pd.concat([bags, *blocks.values()], axis=1)

    def calls(self, cohort: Cohort, features: pd.DataFrame) -> pd.DataFrame:
        """The probabilities, calls and warnings of new samples."""
        rows = rows_named(features["sample"], cohort.samples["sample"])
        values = self.input_of(features.iloc[rows].reset_index(drop=True))
        probability = self.estimator.predict_proba(input_for(self.estimator, values))
        doubts = self._doubts(values)
        if self.card.images and "is_blank" in cohort.samples:
            is_blank = cohort.samples["is_blank"].to_numpy()
            doubts.loc[is_blank, ["warning", "judgeable"]] = "the image is blank", False
        decision = self.card.decision
        return calls_table(cohort, decision.calibrated(probability), decision, doubts)

    def _doubts(self, values: pd.DataFrame) -> pd.DataFrame:
        blocks = columns_and_images(values, self.card.layout, bool(self.card.images))
        known = self.card.familiar or [Familiar(is_table, 1, []) for is_table in blocks]
        doubts, *others = (own.doubts(blocks[own.is_table]) for own in known)
        for other in others:
            doubts["warning"] = (doubts["warning"] + "; " + other["warning"]).str.strip("; ")
            doubts["judgeable"] &= other["judgeable"]
        return doubts
