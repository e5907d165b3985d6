import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import pipeline as stock
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import FunctionTransformer

from sklnoise import CleanedClassifier, make_pipeline
from tests.compose.doubles import KEPT_ROWS, Doubler, Oracle, Recorder, TaskLog, table

X, GIVEN, TRUE = table()
ROWS = np.arange(10)


def test_it_equals_the_classifier_fitted_on_the_true_labels():
    cleaner, model = Oracle(), LogisticRegression()
    host = CleanedClassifier(cleaner, model).fit(X, GIVEN)
    expected = LogisticRegression().fit(X, TRUE)
    for method in ("predict", "predict_proba", "predict_log_proba", "decision_function"):
        assert_allclose(getattr(host, method)(X), getattr(expected, method)(X))
    assert host.score(X, GIVEN) == pytest.approx(0.7)
    assert host.score(X, GIVEN, sample_weight=GIVEN == TRUE) == 1
    assert not hasattr(cleaner, "labels_")
    assert not hasattr(model, "coef_")


def test_it_offers_only_the_methods_of_its_classifier():
    host = CleanedClassifier(Oracle(), KNeighborsClassifier())
    assert hasattr(host, "predict_proba")
    assert not hasattr(host, "decision_function")


def test_bare_parameter_names_find_their_step():
    model = stock.make_pipeline(Doubler(), Recorder())
    host = CleanedClassifier(Oracle("drop"), model)
    host.fit(X, GIVEN, sample_weight=ROWS, groups=TRUE, verified=GIVEN, recorder__extra=ROWS)
    seen = host.cleaner_.seen_
    assert seen["sample_weight"] is ROWS
    assert seen["groups"] is TRUE
    assert seen["verified"] is GIVEN
    assert_array_equal(host.estimator_[-1].sample_weight_, KEPT_ROWS)
    assert_array_equal(host.estimator_[-1].extra_, KEPT_ROWS)


@pytest.mark.parametrize("name", ["reviewed", "sources"])
def test_evidence_goes_whole_to_the_cleaner_alone(name):
    host = CleanedClassifier(Oracle("drop"), Recorder()).fit(X, GIVEN, **{name: ROWS})
    assert host.cleaner_.seen_[name] is ROWS


def test_weights_that_the_classifier_would_ignore_are_refused():
    with pytest.raises(ValueError, match="KNeighborsClassifier does not take sample_weight"):
        CleanedClassifier(Oracle(), KNeighborsClassifier()).fit(X, GIVEN, sample_weight=ROWS)


@pytest.mark.parametrize("make", [stock.make_pipeline, make_pipeline])
def test_a_pipeline_gives_the_cleaner_features_of_its_own(make):
    cleaner = make(FunctionTransformer(np.fliplr), Oracle("drop"))
    host = CleanedClassifier(cleaner, Recorder()).fit(X[:, ::-1], GIVEN, groups=ROWS)
    assert_array_equal(host.estimator_.X_, X[KEPT_ROWS, ::-1])
    assert host.cleaner_[-1].seen_["groups"] is ROWS


@pytest.mark.parametrize(
    ("cleaner", "estimator", "message"),
    [
        (Recorder(), Oracle(), r"The order is \(cleaner, estimator\)"),
        (Oracle, Recorder(), "must be a cleaner"),
        (make_pipeline(Oracle("drop"), Oracle()), Recorder(), "pipeline of transformers"),
        (Oracle(), Doubler(), "must be a classifier"),
    ],
)
def test_parts_of_the_wrong_kind_are_refused(cleaner, estimator, message):
    with pytest.raises(TypeError, match=message):
        CleanedClassifier(cleaner, estimator).fit(X, GIVEN)


@pytest.mark.filterwarnings("ignore:.*Oracle (because the latter )?does not support callbacks")
def test_callbacks_reach_the_classifier():
    log = TaskLog()
    CleanedClassifier(Oracle(), LogisticRegression()).set_callbacks(log).fit(X, GIVEN)
    assert log.events[:2] == ["setup", ("begin", "CleanedClassifier")]
    assert ("end", "LogisticRegression") in log.events
    assert log.events[-2:] == [("end", "CleanedClassifier"), "teardown"]
