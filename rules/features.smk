rule preprocess:
    """Normalise, equalise, augment and resize images, for all backbones of one input size."""
    input:
        unpack(
            wiring.inputs(
                "preprocess",
                catalogue="check_images",
                samples="read_images",
                weights="download_model",
            )
        ),
        script=script("preprocess"),
    output:
        pixels=WORK / "preprocess/{job}.arrow",
    log:
        LOGS / "preprocess/{job}.log",
    conda:
        "../envs/features.yaml"
    threads: wiring.image_threads("preprocess", 8, local_cores)
    resources:
        **wiring.resources("preprocess"),
        location=wiring.pixel_location(local_cores),
    params:
        settings=wiring.settings("preprocess"),
    shell:
        "python -s {input.script:q} --catalogue {input.catalogue:q} --samples {input.samples:q}"
        " --weights {input.weights:q} --pixels {output.pixels:q} --location {resources.location:q}"
        " --threads {threads} --log {log:q} <<< {params.settings:q}"


rule export_backbone:
    """Export a backbone for the CPU, once for all data sets and for the saved model."""
    input:
        unpack(wiring.inputs("export_backbone", weights="download or download_model")),
        script=script("export_backbone"),
    output:
        graph=directory(WORK / "export_backbone/{job}"),
    log:
        LOGS / "export_backbone/{job}.log",
    # It has one thread, and the images' jobs wait for it.
    priority: 10
    conda:
        "../envs/features.yaml"
    threads: 1
    resources:
        **wiring.resources("export_backbone"),
        location=lambda wildcards: '"machine"' if local_cores() else '"cluster"',
    params:
        settings=wiring.settings("export_backbone"),
    shell:
        "python -s {input.script:q} --weights {input.weights:q} --graph {output.graph:q}"
        " --location {resources.location:q} --threads {threads} --log {log:q}"
        " <<< {params.settings:q}"


rule extract_features:
    """Run one backbone over one shard of the images."""
    input:
        unpack(
            wiring.inputs(
                "extract_features",
                pixels="preprocess",
                weights="download or download_model",
                graph="export_backbone",
            )
        ),
        script=script("extract_features"),
    output:
        features=WORK / "extract_features/{job}.parquet",
    log:
        LOGS / "extract_features/{job}.log",
    conda:
        "../envs/features.yaml"
        if wiring.plan.accelerator == "cpu"
        else "../envs/features-cuda.yaml"
    # A GPU needs few cores beside it, and GPU nodes have few to give.
    threads: wiring.backbone_threads("extract_features", 4, local_cores)
    resources:
        **wiring.resources("extract_features"),
    params:
        settings=wiring.settings("extract_features"),
    shell:
        "python -s {input.script:q} --pixels {input.pixels:q} --weights {input.weights:q}"
        " --graph {input.graph:q} --features {output.features:q} --threads {threads} --log {log:q}"
        " <<< {params.settings:q}"


rule embed_slides:
    """Run one backbone over the tiles of one shard of the slides."""
    input:
        unpack(
            wiring.inputs(
                "embed_slides",
                catalogue="check_slides",
                weights="download or download_model",
                graph="export_backbone",
            )
        ),
        script=script("embed_slides"),
    output:
        features=WORK / "embed_slides/{job}.parquet",
    log:
        LOGS / "embed_slides/{job}.log",
    # The longest work waits for whatever could show a fault in the sheet.
    priority: -2
    conda:
        "../envs/features.yaml"
        if wiring.plan.accelerator == "cpu"
        else "../envs/features-cuda.yaml"
    # A GPU needs cores beside it to decode the tiles.
    threads: wiring.backbone_threads("embed_slides", 8, local_cores)
    resources:
        **wiring.resources("embed_slides"),
        location=wiring.location("embed_slides"),
    params:
        settings=wiring.settings("embed_slides"),
    shell:
        "python -s {input.script:q} --catalogue {input.catalogue:q} --weights {input.weights:q}"
        " --graph {input.graph:q} --features {output.features:q} --location {resources.location:q}"
        " --threads {threads} --log {log:q} <<< {params.settings:q}"


rule measure_images:
    """Compute features that need no network, such as the morphometry of nuclei."""
    input:
        unpack(wiring.inputs("measure_images", catalogue="check_images or check_slides")),
        script=script("measure_images"),
    output:
        features=WORK / "measure_images/{job}.parquet",
    log:
        LOGS / "measure_images/{job}.log",
    conda:
        "../envs/features.yaml"
    threads: 16
    resources:
        **wiring.resources("measure_images"),
        location=wiring.location("measure_images"),
    params:
        settings=wiring.settings("measure_images"),
    shell:
        "python -s {input.script:q} --catalogue {input.catalogue:q}"
        " --features {output.features:q} --location {resources.location:q} --threads {threads}"
        " --log {log:q} <<< {params.settings:q}"


rule align_features:
    """Give the samples their images' features, from every shard of every part."""
    input:
        unpack(
            wiring.inputs(
                "align_features",
                images="read_images",
                shards="extract_features or embed_slides or measure_images",
            )
        ),
        script=script("align_features"),
    output:
        features=WORK / "align_features/{job}.parquet",
    log:
        LOGS / "align_features/{job}.log",
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("align_features"),
    params:
        settings=wiring.settings("align_features"),
    shell:
        "python -s {input.script:q} --images {input.images:q} --shards {input.shards:q}"
        " --features {output.features:q} --log {log:q} <<< {params.settings:q}"


rule select_columns:
    """Take some of a table's columns, and put any image features beside them."""
    input:
        unpack(
            wiring.inputs(
                "select_columns",
                samples="read_table or read_images",
                predictors="read_table or read_images",
                images="align_features",
            )
        ),
        script=script("select_columns"),
    output:
        features=WORK / "select_columns/{job}.parquet",
    log:
        LOGS / "select_columns/{job}.log",
    priority: 20
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("select_columns"),
    params:
        settings=wiring.settings("select_columns"),
    shell:
        "python -s {input.script:q} --samples {input.samples:q}"
        " --predictors {input.predictors:q} --images {input.images:q}"
        " --features {output.features:q} --log {log:q} <<< {params.settings:q}"
