from snakemake.utils import min_version

min_version("9.25")


include: "rules/common.smk"
include: "rules/download.smk"
include: "rules/samples.smk"
include: "rules/features.smk"
include: "rules/morphometry.smk"
include: "rules/evaluate.smk"
include: "rules/apply.smk"
include: "rules/report.smk"


rule all:
    """Every study's report, and the page that links them."""
    default_target: True
    input:
        expand(RESULTS / "{study}/report.html", study=wiring.studies),
        RESULTS / "index.html",


rule fetch:
    """All the data and weights, so that the other jobs need no network."""
    input:
        wiring.plan.downloads,


rule rankings:
    """Every study's scores and ranking, without figures."""
    input:
        expand(RESULTS / "{study}/ranking.csv", study=wiring.studies),
