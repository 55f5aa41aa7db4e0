"""One study with awkward names: its page in a browser, its tables in LaTeX and a spreadsheet."""

import csv
import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from helpers import cohort_table, image_folder, jobs_in, snakemake

NAMES = ["<b>x</b>", "50%_a&b", "=1+1"]
ODD = r"$\bad{ ~^#"
CONFIG = {
    "datasets": {
        name: {
            "table": "t.csv",
            "label": "diagnosis",
            "positive": "@M",
            "subgroups": [NAMES[2], "size"],
        }
        for name in NAMES
    },
    "models": dict(zip(NAMES, [{"method": m} for m in ("logistic", "tree", "zero_r")], strict=True))
    | {ODD: {"method": "bagging", "members": [3, 5]}},
    "studies": {
        "s": {
            "title": "<script>alert(1)</script>",
            "datasets": NAMES,
            "models": [*NAMES, ODD],
            "evaluation": {"scheme": "5x2"},
            "ranking": {"reference": NAMES[0], "resamples": 200},
        },
        "photos": {"datasets": ["photos"], "features": ["grey_level"], "models": ["knn"]},
    },
}
CONFIG["datasets"]["photos"] = {"images": "photos", "patient_pattern": r"p\d+"}


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    table = cohort_table(120).replace({"M": "@M"}).assign(mrn=lambda t: "secret" + t["mrn"])
    table.assign(**{NAMES[2]: np.resize(NAMES[:2], 120)}).to_csv(folder / "t.csv", index=False)
    image_folder(folder / "photos", 5, 6)
    snakemake(folder, CONFIG)
    return folder


def test_the_page_works_offline_sorts_and_keeps_names_as_text(folder):
    address, requests, errors = (folder / "results/s/report.html").as_uri(), [], []
    with sync_playwright() as driver:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = driver.chromium.launch(executable_path=tool("chromium"), args=quiet).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.goto(address)
        assert page.inner_text("h1") == CONFIG["studies"]["s"]["title"]
        assert page.locator("b").count() == 0
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate(
            "[...document.querySelectorAll('nav a')].every(a => document.querySelector(a.hash))"
        )
        table = page.locator("#ranking-0 table").first
        assert set(NAMES) < set(table.locator("td:nth-child(2)").all_inner_texts())
        for is_descending in (False, True):
            table.get_by_role("button", name="Precision").click()
            *numbers, last = table.locator("td:nth-child(4)").all_inner_texts()
            assert numbers == sorted(numbers, key=float, reverse=is_descending)
            assert last == "undefined"
    assert errors == []
    assert [url for url in requests if not url.startswith("data:")] == [address]


def test_every_table_compiles_in_latex(folder, tmp_path):
    tables = "".join(path.read_text() for path in folder.glob("results/*/tables/*.tex"))
    assert r"\textless{}b\textgreater{}x" in tables
    assert r"50\%\_a\&b" in tables
    start = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{start}\n{tables}\\end{{document}}")
    command = [tool("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1000:]


def test_no_cell_is_a_spreadsheet_formula(folder):
    cells = {
        c for p in folder.glob("results/s/**/*.csv") for row in csv.reader(p.open()) for c in row
    }
    assert "'=1+1" in cells
    for cell in cells:
        assert not cell.startswith(("=", "@"))
        assert not cell.startswith(("+", "-")) or np.isfinite(float(cell))


def test_patient_and_subgroup_scores_follow_from_the_predictions(folder):
    predictions = pd.read_parquet(folder / "results/s/predictions.parquet")
    rows = predictions[(predictions["dataset"] == NAMES[2]) & (predictions["model"] == NAMES[0])]
    lesions = (
        rows.assign(right=rows["label"] == rows["predicted"])
        .groupby(["repeat", "fold", "patient", "label"], as_index=False)[["probability", "right"]]
        .mean()
    )
    lesions["called"] = (lesions["probability"] > 0.5) == lesions["label"]
    expected = 100 * lesions.groupby(["repeat", "fold"])[["called", "right"]].mean().mean()
    table = pd.read_csv(folder / "results/s/tables/all-per-patient-1-1.csv", index_col="Model")
    found = table.loc[NAMES[0], ["Accuracy (%)", "Patient recognition rate (%)"]].str.split().str[0]
    assert found.astype(float).tolist() == pytest.approx(expected.tolist(), abs=0.051)
    subgroups = pd.read_csv(folder / "results/s/tables/subgroups-1-1.csv")
    assert subgroups["Samples"].tolist() == [60, 60, 40, 40, 40]


def test_snakemakes_own_report_has_the_figures(folder):
    snakemake(folder, CONFIG, "--report", "bundle.zip")
    names = zipfile.ZipFile(folder / "bundle.zip").namelist()
    assert any(name.endswith("critical-difference-default.svg") for name in names)


def test_one_setting_leaves_out_ids_and_thumbnails_and_others_restyle_the_figures(folder):
    def everything_shown():
        files = [*folder.glob("results/*/report.html"), *folder.glob("results/*/tables/*")]
        return "".join(path.read_text() for path in files)

    private = ["secret", "image/jpeg", "p0-0.png"]
    assert all(text in everything_shown() for text in private)
    figures = {
        "format": "png",
        "dpi": 50,
        "width": 4,
        "palette": "tol-muted",
        "font": "DejaVu Serif",
    }
    jobs = jobs_in(snakemake(folder, CONFIG | {"report": {"shareable": True}, "figures": figures}))
    assert {job.split()[0] for job in jobs} == {"draw_figures", "write_report"}
    assert not any(text in everything_shown() for text in private)
    assert {Image.open(path).width for path in folder.glob("results/*/figures/*.png")} == {200}
