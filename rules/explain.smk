rule occlude:
    """Compute the features of the surest calls' images, with one part after another covered."""
    input:
        unpack(
            wiring.inputs(
                "occlude",
                findings="rank",
                scored="score",
                samples="read_images",
                weights="download or download_model",
                graphs="export_backbone",
            )
        ),
        script=script("occlude"),
    output:
        features=WORK / "occlude/{job}.parquet",
    log:
        LOGS / "occlude/{job}.log",
    conda:
        "../envs/features.yaml"
    threads: 8
    resources:
        **wiring.resources("occlude"),
    params:
        settings=wiring.settings("occlude"),
    # A hundred images are not worth a place in the queue for a GPU.
    shell:
        "CUDA_VISIBLE_DEVICES= python -s {input.script:q} --findings {input.findings:q}"
        " --scored {input.scored:q} --samples {input.samples:q} --graphs {input.graphs:q}"
        " --features {output.features:q} --threads {threads} --log {log:q} <<< {params.settings:q}"


rule explain:
    """Find what each data set's best model uses, and write out its equation if it has one."""
    input:
        unpack(
            wiring.inputs(
                "explain",
                findings="rank",
                scored="score",
                samples="read_table or read_images or list_cases",
                splits="split",
                features="read_table or align_features or select_columns",
                occluded="occlude",
            )
        ),
        script=script("explain"),
    output:
        explained=directory(WORK / "explain/{job}"),
    log:
        LOGS / "explain/{job}.log",
    conda:
        wiring.environment("explain", "../envs/models.yaml")
    threads: lambda wildcards: wiring.job("explain", wildcards).most_threads
    resources:
        **wiring.resources("explain"),
    params:
        settings=wiring.settings("explain"),
    shell:
        "python -s {input.script:q} --findings {input.findings:q} --scored {input.scored:q}"
        " --samples {input.samples:q} --splits {input.splits:q} --features {input.features:q}"
        " --occluded {input.occluded:q} --explained {output.explained:q} --threads {threads}"
        " --log {log:q} <<< {params.settings:q}"
