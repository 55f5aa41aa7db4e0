from pathlib import Path

from tumorboard.job import Output, Settings, run
from tumorboard.evaluation.scoring import gather
from tumorboard.storage import write_csv, write_frame


def main(
    samples: list[Path],
    splits: list[Path],
    features: list[Path],
    fits: list[Path],
    predictions: Output,
    scores: Output,
    folds: Output,
    cohorts: Output,
    settings: Settings,
) -> None:
    """Gather a study's predictions and score each fold."""
    gathered = gather(settings["panels"], samples, splits, features, fits)
    scored = gathered.scores()
    write_frame(gathered.predictions(), predictions)
    write_csv(scored[scored["member"] == 0].drop(columns="member"), scores)
    write_frame(scored, folds, {"panels": gathered.panels})
    write_frame(gathered.cohorts(), cohorts)


if __name__ == "__main__":
    run(main)
