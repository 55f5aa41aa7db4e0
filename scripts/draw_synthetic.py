from tumorboard.job import Output, Settings, run
from tumorboard.data.synthetic import draw_cohort


def main(folder: Output, settings: Settings) -> None:
    """Draw a small set of H&E-like images."""
    draw_cohort(folder, settings)


if __name__ == "__main__":
    run(main)
