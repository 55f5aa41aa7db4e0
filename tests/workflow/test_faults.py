"""Bad input names its cause and leaves no partial output."""

import hashlib
import json
import tarfile

import pandas as pd

from helpers import (
    TINY_BACKBONE,
    cohort_table,
    files_in,
    image_folder,
    jobs_in,
    noise_image,
    random_weights,
    snakemake,
)


def test_a_misspelt_key_stops_before_any_job(tmp_path):
    config = {"studies": {"s": {"datasets": ["wdbc"], "modles": ["svm"]}}}
    output = snakemake(tmp_path, config, fails=True)
    assert "studies.s: unknown key 'modles'. Did you mean 'models'?" in output
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()


def test_a_misspelt_subgroup_is_named_before_any_fit(tmp_path):
    cohort_table().to_csv(tmp_path / "old.csv", index=False)
    cohort_table(seed=1).drop(columns="mrn").to_csv(tmp_path / "new.csv", index=False)
    entry = {"label": "diagnosis", "positive": "M", "subgroups": ["sise"]}
    config = {
        "datasets": {name: entry | {"table": f"{name}.csv"} for name in ("old", "new")},
        "studies": {"s": {"datasets": ["old"], "models": ["logistic"], "apply_to": ["new"]}},
    }
    output = snakemake(tmp_path, config, "--cores", "1", fails=True)
    before_fits = output.partition("rule fit:")[0]
    for name in ("old", "new"):
        cause = f"Data set {name}: there is no column 'sise' (from 'subgroups:'). Did you mean"
        assert cause in before_fits


def test_each_fault_is_named_last_and_the_sound_study_finishes(tmp_path):
    image_folder(tmp_path / "photos")
    (tmp_path / "photos/benign/p1-0.png").write_bytes(b"\x89PNG cut short")
    cohort_table(18).to_csv(tmp_path / "few.csv", index=False)
    (tmp_path / "mirror").mkdir()
    (tmp_path / "mirror/mobilenetv2_100.ra_in1k.safetensors").write_text("other weights")
    (tmp_path / "sheet.csv").write_text("name,label\na,benign\n")
    config = {
        "mirror": "mirror",
        "datasets": {
            "photos": {"images": "photos", "positive": "malignant"},
            "sheet": {"images": "sheet.csv"},
            "few": {"table": "few.csv", "label": "diagnosis", "positive": "M"},
        },
        "studies": {
            name: {"datasets": [name], "features": ["mobilenet_v2"], "models": ["logistic"]}
            for name in ("sheet", "photos", "few", "wdbc")
        },
    }
    ending = snakemake(tmp_path, config, fails=True)[-2500:]
    assert "sheet.csv has no column 'path'" in ending
    assert "photos/benign/p1-0.png (corrupt" in ending
    assert "Wrong checksum for mirror/mobilenetv2_100.ra_in1k.safetensors" in ending
    assert "few: Too few patients for 5 folds: each class needs 5, and 'M' has 3" in ending
    written = files_in(tmp_path / "results")
    assert {"wdbc/report.html", "index.html"} <= set(written)
    assert [name for name in written if "photos" in name or "draft" in name] == []
    assert {name.split("/")[1] for name in written if "few" in name} == {"read_table"}
    assert files_in(tmp_path / "resources") == []


def test_breakhis_and_a_hub_model_are_downloaded_once(tmp_path, host):
    with tarfile.open(tmp_path / "made.tar.gz", "w:gz") as archive:
        for case in range(8):
            name = f"SOB_{['B_A', 'M_DC'][case % 2]}-14-{case}-40-001.png"
            noise_image(tmp_path / name, case)
            archive.add(tmp_path / name, f"BreaKHis_v1/40X/{name}")
    card = random_weights(tmp_path / "made.safetensors").pretrained_cfg
    description = {"architecture": TINY_BACKBONE.partition(".")[0], "pretrained_cfg": card}
    host.files = {
        "/breakhis": (tmp_path / "made.tar.gz").read_bytes(),
        "/lab/net/resolve/main/config.json": json.dumps(description).encode(),
        "/lab/net/resolve/main/model.safetensors": (tmp_path / "made.safetensors").read_bytes(),
    }
    sums = {path: hashlib.sha256(body).hexdigest() for path, body in host.files.items()}
    host.extra = {path: {"ETag": sha, "X-Repo-Commit": "0" * 40} for path, sha in sums.items()}
    host.faults = ["cut", "cut"]
    study = {"datasets": ["b"], "features": ["net"], "models": ["knn"], "evaluation": {"folds": 2}}
    config = {
        "downloads": {
            "BreaKHis_v1.tar.gz": {"url": f"{host.url}/breakhis", "sha256": sums["/breakhis"]}
        },
        "datasets": {"b": {"source": "breakhis", "magnifications": [40]}},
        "features": {"net": {"backbone": "lab/net"}},
        "studies": {"s": study},
    }
    snakemake(tmp_path, config, "rankings", env={"HF_ENDPOINT": host.url})
    predictions = pd.read_parquet(tmp_path / "results/s/predictions.parquet")
    assert predictions["dataset"].tolist() == ["b-40x"] * 8
    assert jobs_in(snakemake(tmp_path, config | {"mirror": "new"}, "rankings", "--dry-run")) == []
