"""Twenty tasks on real tables, in two halves that were fixed before any model was scored."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
from common import shared
from sklearn import datasets

CLINICAL = [
    "age_at_diagnosis", "type_of_breast_surgery", "cellularity", "chemotherapy", "er_status",
    "neoplasm_histologic_grade", "her2_status", "hormone_therapy", "inferred_menopausal_state",
    "lymph_nodes_examined_positive", "pr_status", "radio_therapy", "tumor_size", "tumor_stage",
]  # fmt: skip


@dataclass
class Task:
    """One row for each patient."""

    predictors: pd.DataFrame
    labels: pd.Series

    def table(self) -> pd.DataFrame:
        """The labelled rows, with the classes as numbers in the column `label`."""
        known = self.labels.notna().to_numpy()
        table = self.predictors[known].reset_index(drop=True).rename(columns=str)
        return table.copy().assign(label=pd.factorize(self.labels[known], sort=True)[0])


def bundled(load: Callable) -> Task:
    return Task(*load(return_X_y=True, as_frame=True))


def labelled_by(table: pd.DataFrame, column: int, without: tuple[int, ...] = ()) -> Task:
    return Task(table.drop(columns=[column, *without]), table[column])


def wisconsin(member: str, label: int, without: tuple[int, ...]) -> Task:
    with zipfile.ZipFile(shared() / "data/uci/breast+cancer+wisconsin+original.zip") as archive:
        table = pd.read_csv(io.BytesIO(archive.read(member)), header=None, na_values="?")
    return labelled_by(table.drop_duplicates(0), label, without)


def headless(path: str, label: int) -> Task:
    return labelled_by(pd.read_csv(shared() / "data" / path, header=None, na_values="?"), label)


def keel(name: str) -> Task:
    path = shared() / f"data/keel/{name}.dat"
    table = pd.read_csv(path, header=None, comment="@", skipinitialspace=True)
    return Task(table.iloc[:, :-1], table.iloc[:, -1].str.strip())


def event_by(horizon: float, time: pd.Series, event: pd.Series) -> pd.Series:
    """Unknown for those who were censored before it. That biases risks, but not this contest."""
    return (time <= horizon).astype(float).where((time > horizon) | event.astype(bool))


def recurrence(name: str, years: float) -> Task:
    table = pd.read_csv(shared() / f"data/survival/{name}.csv")
    labels = event_by(years, table.pop("years"), table.pop("event"))
    return Task(table.drop(columns="patient"), labels)


@cache
def metabric_table() -> pd.DataFrame:
    return pd.read_csv(shared() / "data/metabric.csv.gz", low_memory=False)


def metabric(question: str, genes: bool = True, clinical: bool = False) -> Task:
    table = metabric_table()
    grade, subtype = table["neoplasm_histologic_grade"], table["pam50_+_claudin-low_subtype"]
    labels = {
        "grade 3": (grade == 3).where(grade.notna()),
        "grade": grade,
        "subtype": subtype.where(subtype != "NC"),
        "PIK3CA": table["pik3ca_mut"].astype(str) != "0",
        "TP53": table["tp53_mut"].astype(str) != "0",
        "death": event_by(120, table["overall_survival_months"], table["overall_survival"] == 0),
    }
    expression = [name for name in table.columns[31:] if not name.endswith("_mut")]
    return Task(table[CLINICAL * clinical + expression * genes], labels[question])


def tcga(column: str, classes: list[str]) -> Task:
    slides = pd.read_csv(shared() / "data/tcga-brca/slides.csv").drop_duplicates("patient")
    with np.load(shared() / "data/tcga-brca/embeddings.npz") as bags:
        means = [bags[name].astype(np.float32).mean(axis=0) for name in slides["slide"]]
    return Task(pd.DataFrame(means), slides[column].where(slides[column].isin(classes)))


# The design of `recommended` was settled on these.
DESIGN: dict[str, Callable[[], Task]] = {
    "WDBC": partial(bundled, datasets.load_breast_cancer),
    "Ljubljana": partial(headless, "uci/breast-cancer.data", 0),
    "Haberman": partial(headless, "tables-as-saved/haberman-no-header.csv", 3),
    "Rotterdam, five years": partial(recurrence, "rotterdam", 5),
    "KEEL vehicle1": partial(keel, "vehicle1"),
    "Digits": partial(bundled, datasets.load_digits),
    "TCGA, lobular": partial(tcga, "histology", ["IDC", "ILC"]),
    "METABRIC genes, grade 3": partial(metabric, "grade 3"),
    "METABRIC genes, PIK3CA": partial(metabric, "PIK3CA"),
    "METABRIC genes, subtype": partial(metabric, "subtype"),
}
# These were scored once it was.
HELD_OUT: dict[str, Callable[[], Task]] = {
    "WBC": partial(wisconsin, "breast-cancer-wisconsin.data", 10, (0,)),
    "WPBC": partial(wisconsin, "wpbc.data", 1, (0, 2)),
    "GBSG, three years": partial(recurrence, "gbsg", 3),
    "METABRIC clinical, ten years": partial(metabric, "death", genes=False, clinical=True),
    "KEEL page-blocks0": partial(keel, "page-blocks0"),
    "Wine": partial(bundled, datasets.load_wine),
    "TCGA, PAM50": partial(tcga, "pam50", ["LumA", "LumB", "Her2", "Basal"]),
    "METABRIC genes, TP53": partial(metabric, "TP53"),
    "METABRIC both, ten years": partial(metabric, "death", clinical=True),
    "METABRIC genes, three grades": partial(metabric, "grade"),
}
