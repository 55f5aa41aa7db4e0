report: "captions/workflow.rst"


rule draw_figures:
    """Draw a study's figures, as files and for the page."""
    input:
        unpack(wiring.inputs("draw_figures")),
        findings=rules.rank.output.findings,
    output:
        figures=report(
            directory(RESULTS / "{study}/figures"),
            patterns=["{name}.svg", "{name}.png", "{name}.pdf"],
            caption="captions/figure.rst",
            category="{study}",
            subcategory="Figures",
        ),
        previews=WORK / "studies/{study}/previews.json",
    log:
        LOGS / "draw_figures/{study}.log",
    localrule: True
    conda:
        "../envs/report.yaml"
    threads: 2
    resources:
        **wiring.resources("draw_figures"),
    params:
        settings=wiring.settings("draw_figures"),
    shell:
        "python -s {input.script:q} --findings {input.findings:q} --figures {output.figures:q}"
        " --previews {output.previews:q} --threads {threads} --log {log:q}"
        " <<< {params.settings:q}"


rule write_report:
    """Write a study's page and tables."""
    input:
        unpack(wiring.inputs("write_report")),
        findings=rules.rank.output.findings,
        figures=rules.draw_figures.output.figures,
        previews=rules.draw_figures.output.previews,
        results=[*rules.score.output, rules.rank.output.ranking],
    output:
        page=report(
            RESULTS / "{study}/report.html", caption="captions/page.rst", category="{study}"
        ),
        tables=directory(RESULTS / "{study}/tables"),
    log:
        LOGS / "write_report/{study}.log",
    localrule: True
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        **wiring.resources("write_report"),
    params:
        settings=wiring.settings("write_report"),
    shell:
        "python -s {input.script:q} --findings {input.findings:q} --previews {input.previews:q}"
        " --applied {input.applied:q} --page {output.page:q} --tables {output.tables:q}"
        " --log {log:q} <<< {params.settings:q}"


rule write_index:
    """Link the studies. It waits for none, so that one failed study hides no other."""
    input:
        **code_inputs("write_index"),
    output:
        page=RESULTS / "index.html",
    log:
        LOGS / "write_index/index.log",
    localrule: True
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        **wiring.resources("write_index"),
    params:
        settings=lambda wildcards: wiring.index_settings(),
    shell:
        "python -s {input.script:q} --page {output.page:q} --log {log:q} <<< {params.settings:q}"
