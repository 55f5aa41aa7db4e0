"""The model card, for people."""

import re
from typing import Any

from tumorboard.report import words


def card_text(card: dict[str, Any]) -> str:
    """What the model is, what it learned from, how well it did, and how to use it, in Markdown."""
    panel, (negative, positive) = card["trained_on"], map(_literal, card["classes"])
    metrics = [m for m in ("accuracy", "sensitivity", "specificity", "auc") if m in card["scores"]]
    reads = "images"
    if "columns" in card:
        reads = f"a table with the columns {words.series(list(map(_literal, card['columns'])), 40)}"
    lines = [
        f"# {_literal(words.contender(card))}",
        "",
        f"Tells {positive} (1) from {negative} (0). It reads {reads}.",
        "Research software, not a medical device. Validate it on your own patients first.",
        "",
        "    tumorboard predict THIS_FOLDER FILES",
        "",
        "## Training data",
        "",
        f"{_literal(words.dataset_name(panel))}: {panel['samples'][1]:,} positive and "
        f"{panel['samples'][0]:,} negative samples of {panel['all_patients']:,} patients.",
        "",
        "## Scores",
        "",
        f"From {_literal(words.protocol(panel))}, at the threshold 0.5, with 95% intervals.",
        "A model that was chosen for these scores tends to do a little worse.",
        "",
        *(
            f"- {words.heading(metric)}: {words.bracketed(card['scores'], metric)}"
            for metric in metrics
        ),
        "",
        "## Decision",
        "",
        words.decision(card["decision"]),
    ]
    return "\n".join(lines) + "\n"


def _literal(text: str) -> str:
    return re.sub(r"([\\`*_<>\[\]#|&~$])", r"\\\1", " ".join(text.split()))
