from pathlib import Path

from tumorboard.job import Output, Settings, run
from tumorboard.data.profile import profile
from tumorboard.loading import load
from tumorboard.storage import write_frame


def main(fetched: Path | None, samples: Output, features: Output, settings: Settings) -> None:
    """Turn a table into a sample table and a feature table."""
    cohort = load(settings["reader"])(settings, fetched)
    write_frame(cohort.samples, samples, cohort.facts)
    facts = profile(cohort.features, cohort.samples["label"].to_numpy())
    write_frame(cohort.feature_table(), features, facts)


if __name__ == "__main__":
    run(main)
