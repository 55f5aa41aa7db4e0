rule try_estimator:
    """Import a classifier that the configuration names, and try it on an invented table."""
    input:
        script=script("try_estimator"),
    output:
        trial=WORK / "try_estimator/{job}.json",
    log:
        LOGS / "try_estimator/{job}.log",
    # It comes first, so that a wrong path or setting comes to light before any long job.
    priority: 30
    conda:
        wiring.environment("try_estimator", "../envs/models.yaml")
    threads: 1
    resources:
        **wiring.resources("try_estimator"),
    params:
        settings=wiring.settings("try_estimator"),
    shell:
        "python -s {input.script:q} --trial {output.trial:q} --log {log:q} <<< {params.settings:q}"


rule fit:
    """Fit one model on every fold, and store what it says of the test rows."""
    input:
        unpack(
            wiring.inputs(
                "fit",
                samples="read_table or read_images or list_cases",
                features="read_table or align_features or select_columns",
                splits="split",
                trials="try_estimator",
            )
        ),
        script=script("fit"),
    output:
        predictions=WORK / "fit/{job}.parquet",
    log:
        LOGS / "fit/{job}.log",
    priority: wiring.fit_priority
    conda:
        wiring.environment("fit", "../envs/models.yaml")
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
        unpack(
            wiring.inputs(
                "combine",
                samples="read_table or read_images or list_cases",
                outer="fit",
                inner="fit",
                trials="try_estimator",
            )
        ),
        script=script("combine"),
    output:
        predictions=WORK / "combine/{job}.parquet",
    log:
        LOGS / "combine/{job}.log",
    conda:
        wiring.environment("combine", "../envs/models.yaml")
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
    """Gather a study's predictions and score them."""
    input:
        unpack(
            wiring.inputs(
                "score",
                samples="read_table or read_images or list_cases",
                splits="split",
                features="read_table or align_features or select_columns",
                fits="fit or combine",
                checks="check_subgroups",
            )
        ),
        script=script("score"),
    output:
        scored=directory(WORK / "score/{job}"),
    log:
        LOGS / "score/{job}.log",
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        **wiring.resources("score"),
    params:
        settings=wiring.settings("score"),
    shell:
        "python -s {input.script:q} --samples {input.samples:q} --splits {input.splits:q}"
        " --features {input.features:q} --fits {input.fits:q} --scored {output.scored:q}"
        " --log {log:q} <<< {params.settings:q}"


rule rank:
    """Cluster and rank a study's models, and work out all its other statistics."""
    input:
        unpack(wiring.inputs("rank", scored="score", trials="try_estimator")),
        script=script("rank"),
    output:
        findings=report(
            directory(WORK / "rank/{job}"),
            patterns=["public/{name}.csv"],
            caption="captions/ranking.rst",
            category=wiring.study("rank"),
        ),
    log:
        LOGS / "rank/{job}.log",
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        **wiring.resources("rank"),
    params:
        settings=wiring.settings("rank"),
    shell:
        "python -s {input.script:q} --scored {input.scored:q} --trials {input.trials:q}"
        " --findings {output.findings:q} --log {log:q} <<< {params.settings:q}"
