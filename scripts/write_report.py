from pathlib import Path

from tumorboard.job import Output, Settings, run
from tumorboard.findings.store import Findings
from tumorboard.report.page import write_report


def main(
    findings: Path,
    previews: Path,
    applied: list[Path],
    page: Output,
    tables: Output,
    settings: Settings,
) -> None:
    """Write a study's page and tables."""
    write_report(Findings.load(findings), previews, applied, page, tables, settings)


if __name__ == "__main__":
    run(main)
