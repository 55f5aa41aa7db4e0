rule read_new:
    """Read a data set as a saved model will need it, and refuse samples that it trains on."""
    input:
        unpack(
            wiring.inputs(
                "read_new",
                training="read_table or read_images",
                known="read_table",
                fetched="download",
                images="read_images",
            )
        ),
        script=script("read_new"),
    output:
        samples=WORK / "read_new/{job}.parquet",
        predictors=WORK / "read_new/{job}.predictors",
    log:
        LOGS / "read_new/{job}.log",
    # It comes first and takes the cores, so that unfit data come to light before any fit.
    priority: 20
    conda:
        "../envs/data.yaml"
    threads: 8
    resources:
        **wiring.resources("read_new"),
    params:
        settings=wiring.settings("read_new"),
    shell:
        "python -s {input.script:q} --training {input.training:q} --known {input.known:q}"
        " --fetched {input.fetched:q} --images {input.images:q} --samples {output.samples:q}"
        " --predictors {output.predictors:q} --log {log:q} <<< {params.settings:q}"


rule fit_final:
    """Refit a study's chosen model on all its data, and save it."""
    input:
        unpack(
            wiring.inputs(
                "fit_final",
                findings="rank",
                samples="read_table or read_images or list_cases",
                features="read_table or align_features or select_columns",
                weights="download or download_model",
                graphs="export_backbone",
            )
        ),
        script=script("fit_final"),
    output:
        saved=directory(WORK / "fit_final/{job}"),
    log:
        LOGS / "fit_final/{job}.log",
    # The figures go first, so that this runs beside the writing of the page.
    priority: -1
    conda:
        wiring.environment("fit_final", "../envs/models.yaml")
    threads: 1
    resources:
        **wiring.resources("fit_final"),
    params:
        settings=wiring.settings("fit_final"),
    shell:
        "python -s {input.script:q} --findings {input.findings:q} --samples {input.samples:q}"
        " --features {input.features:q} --graphs {input.graphs:q} --saved {output.saved:q}"
        " --log {log:q} <<< {params.settings:q}"


rule apply:
    """Apply a study's saved model to a new data set."""
    input:
        unpack(
            wiring.inputs(
                "apply",
                model="fit_final",
                samples="read_new",
                features="read_new or align_features or select_columns",
                checks="check_subgroups",
            )
        ),
        script=script("apply"),
    output:
        applied=directory(WORK / "apply/{job}"),
    log:
        LOGS / "apply/{job}.log",
    conda:
        wiring.environment("apply", "../envs/models.yaml")
    threads: 1
    resources:
        **wiring.resources("apply"),
    params:
        settings=wiring.settings("apply"),
    shell:
        "python -s {input.script:q} --model {input.model:q} --samples {input.samples:q}"
        " --features {input.features:q} --applied {output.applied:q} --log {log:q}"
        " <<< {params.settings:q}"
