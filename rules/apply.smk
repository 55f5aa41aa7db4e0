rule fit_final:
    """Refit a study's chosen model on all its data, fix its threshold, and save it."""
    input:
        unpack(wiring.inputs("fit_final")),
        findings=rules.rank.output.findings,
        predictions=rules.score.output.predictions,
    output:
        model=directory(RESULTS / "{study}/model"),
    log:
        LOGS / "fit_final/{study}.log",
    conda:
        "../envs/models.yaml"
    threads: 1
    resources:
        **wiring.resources("fit_final"),
    params:
        settings=wiring.settings("fit_final"),
    shell:
        "python -s {input.script:q} --findings {input.findings:q} --samples {input.samples:q}"
        " --predictions {input.predictions:q} --features {input.features:q}"
        " --model {output.model:q} --log {log:q} <<< {params.settings:q}"


rule apply:
    """Apply a study's saved model to a new data set."""
    input:
        unpack(wiring.inputs("apply")),
        model=rules.fit_final.output.model,
    output:
        calls=RESULTS / "{study}/applied/{dataset}.csv",
        summary=WORK / "studies/{study}/applied/{dataset}.json",
    log:
        LOGS / "apply/{study}-{dataset}.log",
    conda:
        "../envs/models.yaml"
    threads: 1
    resources:
        **wiring.resources("apply"),
    params:
        settings=wiring.settings("apply"),
    shell:
        "python -s {input.script:q} --model {input.model:q} --training {input.training:q}"
        " --new {input.new:q} --features {input.features:q} --calls {output.calls:q}"
        " --summary {output.summary:q} --log {log:q} <<< {params.settings:q}"
