from pathlib import Path

from tumorboard.job import Output, Settings, run
from tumorboard.data.decoding import pixel_facts, with_pixel_digests
from tumorboard.loading import load
from tumorboard.storage import write_frame


def main(fetched: Path | None, samples: Output, threads: int, settings: Settings) -> None:
    """List a set of images as a sample table, and check each one."""
    cohort = load(settings["reader"])(settings, fetched)
    table = with_pixel_digests(cohort.samples, threads)
    write_frame(table, samples, cohort.facts | pixel_facts(table["pixel_digest"]))


if __name__ == "__main__":
    run(main)
