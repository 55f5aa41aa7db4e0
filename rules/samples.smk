rule draw_synthetic:
    """Draw a small set of H&E-like images."""
    input:
        unpack(wiring.inputs("draw_synthetic")),
    output:
        folder=directory(WORK / "drawn/{job}"),
    log:
        LOGS / "draw_synthetic/{job}.log",
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("draw_synthetic"),
    params:
        settings=wiring.settings("draw_synthetic"),
    shell:
        "python -s {input.script:q} --folder {output.folder:q} --log {log:q}"
        " <<< {params.settings:q}"


rule read_table:
    """Turn a table into a sample table and a feature table."""
    input:
        unpack(wiring.inputs("read_table")),
    output:
        samples=WORK / "rows/{job}.parquet",
        features=WORK / "columns/{job}.parquet",
    log:
        LOGS / "read_table/{job}.log",
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("read_table"),
    params:
        settings=wiring.settings("read_table"),
    shell:
        "python -s {input.script:q} --fetched {input.fetched:q} --samples {output.samples:q}"
        " --features {output.features:q} --log {log:q} <<< {params.settings:q}"


rule read_images:
    """List a set of images as a sample table, check that each opens, and find identical ones."""
    input:
        unpack(wiring.inputs("read_images")),
    output:
        samples=WORK / "images/{job}.parquet",
    log:
        LOGS / "read_images/{job}.log",
    conda:
        "../envs/data.yaml"
    threads: 8
    resources:
        **wiring.resources("read_images"),
    params:
        settings=wiring.settings("read_images"),
    shell:
        "python -s {input.script:q} --fetched {input.fetched:q} --samples {output.samples:q}"
        " --threads {threads} --log {log:q} <<< {params.settings:q}"


rule split:
    """Draw the folds of one evaluation."""
    input:
        unpack(wiring.inputs("split")),
    output:
        splits=WORK / "splits/{job}.parquet",
    log:
        LOGS / "split/{job}.log",
    # Too few patients should come to light before features are extracted.
    priority: 10
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("split"),
    params:
        settings=wiring.settings("split"),
    shell:
        "python -s {input.script:q} --samples {input.samples:q} --columns {input.columns:q}"
        " --lists {input.lists:q} --splits {output.splits:q} --log {log:q}"
        " <<< {params.settings:q}"
