from pathlib import Path

from tumorboard.job import Output, Settings, run
from tumorboard.evaluation.evaluator import Evaluator, feature_columns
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
    split_column = read_facts(splits).get("split_column")
    columns = feature_columns(read_frame(features), settings["without"], split_column)
    evaluator = Evaluator(read_frame(samples), columns, settings)
    table, facts = evaluator.evaluate(read_frame(splits), threads)
    write_frame(table, predictions, facts)


if __name__ == "__main__":
    run(main)
