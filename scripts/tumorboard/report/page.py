"""Puts a study's page together, and writes its tables."""

import json
from pathlib import Path
from typing import Any

from tumorboard.findings.store import Findings
from tumorboard.naming import unused_slug
from tumorboard.report.applied_section import applied_sections
from tumorboard.report.bagging_section import bagging_sections
from tumorboard.report.blocks import Picture, Section, Table
from tumorboard.report.choice_sections import fusion_sections, selection_sections, stacking_sections
from tumorboard.report.cohort_section import cohort_section
from tumorboard.report.ensemble_section import ensemble_sections
from tumorboard.report.error_section import error_sections
from tumorboard.report.image_sections import image_sections
from tumorboard.report.leak_section import leak_sections
from tumorboard.report.methods_section import methods_section
from tumorboard.report.published import published_sections
from tumorboard.report.ranking_section import ranking_sections
from tumorboard.report.reference_section import reference_sections
from tumorboard.report.summary import summary
from tumorboard.report.table_files import write_table
from tumorboard.report.templates import render


def write_report(
    findings: Findings,
    previews: Path,
    applied: list[Path],
    page: Path,
    tables: Path,
    settings: dict[str, Any],
) -> None:
    """Write one self-contained page, and a folder with each of its tables."""
    sections = [
        summary(findings),
        *applied_sections([json.loads(path.read_text()) for path in applied]),
        *published_sections(findings),
        *ranking_sections(findings),
        *leak_sections(findings),
        *reference_sections(findings),
        *ensemble_sections(findings),
        *bagging_sections(findings),
        *fusion_sections(findings),
        *stacking_sections(findings),
        *selection_sections(findings),
        *error_sections(findings, settings["shareable"]),
        cohort_section(findings),
        *image_sections(findings, settings["shareable"]),
    ]
    sections.append(methods_section(findings, settings, sections))
    pictures = [Picture(**entry) for entry in json.loads(previews.read_text())]
    tables.mkdir()
    names: set[str] = set()
    for section in sections:
        _place_pictures(section, pictures)
        for block in section.blocks:
            if isinstance(block, Table):
                block.name = unused_slug(block.name, names)
                write_table(block, tables / block.name)
    render("report.html", page, title=settings["title"], sections=sections)


def _place_pictures(section: Section, pictures: list[Picture]) -> None:
    """A section's figures come before its tables. Those drawn for `<key>-end` come after them."""
    tables = (place for place, block in enumerate(section.blocks) if isinstance(block, Table))
    place = next(tables, len(section.blocks))
    section.blocks[place:place] = [each for each in pictures if each.section == section.key]
    section.blocks += [each for each in pictures if each.section == f"{section.key}-end"]
