"""File names made from users' text."""

import re
from itertools import chain, count


def slug(text: str) -> str:
    """Text as part of a file name that is safe in any shell and on any file system."""
    return re.sub(r"[^A-Za-z0-9_.]+", "-", text).strip("-.")[:120] or "unnamed"


def unused_slug(text: str, taken: set[str]) -> str:
    """A slug that is not yet taken, whatever the file system makes of letter case. It is now."""
    stem = slug(text).lower()
    name = next(n for n in chain([stem], (f"{stem}-{i}" for i in count(2))) if n not in taken)
    taken.add(name)
    return name
