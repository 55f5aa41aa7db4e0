"""The Wisconsin Diagnostic Breast Cancer table, from the copy that scikit-learn ships."""

from hashlib import sha256
from pathlib import Path
from typing import Any

from sklearn.datasets import load_breast_cancer

from tumorboard.data.cohort import Cohort, sample_table


def read_wdbc(settings: dict[str, Any], fetched: Path | None = None) -> Cohort:
    """569 fine-needle aspirates, one per patient."""
    features, is_benign = load_breast_cancer(return_X_y=True, as_frame=True)
    samples = [f"row-{number}" for number in range(1, len(features) + 1)]
    facts = {
        "classes": ["benign", "malignant"],
        "patients_known": True,
        "checksum": sha256(features.to_numpy().tobytes()).hexdigest(),
        "credit": "Wolberg, Street and Mangasarian, University of Wisconsin",
    }
    return Cohort(
        sample_table(sample=samples, patient=samples, label=1 - is_benign), facts, features
    )
