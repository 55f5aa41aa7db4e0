rule read_table:
    """Turn a table into a sample table and a feature table."""
    input:
        unpack(wiring.inputs("read_table", fetched="download")),
        script=script("read_table"),
    output:
        samples=WORK / "read_table/{job}.parquet",
        predictors=WORK / "read_table/{job}.predictors",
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
        " --predictors {output.predictors:q} --log {log:q} <<< {params.settings:q}"


rule draw_synthetic:
    """Draw a small set of H&E-like images."""
    input:
        script=script("draw_synthetic"),
    output:
        folder=directory(WORK / "draw_synthetic/{job}"),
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


checkpoint list_images:
    """List the images that a sheet names. Their sizes and times then name the jobs on them."""
    input:
        script=script("list_images"),
    output:
        paths=WORK / "list_images/{job}.json",
    log:
        LOGS / "list_images/{job}.log",
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("list_images"),
    params:
        settings=wiring.settings("list_images"),
    shell:
        "python -s {input.script:q} --paths {output.paths:q} --log {log:q}"
        " <<< {params.settings:q}"


rule check_images:
    """Decode every image, whatever its label, and note what tells it from its copies."""
    input:
        unpack(
            wiring.inputs(
                "check_images", fetched="draw_synthetic or unpack", training="check_images"
            )
        ),
        script=script("check_images"),
    output:
        catalogue=WORK / "check_images/{job}.parquet",
    log:
        LOGS / "check_images/{job}.log",
    conda:
        "../envs/data.yaml"
    threads: wiring.image_threads("check_images", 8, local_cores)
    resources:
        **wiring.resources("check_images"),
        location=wiring.location("check_images"),
    shell:
        "python -s {input.script:q} --training {input.training:q}"
        " --catalogue {output.catalogue:q} --location {resources.location:q} --threads {threads}"
        " --log {log:q}"


rule check_slides:
    """Open every slide and find its tissue, or read every file of embeddings."""
    input:
        unpack(wiring.inputs("check_slides", training="check_slides")),
        script=script("check_slides"),
    output:
        catalogue=WORK / "check_slides/{job}.parquet",
    log:
        LOGS / "check_slides/{job}.log",
    # Every unreadable file should come to light before any slide is embedded.
    priority: 20
    conda:
        "../envs/features.yaml"
    threads: 8
    resources:
        **wiring.resources("check_slides"),
        location=wiring.location("check_slides"),
    shell:
        "python -s {input.script:q} --training {input.training:q}"
        " --catalogue {output.catalogue:q} --location {resources.location:q} --threads {threads}"
        " --log {log:q}"


rule read_images:
    """Give a set of images its labels and patients."""
    input:
        unpack(
            wiring.inputs(
                "read_images",
                catalogue="check_images or check_slides",
                fetched="draw_synthetic or unpack",
                training="read_images",
            )
        ),
        script=script("read_images"),
    output:
        samples=WORK / "read_images/{job}.parquet",
        predictors=WORK / "read_images/{job}.predictors",
    log:
        LOGS / "read_images/{job}.log",
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("read_images"),
        location=wiring.location("read_images"),
    params:
        settings=wiring.settings("read_images"),
    shell:
        "python -s {input.script:q} --catalogue {input.catalogue:q} --fetched {input.fetched:q}"
        " --training {input.training:q} --samples {output.samples:q}"
        " --predictors {output.predictors:q}"
        " --location {resources.location:q} --log {log:q} <<< {params.settings:q}"


rule list_cases:
    """Make one sample of a case's images at low and high magnification."""
    input:
        unpack(wiring.inputs("list_cases", images="read_images")),
        script=script("list_cases"),
    output:
        samples=WORK / "list_cases/{job}.parquet",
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


rule split:
    """Draw the folds of one evaluation."""
    input:
        unpack(
            wiring.inputs(
                "split",
                samples="read_table or read_images or list_cases",
                predictors="read_table",
                lists="unpack",
            )
        ),
        script=script("split"),
    output:
        splits=WORK / "split/{job}.parquet",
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
        "python -s {input.script:q} --samples {input.samples:q} --predictors {input.predictors:q}"
        " --lists {input.lists:q} --splits {output.splits:q} --log {log:q} <<< {params.settings:q}"


rule check_subgroups:
    """Refuse a subgroup that is no column of its data set."""
    input:
        unpack(
            wiring.inputs(
                "check_subgroups",
                samples="read_table or read_images or list_cases or read_new",
                predictors="read_table or read_new",
            )
        ),
        script=script("check_subgroups"),
    output:
        checked=WORK / "check_subgroups/{job}.checked",
    log:
        LOGS / "check_subgroups/{job}.log",
    # A misspelt name should come to light before the fits, and not after them.
    priority: 20
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("check_subgroups"),
    params:
        settings=wiring.settings("check_subgroups"),
    shell:
        "python -s {input.script:q} --samples {input.samples:q} --predictors {input.predictors:q}"
        " --checked {output.checked:q} --log {log:q} <<< {params.settings:q}"
