rule fit:
    """Fit one model on every fold, and store what it says of the test rows."""
    input:
        unpack(wiring.inputs("fit")),
    output:
        predictions=WORK / "fits/{job}.parquet",
    log:
        LOGS / "fit/{job}.log",
    priority: wiring.fit_priority
    conda:
        "../envs/models.yaml"
    threads: wiring.fit_threads("fit", local_cores)
    resources:
        **wiring.resources("fit"),
    params:
        settings=wiring.settings("fit"),
    shell:
        "python -s {input.script:q} --samples {input.samples:q} --features {input.features:q}"
        " --splits {input.splits:q} --predictions {output.predictions:q} --threads {threads}"
        " --log {log:q} <<< {params.settings:q}"


rule combine:
    """Fuse or stack the stored predictions of several models."""
    input:
        unpack(wiring.inputs("combine")),
    output:
        predictions=WORK / "combined/{job}.parquet",
    log:
        LOGS / "combine/{job}.log",
    conda:
        "../envs/models.yaml"
    threads: wiring.fit_threads("combine", local_cores)
    resources:
        **wiring.resources("combine"),
    params:
        settings=wiring.settings("combine"),
    shell:
        "python -s {input.script:q} --samples {input.samples:q} --outer {input.outer:q}"
        " --inner {input.inner:q} --predictions {output.predictions:q} --threads {threads}"
        " --log {log:q} <<< {params.settings:q}"


rule score:
    """Gather a study's predictions and score each fold."""
    input:
        unpack(wiring.inputs("score")),
    output:
        predictions=RESULTS / "{study}/predictions.parquet",
        scores=RESULTS / "{study}/scores.csv",
        folds=WORK / "studies/{study}/folds.parquet",
        cohorts=WORK / "studies/{study}/cohorts.parquet",
    log:
        LOGS / "score/{study}.log",
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        **wiring.resources("score"),
    params:
        settings=wiring.settings("score"),
    shell:
        "python -s {input.script:q} --samples {input.samples:q} --splits {input.splits:q}"
        " --features {input.features:q} --fits {input.fits:q} --predictions {output.predictions:q}"
        " --scores {output.scores:q} --folds {output.folds:q} --cohorts {output.cohorts:q}"
        " --log {log:q} <<< {params.settings:q}"


rule rank:
    """Cluster and rank a study's models, and work out all its other statistics."""
    input:
        unpack(wiring.inputs("rank")),
        folds=rules.score.output.folds,
        predictions=rules.score.output.predictions,
        cohorts=rules.score.output.cohorts,
    output:
        ranking=report(
            RESULTS / "{study}/ranking.csv", caption="captions/ranking.rst", category="{study}"
        ),
        findings=directory(WORK / "studies/{study}/findings"),
    log:
        LOGS / "rank/{study}.log",
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        **wiring.resources("rank"),
    params:
        settings=wiring.settings("rank"),
    shell:
        "python -s {input.script:q} --folds {input.folds:q} --predictions {input.predictions:q}"
        " --cohorts {input.cohorts:q} --ranking {output.ranking:q} --findings {output.findings:q}"
        " --log {log:q} <<< {params.settings:q}"
