"""What became of the images: before and after preprocessing, or with their segmentation."""

from collections.abc import Iterator

from tumorboard.findings.store import Findings
from tumorboard.report import words
from tumorboard.report.blocks import Block, Caution, Gallery, Section


def image_sections(findings: Findings, shareable: bool) -> Iterator[Section]:
    """A few images of each data set, as each set of features saw them, unless it is shared."""
    blocks: list[Block] = []
    for panel in {panel["dataset"]: panel for panel in findings.panels}.values():
        name, shown = words.dataset_name(panel), []
        for features, facts in panel["features"].items():
            examples = [] if shareable else facts.get("examples", [])
            if facts.get("empty"):
                empty = words.counted(facts["empty"], "image")
                blocks.append(Caution(f"{features} finds no nuclei in {empty} of {name}."))
            for stage, caption in (("before", "as read"), ("after", _after(features, facts))):
                images = [
                    (e[stage], f"{e['sample']} ({panel['classes'][e['label']]})") for e in examples
                ]
                if images and images not in shown:
                    shown.append(images)
                    blocks.append(Gallery(f"{name}, {caption}.", images))
    if any("segmentation" in facts for p in findings.panels for facts in p["features"].values()):
        blocks.append(
            "Morphometry is in pixels, so it needs images of one scale. Its count of "
            "hyperchromatic nuclei is a proxy for mitoses, not a detector."
        )
    if blocks:
        yield Section("images", "Images", blocks)


def _after(features: str, facts: dict[str, object]) -> str:
    if "segmentation" in facts:
        return f"with the nuclei that {features} found outlined in green"
    return f"as preprocessed for {features}"
