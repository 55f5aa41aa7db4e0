import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from tumorboard.config.validate import SCHEMA
from tumorboard.evaluation.metrics import METRICS, metrics


@given(st.integers(0, 999))
def test_metrics_match_scikit_learn_with_ties_and_weights(seed):
    rng = np.random.default_rng(seed)
    label = np.r_[0, 1, rng.integers(0, 2, 40)]
    probability = np.r_[0.1, 0.9, rng.random(40).round(1)]
    predicted = (probability > 0.5).astype(int)
    weights = np.c_[np.ones((3, 2)), rng.integers(0, 3, (3, 40))]
    found = metrics(label, probability, predicted, weights)
    assert list(found) == METRICS
    for row, weight in enumerate(weights):
        calls = {"y_true": label, "y_pred": predicted, "sample_weight": weight}
        recalls = reference.recall_score(**calls, average=None)
        brier = reference.brier_score_loss(label, probability, sample_weight=weight)
        assert {name: values[row] for name, values in found.items()} == pytest.approx(
            {
                "accuracy": reference.accuracy_score(**calls),
                "balanced_accuracy": reference.balanced_accuracy_score(**calls),
                "precision": reference.precision_score(**calls),
                "sensitivity": recalls[1],
                "specificity": recalls[0],
                "f1": reference.f1_score(**calls),
                "gmean": np.sqrt(recalls.prod()),
                "mcc": reference.matthews_corrcoef(**calls),
                "auc": reference.roc_auc_score(label, probability, sample_weight=weight),
                "average_precision": reference.average_precision_score(
                    label, probability, sample_weight=weight
                ),
                "brier": brier,
                "rmse": np.sqrt(brier),
            }
        )


def test_what_is_undefined_is_not_zero():
    found = metrics(np.array([0, 0, 1]), np.full(3, 0.2), np.zeros(3))
    assert [name for name in METRICS if np.isnan(found[name])] == ["precision", "mcc"]


def test_the_configuration_offers_every_metric():
    study = SCHEMA["config"]["properties"]["studies"]["additionalProperties"]
    assert study["properties"]["ranking"]["properties"]["metric"]["enum"] == METRICS
