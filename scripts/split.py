from pathlib import Path

from tumorboard.job import Output, Settings, run
from tumorboard.data.splits import make_splits
from tumorboard.errors import InputError
from tumorboard.storage import read_facts, read_frame, write_frame


def main(
    samples: Path, columns: Path | None, lists: Path | None, splits: Output, settings: Settings
) -> None:
    """Draw the folds of one evaluation."""
    try:
        table, facts = make_splits(
            read_frame(samples),
            {"lists": lists} | settings,
            read_facts(samples)["classes"],
            read_frame(columns) if columns else None,
        )
    except InputError as error:
        raise InputError(f"Data set {samples.stem.rpartition('-')[0]}: {error}") from None
    write_frame(table, splits, facts)


if __name__ == "__main__":
    run(main)
