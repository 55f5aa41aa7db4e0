import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer

from tumorboard.data.profile import profile
from tumorboard.data.tables import read_table
from tumorboard.data.wdbc import read_wdbc
from tumorboard.errors import InputError

CLEAN = """mrn,size,côté,diagnosis
007,1.5,left,M
007,1200.25,right,M
08,,left,B
9,-0.125,,B
"""


def read(path, content=None, **settings):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table({"table": path, "label": "diagnosis", "positive": ["M"]} | settings)


def assert_is_clean(cohort):
    assert cohort.samples["patient"].tolist() == ["007", "007", "08", "9"]
    assert cohort.samples["label"].tolist() == [1, 1, 0, 0]
    size, side = (column for _, column in cohort.features.items())
    np.testing.assert_equal(size.to_numpy(), [1.5, 1200.25, np.nan, -0.125])
    assert (side.cat.categories.tolist(), side.cat.codes.tolist()) == (
        ["left", "right"],
        [0, 1, 0, -1],
    )


SAVED_FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace("1200.25", '"1,200.25"'),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "title": "Diagnosis\nExported on 1 May, by ward 3\n\n" + CLEAN,
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,,,\n\n"),
    "padding": CLEAN.replace(",", " , "),
    "letter case": CLEAN.upper().replace("RIGHT,M", "Right,m"),
    "missing words": CLEAN.replace("08,,", "08,NA,").replace(",,B", ",?,B"),
    "dashes": CLEAN.replace("08,,", "08,-,").replace("-0.125", "−0.125"),
    "pandas index": "".join(
        f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(CLEAN.split())
    ),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    cohort = read(tmp_path / "t.csv", SAVED_FORMS[form])
    assert_is_clean(cohort)
    assert cohort.features.columns[1].lower() == "côté"


def test_workbooks_parquet_and_named_columns(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN)
    frame = pd.read_csv(tmp_path / "t.csv", dtype={"mrn": str})
    frame.to_parquet(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "t.xlsx") as workbook:
        pd.DataFrame({"notes": ["none"]}).to_excel(workbook, sheet_name="About")
        frame.to_excel(workbook, sheet_name="Data", index=False, startrow=2, startcol=1)
    header, _, rows = CLEAN.partition("\n")
    assert_is_clean(read(tmp_path / "t.parquet"))
    assert_is_clean(read(tmp_path / "t.xlsx"))
    assert_is_clean(read(tmp_path / "bare.csv", rows, columns=header.split(",")))


@given(st.lists(st.floats(-1e12, 1e12), min_size=2, max_size=12), st.sampled_from(".,"))
def test_numbers_come_back_exactly(tmp_path_factory, values, mark):
    values = [0.5, *values]
    lines = [f"{value!r};{'MB'[row % 2]}".replace(".", mark) for row, value in enumerate(values)]
    cohort = read(tmp_path_factory.getbasetemp() / "t.csv", "\n".join(["x;diagnosis", *lines]))
    assert cohort.features["x"].tolist() == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("1.5", "big"), "row 2, column 'size': 'big' is not a number"),
        (CLEAN.replace("1.5", "1e99"), "row 2, column 'size'.*out of range"),
        (CLEAN.replace("right,M", "right,"), "row 3: no value in column 'diagnosis'"),
        (CLEAN.replace("08,", ","), "row 4: no value in column 'mrn'"),
        (CLEAN.replace("left,B", "left,unsure"), r"more than two classes.*'unsure' \(1\)"),
        (CLEAN.replace(",M", ",malignant"), "no label 'M'"),
        (CLEAN.replace("diagnosis", "diagnoses"), "Did you mean 'diagnoses'"),
        (CLEAN.partition("\n")[2], "header is missing"),
        (CLEAN.replace("côté", "Size"), "two columns called 'Size'"),
        (CLEAN + "10,3\n", "row 6: 2 values under 4"),
        ("x;diagnosis\n1,234;M\n2,345;B\n", "row 2.*decimal or a thousands comma"),
        ("x;diagnosis\n1,5;M\n2.5;B\n3.5;B\n", "row 2.*'1,5' is not a number like"),
        ("x,diagnosis\n" + "".join(f"n{n},{'MB'[n % 2]}\n" for n in range(30)), "'ignore:'"),
        ("", "is empty"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / "t.csv", content)


def test_several_labels_on_each_side(tmp_path):
    content = "x,diagnosis\n1,4.0\n2,3\n3,Normal\n4,2\n"
    cohort = read(tmp_path / "t.csv", content, positive=["3", "4"], negative=["2", "normal"])
    assert cohort.samples["label"].tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize("name", ["id", "Patient ID", "patientId", "Sample code number", "case_no"])
def test_an_identifier_groups_the_rows_and_is_no_feature(tmp_path, name):
    cohort = read(tmp_path / "t.csv", CLEAN.replace("mrn", name))
    assert_is_clean(cohort)


def test_the_patient_outranks_other_identifiers_and_lipid_is_none(tmp_path):
    content = "sample_id,site_id,Patient,lipid,diagnosis\n1,1,a,3,M\n2,1,A,4,B\n3,1,b,5,B\n"
    cohort = read(tmp_path / "t.csv", content)
    assert cohort.samples["patient"].tolist() == ["a", "a", "b"]
    assert cohort.features.columns.tolist() == ["lipid"]


def test_the_kaggle_copy_is_wdbc(shared):
    cohort = read(shared / "data/tables-as-saved/wdbc-kaggle.csv")
    X, is_benign = load_breast_cancer(return_X_y=True)
    np.testing.assert_allclose(cohort.features, X)
    np.testing.assert_equal(cohort.samples["label"].to_numpy(), 1 - is_benign)


def test_scikit_learns_wdbc_is_the_uci_file(shared):
    with zipfile.ZipFile(shared / "data/uci/breast+cancer+wisconsin+original.zip") as archive:
        uci = pd.read_csv(archive.open("wdbc.data"), header=None)
    cohort = read_wdbc({})
    np.testing.assert_allclose(cohort.features, uci.iloc[:, 2:])
    assert cohort.samples["label"].tolist() == (uci[1] == "M").tolist()
    assert uci[0].is_unique


DECLARED = """% A comment
@RELATION r
@attribute 'tumour size' real [0.0, 9.0]
@attribute grade{1, 2, 3}
@attribute Class {positive, negative}
@attribute side {'upper, left', right}
@outputs Class
@data
1.5, 3, positive, 'upper, left'
<null>, ?, negative, right
"""


def test_a_declared_table_brings_its_label_and_its_categories(tmp_path):
    (tmp_path / "t.dat").write_text(DECLARED)
    cohort = read_table({"table": tmp_path / "t.dat"})
    assert cohort.samples["label"].tolist() == [1, 0]
    assert cohort.features.iloc[0].to_dict() == {
        "tumour size": 1.5,
        "grade": "3",
        "side": "upper, left",
    }
    assert cohort.features.iloc[1].isna().tolist() == [True, True, False]


def test_the_positive_class_is_never_guessed_from_codes(tmp_path):
    with pytest.raises(InputError, match="say in 'positive:' which of 2, 4"):
        read(tmp_path / "t.csv", "x,diagnosis\n1,2\n2,4\n", positive=[])


@pytest.mark.parametrize(
    ("name", "shape", "positives"),
    [
        ("uci/breast-cancer.arff", (286, 9), 85),
        ("uci/breast-w.arff", (699, 9), 241),
        ("keel/abalone9-18.dat", (731, 8), 42),
        ("keel/yeast5.dat", (1484, 8), 44),
    ],
)
def test_real_declared_tables(shared, name, shape, positives):
    cohort = read_table({"table": shared / "data" / name})
    assert (cohort.features.shape, cohort.samples["label"].sum()) == (shape, positives)


LJUBLJANA = [*"abcdefghi", "class"]


@pytest.mark.parametrize(
    ("name", "settings", "shape", "positives"),
    [
        ("wbc.xlsx", {"label": "class", "positive": ["4"]}, (699, 9), 241),
        ("ljubljana-through-excel.csv", {"label": "class"}, (286, 9), 85),
        ("ljubljana-quoted-no-header.csv", {"label": "class", "columns": LJUBLJANA}, (286, 9), 85),
        ("haberman-no-header.csv", {"positive": ["2"], "columns": [*"abc", "label"]}, (306, 3), 81),
    ],
)
def test_tables_as_their_users_saved_them(shared, name, settings, shape, positives):
    settings = settings | {"table": shared / "data/tables-as-saved" / name}
    cohort = read_table(settings)
    assert (cohort.features.shape, cohort.samples["label"].sum()) == (shape, positives)
    if "excel" in name:
        assert (cohort.features == "14-oct").any(axis=None)
    if settings.pop("columns", None):
        with pytest.raises(InputError, match="header is missing"):
            read_table(settings)


def test_a_column_that_gives_the_label_away_is_found():
    label = np.arange(200) % 2
    noise = np.random.default_rng(0).normal(size=200)
    columns = {
        "useful": noise + 2 * label,
        "reversed": noise - 9 * label,
        "stage": np.where(label, noise, np.nan),
        "therapy": pd.Categorical(np.where(label, np.resize(["a", "a", "c", "c"], 200), "b")),
    }
    assert profile(pd.DataFrame(columns), label)["giveaways"] == ["reversed", "stage", "therapy"]
