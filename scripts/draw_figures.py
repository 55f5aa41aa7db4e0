from pathlib import Path

from tumorboard.job import Output, Settings, run
from tumorboard.findings.store import Findings
from tumorboard.report.figures import draw_figures


def main(
    findings: Path, figures: Output, previews: Output, threads: int, settings: Settings
) -> None:
    """Draw a study's figures."""
    draw_figures(Findings.load(findings), figures, previews, settings, threads)


if __name__ == "__main__":
    run(main)
