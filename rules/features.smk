rule preprocess:
    """Normalise, equalise, augment and resize images, for all backbones of one input size."""
    input:
        unpack(wiring.inputs("preprocess")),
    output:
        pixels=WORK / "pixels/{job}.arrow",
    log:
        LOGS / "preprocess/{job}.log",
    conda:
        "../envs/features.yaml"
    threads: 8
    resources:
        **wiring.resources("preprocess"),
    params:
        settings=wiring.settings("preprocess"),
    shell:
        "python -s {input.script:q} --samples {input.samples:q} --weights {input.weights:q}"
        " --pixels {output.pixels:q} --threads {threads} --log {log:q} <<< {params.settings:q}"


rule extract_features:
    """Run one backbone over one data set."""
    input:
        unpack(wiring.inputs("extract_features")),
    output:
        features=WORK / "features/{job}.parquet",
    log:
        LOGS / "extract_features/{job}.log",
    conda:
        "../envs/features.yaml"
        if wiring.plan.accelerator == "cpu"
        else "../envs/features-cuda.yaml"
    # A GPU needs few cores beside it, and GPU nodes have few to give.
    threads: 4 if wiring.plan.accelerator == "gpu" else 16
    resources:
        **wiring.resources("extract_features"),
    params:
        settings=wiring.settings("extract_features"),
    shell:
        "python -s {input.script:q} --pixels {input.pixels:q} --weights {input.weights:q}"
        " --features {output.features:q} --threads {threads} --log {log:q}"
        " <<< {params.settings:q}"


rule join_features:
    """Put the features of several backbones or scales side by side."""
    input:
        unpack(wiring.inputs("join_features")),
    output:
        features=WORK / "joined/{job}.parquet",
    log:
        LOGS / "join_features/{job}.log",
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("join_features"),
    shell:
        "python -s {input.script:q} --parts {input.parts:q} --features {output.features:q}"
        " --log {log:q}"


rule join_shards:
    """Put the features of a large data set's shards one after the other."""
    input:
        unpack(wiring.inputs("join_shards")),
    output:
        features=WORK / "whole/{job}.parquet",
    log:
        LOGS / "join_shards/{job}.log",
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("join_shards"),
    shell:
        "python -s {input.script:q} --shards {input.shards:q} --features {output.features:q}"
        " --log {log:q}"
