rule measure_nuclei:
    """Segment each image of a data set, and measure its cell groups and nuclei."""
    input:
        unpack(wiring.inputs("measure_nuclei")),
    output:
        features=WORK / "measured/{job}.parquet",
    log:
        LOGS / "measure_nuclei/{job}.log",
    conda:
        "../envs/features.yaml"
    threads: 16
    resources:
        **wiring.resources("measure_nuclei"),
    params:
        settings=wiring.settings("measure_nuclei"),
    shell:
        "python -s {input.script:q} --samples {input.samples:q} --features {output.features:q}"
        " --threads {threads} --log {log:q} <<< {params.settings:q}"


rule list_cases:
    """Make one sample of a case's images at low and high magnification."""
    input:
        unpack(wiring.inputs("list_cases")),
    output:
        samples=WORK / "cases/{job}.parquet",
    log:
        LOGS / "list_cases/{job}.log",
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("list_cases"),
    shell:
        "python -s {input.script:q} --images {input.images:q} --samples {output.samples:q}"
        " --log {log:q}"


rule join_cases:
    """Join each case's measurements at low and high magnification."""
    input:
        unpack(wiring.inputs("join_cases")),
    output:
        features=WORK / "case_features/{job}.parquet",
    log:
        LOGS / "join_cases/{job}.log",
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("join_cases"),
    shell:
        "python -s {input.script:q} --images {input.images:q} --measured {input.measured:q}"
        " --features {output.features:q} --log {log:q}"
