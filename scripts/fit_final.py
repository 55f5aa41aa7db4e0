from pathlib import Path

from tumorboard.job import Output, Settings, run
from tumorboard.applying.final import save_final_model
from tumorboard.findings.store import Findings
from tumorboard.storage import read_frame


def main(
    findings: Path,
    predictions: Path,
    samples: Path,
    features: list[Path],
    model: Output,
    settings: Settings,
) -> None:
    """Refit a study's chosen model on all its data, and save it."""
    save_final_model(
        Findings.load(findings), read_frame(predictions), samples, features, settings, model
    )


if __name__ == "__main__":
    run(main)
