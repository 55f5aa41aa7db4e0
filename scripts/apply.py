import json
from pathlib import Path

from tumorboard.job import Output, Settings, run
from tumorboard.applying.applied import apply_model
from tumorboard.applying.saved import SavedModel
from tumorboard.applying.validation import describe_application
from tumorboard.storage import write_csv


def main(
    model: Path,
    training: Path,
    new: list[Path],
    features: list[Path],
    calls: Output,
    summary: Output,
    settings: Settings,
) -> None:
    """Apply a study's saved model to a new data set."""
    saved = SavedModel.load(model)
    table = apply_model(saved, training, new, features, settings)
    write_csv(table, calls)
    summary.write_text(json.dumps(describe_application(table, saved.card, settings["dataset"])))


if __name__ == "__main__":
    run(main)
