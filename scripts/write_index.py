from tumorboard.job import Output, Settings, run
from tumorboard.report.templates import write_index


def main(page: Output, settings: Settings) -> None:
    """Link the studies."""
    write_index(settings["studies"], page)


if __name__ == "__main__":
    run(main)
