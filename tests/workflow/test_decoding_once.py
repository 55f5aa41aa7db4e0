"""Backbones of two input sizes, through Snakemake."""

import sys

import yaml

from helpers import ROOT, TINY_BACKBONE, image_folder, random_weights, run


def test_one_job_decodes_for_both_sizes_and_the_pixels_are_the_same(tmp_path):
    random_weights(tmp_path / "w.safetensors")
    image_folder(tmp_path / "images").to_csv(tmp_path / "images/sheet.csv", index=False)
    tiny = {"backbone": TINY_BACKBONE, "weights": "w.safetensors", "augment": "balance"}
    features = {"usual": tiny, "small": tiny | {"crop": 64}, "plain": tiny | {"clahe": False}}
    study = {"datasets": ["d"], "features": list(features), "models": ["logistic"]}
    config = {"datasets": {"d": {"images": "images/sheet.csv"}}, "features": features}
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(config | {"studies": {"s": study}}))

    def pixels(results, *flags):
        command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "2"]
        command += ["--configfile", "c.yaml", "--config", f"results={results}"]
        run([*command, "--until", "list_images"], tmp_path)
        printed = run([*command, "--until", "preprocess", *flags], tmp_path)
        folder = tmp_path / results / "_work/preprocess"
        made = {file.name: file.read_bytes() for file in folder.iterdir()}
        return made, printed.count('"fellows":[{')

    together, with_fellows = pixels("together")
    apart, without = pixels("apart", "--set-threads", "preprocess=1")
    assert (len(together), with_fellows, without) == (3, 2, 0)
    assert together == apart
