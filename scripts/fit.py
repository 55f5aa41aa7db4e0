from pathlib import Path

from tumorboard.evaluation.evaluator import Evaluator
from tumorboard.job import Output, Settings, run
from tumorboard.storage import read_facts, read_frame, write_frame


def main(
    samples: Path,
    features: Path,
    splits: Path,
    predictions: Output,
    threads: int,
    settings: Settings,
) -> None:
    """Fit one model on every fold."""
    columns = read_frame(features).drop(columns=settings["without"])
    # A test fold's sites, say, are never seen in training, so their column is no feature.
    if (split_column := read_facts(splits).get("split_column")) != "sample":
        columns = columns.drop(columns=[split_column], errors="ignore")
    evaluator = Evaluator(read_frame(samples), columns, settings)
    table, facts = evaluator.evaluate(read_frame(splits), threads)
    write_frame(table, predictions, facts)


if __name__ == "__main__":
    run(main)
