"""Reads a saved model's card, for which scikit-learn need not have been imported."""

import json
from pathlib import Path

from tumorboard.applying.card import FORMAT, Card
from tumorboard.applying.format_1 import migrated_card
from tumorboard.errors import InputError
from tumorboard.records import from_json
from tumorboard.representations.base import Representation


def folder_of(path: Path) -> Path:
    """A model's folder, given that or any file in it."""
    return path.parent if path.is_file() else path


def read_card(folder: Path) -> Card:
    """That of any format up to today's."""
    try:
        stored = json.loads((folder / "card.json").read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(
                f"{folder} has format {stored['format']}. Upgrade tumorboard to read it."
            )
        return migrated_card(stored) if stored["format"] == 1 else from_json(Card, stored)
    except InputError:
        raise
    except (OSError, LookupError, TypeError, ValueError, ImportError) as error:
        raise InputError(
            f"{folder} is not a whole saved model ({error}). Name results/<study>/model."
        ) from None


def representation_in(folder: Path, card: Card) -> Representation:
    """The card's, with its files where they now lie, which must be within the folder."""

    def inside(name: str) -> str:
        path, root = folder / name, folder.resolve()
        if not all(own.resolve().is_relative_to(root) for own in (path, *path.glob("*"))):
            raise InputError(f"{folder} is refused: its weights, {name}, lie outside it.")
        return str(path)

    return card.representation.relocated(inside)
