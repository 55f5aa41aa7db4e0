from pathlib import Path

from tumorboard.job import Output, Settings, run
from tumorboard.evaluation.combining import Combiner
from tumorboard.storage import read_frame, write_frame


def main(
    samples: Path,
    outer: list[Path],
    inner: list[Path],
    predictions: Output,
    threads: int,
    settings: Settings,
) -> None:
    """Fuse or stack stored predictions."""
    table, facts = Combiner(read_frame(samples), outer, inner, settings).combine(threads)
    write_frame(table, predictions, facts)


if __name__ == "__main__":
    run(main)
