# A checksum settles what these rules give, so neither their code nor the mirror is a reason to
# fetch gigabytes again. Both therefore enter as parameters that Snakemake does not track.


rule download:
    """Fetch one file from the mirror or its host, and verify it."""
    output:
        file=update(RESOURCES / "downloads/{job}"),
    log:
        LOGS / "download/{job}.log",
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("download"),
    params:
        script=lambda wildcards, output: script_of("download"),
        settings=wiring.untracked_settings("download"),
    shell:
        "python -s {params.script:q} --file {output.file:q} --log {log:q} <<< {params.settings:q}"


rule download_model:
    """Fetch a model's weights and description from the mirror or Hugging Face."""
    output:
        folder=directory(RESOURCES / "models/{job}"),
    log:
        LOGS / "download_model/{job}.log",
    localrule: True
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("download_model"),
    params:
        script=lambda wildcards, output: script_of("download_model"),
        settings=wiring.untracked_settings("download_model"),
    shell:
        "python -s {params.script:q} --folder {output.folder:q} --log {log:q}"
        " <<< {params.settings:q}"


rule unpack:
    """Unpack a verified archive."""
    input:
        archive=ancient(RESOURCES / "downloads/{job}.tar.gz"),
    output:
        folder=directory(RESOURCES / "unpacked/{job}"),
    log:
        LOGS / "unpack/{job}.log",
    conda:
        "../envs/data.yaml"
    threads: 1
    resources:
        **wiring.resources("unpack"),
    params:
        script=lambda wildcards, output: script_of("unpack"),
    shell:
        "python -s {params.script:q} --archive {input.archive:q} --folder {output.folder:q}"
        " --log {log:q}"
