"""Errors that the user can put right."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, the place and the remedy."""


def listed(items: Iterable[object], most: int = 8) -> str:
    """The first few items as running text."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def suggestion(name: object, valid: Iterable[object]) -> str:
    """A sentence that offers the nearest valid name, or else lists the valid ones."""
    by_folded = {str(choice).casefold(): str(choice) for choice in valid}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    if not by_folded:
        return "There is nothing to choose from."
    return f"Choose from: {listed(sorted(by_folded.values()), most=24)}."
