import pickle

import numpy as np
import pytest
import sklearn
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV

from sklnoise.metrics.noise_corrected import noise_corrected_scorer

METRICS = ["accuracy", "balanced_accuracy", "f1_macro", "neg_log_loss", "neg_brier_score"]
TENTHS = {2: np.array([[7, 3], [1, 9]]), 3: np.array([[6, 4, 0], [1, 8, 1], [0, 2, 8]])}
NAMES = np.array(["ant", "bee", "cat"])


def fitted(n_classes, names=NAMES):
    rng = np.random.default_rng(0)
    true = rng.integers(n_classes, size=60)
    X = rng.normal(size=(60, 2)) + true[:, None]
    return LogisticRegression().fit(X, names[true]), X, true


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("metric", METRICS)
def test_it_recovers_scikit_learns_score_on_the_true_labels(metric, n_classes):
    model, X, true = fitted(n_classes, names=np.arange(3))
    weights = np.linspace(0, 1, 60)
    # Ten copies of each row, labelled in exactly the proportions of the matrix.
    given = np.concatenate([np.repeat(range(n_classes), TENTHS[n_classes][c]) for c in true])
    scorer = pickle.loads(pickle.dumps(noise_corrected_scorer(TENTHS[n_classes] / 10, metric)))
    corrected = scorer(model, X.repeat(10, axis=0), given, sample_weight=weights.repeat(10))
    expected = get_scorer(metric)(model, X, true, sample_weight=weights)
    assert corrected == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("metric", METRICS)
def test_classes_name_the_matrix_in_any_order(metric):
    model, X, true = fitted(3)
    matrix, order = TENTHS[3] / 10, [2, 0, 1]
    shuffled = noise_corrected_scorer(matrix[np.ix_(order, order)], metric, classes=NAMES[order])
    expected = noise_corrected_scorer(matrix, metric)(model, X, NAMES[true])
    assert shuffled(model, X, NAMES[true]) == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "f1_macro"])
def test_a_class_may_be_absent_from_the_fold(metric):
    model, X, true = fitted(2)
    scorer = noise_corrected_scorer(np.eye(3), metric, classes=NAMES)
    assert scorer(model, X, NAMES[true]) == pytest.approx(get_scorer(metric)(model, X, NAMES[true]))
    with pytest.raises(ValueError, match="Name the matrix's rows with classes="):
        noise_corrected_scorer(np.eye(3), metric)(model, X, NAMES[true])


def test_a_fitted_cleaner_supplies_the_matrix_and_the_classes():
    class Cleaner(BaseEstimator):
        def fit(self):
            self.transition_matrix_, self.classes_ = TENTHS[3] / 10, NAMES
            return self

    model, X, true = fitted(3)
    expected = noise_corrected_scorer(TENTHS[3] / 10)(model, X, NAMES[true])
    assert noise_corrected_scorer(Cleaner().fit())(model, X, NAMES[true]) == expected
    with pytest.raises(ValueError, match="no transition_matrix_"):
        noise_corrected_scorer(Cleaner())


@pytest.mark.parametrize("routing", [False, True])
def test_a_search_picks_the_model_that_is_right_on_the_true_labels(routing):
    # Class 0 is the true majority (60%), and the minority of the given labels (42%).
    given = np.tile(np.repeat([0, 1], [42, 58]), 2)
    scoring = {"plain": "accuracy", "corrected": noise_corrected_scorer([[0.7, 0.3], [0, 1]])}
    with sklearn.config_context(enable_metadata_routing=routing):
        model = DummyClassifier(strategy="constant")
        if routing:
            model.set_fit_request(sample_weight=False)
            scoring["plain"] = get_scorer("accuracy").set_score_request(sample_weight=False)
        search = GridSearchCV(model, {"constant": [0, 1]}, scoring=scoring, refit=False, cv=2)
        search.fit(np.zeros((200, 1)), given, sample_weight=np.ones(200))
    assert search.cv_results_["mean_test_plain"] == pytest.approx([0.42, 0.58])
    assert search.cv_results_["mean_test_corrected"] == pytest.approx([0.6, 0.4])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"noise": [[0.5, 0.5], [0.5, 0.5]]}, "singular"),
        ({"noise": [[0.8, 0.1], [0.2, 0.9]]}, "transpose"),
        ({"noise": [[1.2, -0.2], [0, 1]]}, "probabilities"),
        ({"noise": [[1, 0, 0], [0, 1, 0]]}, "square"),
        ({"noise": [[np.nan, 0], [0, 1]]}, "NaN"),
        ({"noise": np.eye(2), "metric": "roc_auc"}, "metric must be one of"),
        ({"noise": np.eye(2), "classes": ["a", "a"]}, "once"),
    ],
)
def test_bad_arguments_name_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        noise_corrected_scorer(**arguments)


def test_an_unknown_label_is_named():
    model, X, _ = fitted(2)
    with pytest.raises(ValueError, match=r"transition matrix.* has not: \['dog'\]"):
        noise_corrected_scorer(np.eye(2))(model, X, ["dog"] * 60)
