from sklearn.utils.estimator_checks import parametrize_with_checks

from tumorboard import models

ESTIMATORS = [
    models.Preparer(),
    models.SVMClassifier(),
    models.NeighboursClassifier(),
    models.NetworkClassifier(hidden_layer_sizes=(8,), learning_rate_init=0.05, max_iter=30),
    models.BaggedClassifier(n_members=3),
    models.BaggedClassifier(models.SVMClassifier(), n_members=3),
]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
