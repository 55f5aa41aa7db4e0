from pathlib import Path

from tumorboard.job import Output, run
from tumorboard.features.joining import joined
from tumorboard.storage import read_facts, read_frame, write_frame


def main(parts: list[Path], features: Output) -> None:
    """Put several feature tables side by side."""
    facts = list(map(read_facts, parts))
    write_frame(joined(list(map(read_frame, parts))), features, facts[0] | {"parts": facts})


if __name__ == "__main__":
    run(main)
