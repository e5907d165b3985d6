"""Both hosts, with real cleaners, in the tools of scikit-learn that break other cleaners."""

import pickle

import imblearn.pipeline
import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs, make_multilabel_classification
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    HalvingGridSearchCV,
    TunedThresholdClassifierCV,
    cross_val_score,
    cross_validate,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_html_repr
from sklearn.utils.estimator_checks import parametrize_with_checks

import sklnoise
from sklnoise import CPRC, CleanedClassifier, Pipeline, make_pipeline

X, CODES = make_blobs(120, centers=[[0, 0], [6, 6]], random_state=0)
NAMES = np.array(["no", "yes"])
TRUE, GIVEN = NAMES[CODES], NAMES[CODES ^ (np.arange(120) % 10 == 0)]
ACTIONS = ["relabel", "drop", "weight"]


def in_pipeline(cleaner, estimator):
    return Pipeline([("scale", StandardScaler()), ("cleaner", cleaner), ("estimator", estimator)])


@pytest.fixture(params=[in_pipeline, CleanedClassifier])
def make_host(request):
    return request.param


@pytest.fixture(params=["CPRC", "LabelCleaner"])
def cleaner(request):
    cleaner = getattr(sklnoise, request.param)()
    return cleaner.set_params(**{"random_state": 0} if hasattr(cleaner, "random_state") else {})


@pytest.fixture
def host(make_host, cleaner):
    return make_host(cleaner, LogisticRegression())


def fitted_parts(host):
    if isinstance(host, Pipeline):
        return host["cleaner"], host["estimator"]
    return host.cleaner_, host.estimator_


def failures_of_the_stock_pipeline(estimator):
    checks = ["check_dont_overwrite_parameters", "check_estimators_overwrite_params"]
    reason = "scikit-learn's Pipeline also replaces its steps"
    return dict.fromkeys(checks, reason) if isinstance(estimator, Pipeline) else {}


@pytest.mark.filterwarnings("ignore:CPRC found no row to trust")  # the checks use random labels
@parametrize_with_checks(
    [in_pipeline(CPRC(), LogisticRegression()), CleanedClassifier(CPRC(), LogisticRegression())],
    expected_failed_checks=failures_of_the_stock_pipeline,
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_cleaning_helps_a_model_that_repeats_its_labels(make_host, cleaner):
    assert KNeighborsClassifier(1).fit(X, GIVEN).score(X, TRUE) == 0.9
    assert make_host(cleaner, KNeighborsClassifier(1)).fit(X, GIVEN).score(X, TRUE) > 0.98


def test_imbalanced_learns_pipeline_gives_the_same_model(cleaner):
    steps = StandardScaler(), cleaner, LogisticRegression()
    theirs = clone(imblearn.pipeline.make_pipeline(*steps)).fit(X, GIVEN)
    assert_allclose(theirs.predict_proba(X), make_pipeline(*steps).fit(X, GIVEN).predict_proba(X))


def test_probability_scorers_with_each_action(host):
    grid, scoring = {"cleaner__action": ACTIONS}, ["roc_auc", "neg_log_loss"]
    search = GridSearchCV(host, grid, scoring=scoring, refit=False, cv=2, error_score="raise")
    results = search.fit(X, GIVEN).cv_results_
    assert (results["mean_test_roc_auc"] > 0.8).all()
    assert (results["mean_test_neg_log_loss"] > -0.7).all()


def test_log_loss_survives_a_class_that_is_all_noise(host):
    y = TRUE.astype(object)
    y[:4] = "rare"
    scores = cross_val_score(host, X, y, scoring="neg_log_loss", cv=2, error_score="raise")
    assert np.isfinite(scores).all()


def test_nested_search(host):
    search = GridSearchCV(host, {"estimator__max_iter": [100]}, cv=2, error_score="raise")
    assert cross_val_score(search, X, GIVEN, cv=2).mean() == pytest.approx(0.9, abs=0.02)


def test_halving_search(host):
    grid = {"cleaner__action": ACTIONS}
    search = HalvingGridSearchCV(host, grid, cv=2, random_state=0, error_score="raise")
    assert search.fit(X, GIVEN).score(X, TRUE) > 0.98


@pytest.mark.parametrize(
    "wrap",
    [
        lambda host: CalibratedClassifierCV(host, cv=2),
        lambda host: VotingClassifier([("a", host), ("b", GaussianNB())], voting="soft"),
        lambda host: StackingClassifier([("a", host), ("b", GaussianNB())], cv=2),
        lambda host: TunedThresholdClassifierCV(host, cv=2, thresholds=10),
        lambda host: BaggingClassifier(host, n_estimators=2, random_state=0),
        OneVsRestClassifier,
    ],
    ids=["calibration", "voting", "stacking", "threshold", "bagging", "one-vs-rest"],
)
def test_meta_estimators(host, wrap):
    assert wrap(host).fit(X, GIVEN).score(X, TRUE) > 0.95


def test_validation_labels_stay_as_given(host):
    result = cross_validate(host, X, GIVEN, cv=3, return_estimator=True, return_train_score=True)
    assert all(fitted_parts(fitted)[0].noise_mask_.sum() >= 6 for fitted in result["estimator"])
    # The model is right on every row, so against cleaned labels it would score 1.
    assert result["test_score"].mean() == pytest.approx(np.mean(GIVEN == TRUE))
    assert result["train_score"].mean() == pytest.approx(np.mean(GIVEN == TRUE))


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_set_output_carries_column_names_past_the_cleaner(cleaner, library):
    frame = pd.DataFrame(X, columns=["u", "v"], index=np.arange(120)[::-1])
    cleaner.set_params(action="drop")
    pipe = make_pipeline(StandardScaler(), cleaner, StandardScaler(), LogisticRegression())
    pipe.set_output(transform=library).fit(frame, pd.Series(GIVEN, index=frame.index))
    assert list(pipe[-1].feature_names_in_) == ["u", "v"]
    assert pipe.score(frame, TRUE) > 0.98


def test_metadata_routing_through_cross_validation(make_host):
    weights, groups = np.linspace(1, 2, 120), np.arange(120) // 2
    with sklearn.config_context(enable_metadata_routing=True):
        cleaner = sklnoise.LabelCleaner(action="drop", random_state=0).set_fit_request(groups=True)
        model = LogisticRegression().set_fit_request(sample_weight="cost")
        host = make_host(cleaner, model)
        options = {"cv": GroupKFold(2), "return_estimator": True, "return_indices": True}
        result = cross_validate(
            host, X, GIVEN, params={"cost": weights, "groups": groups}, **options
        )
    rows, routed = result["indices"]["train"][0], result["estimator"][0]
    params = {"cleaner__groups": groups[rows], "estimator__sample_weight": weights[rows]}
    by_hand = clone(host).fit(X[rows], GIVEN[rows], **params)
    assert fitted_parts(routed)[0].noise_mask_.any()
    assert_allclose(routed.predict_proba(X), by_hand.predict_proba(X))


def test_clone_pickle_and_html(host):
    expected = host.fit(X, GIVEN).predict_proba(X)
    assert_array_equal(pickle.loads(pickle.dumps(host)).predict_proba(X), expected)
    assert not hasattr(clone(host), "classes_")
    assert_array_equal(clone(host).fit(X, GIVEN).predict_proba(X), expected)
    assert type(fitted_parts(host)[0]).__name__ in estimator_html_repr(host)


def test_refitting_on_other_classes_keeps_nothing(host):
    X_new, y_new = make_blobs(90, n_features=3, random_state=1)
    expected = clone(host).fit(X_new, y_new).predict_proba(X_new)
    host.fit(X, GIVEN).fit(X_new, y_new)
    assert list(host.classes_) == [0, 1, 2]
    assert_array_equal(host.predict_proba(X_new), expected)


@pytest.mark.parametrize("action", ACTIONS)
def test_zero_weights_in_a_list_leave_rows_out_of_the_model(make_host, cleaner, action):
    weights = [0] * 60 + [1] * 60
    host = make_host(cleaner.set_params(action=action), GaussianNB())
    fitted, model = fitted_parts(host.fit(X, GIVEN, estimator__sample_weight=weights))
    flagged, score = fitted.noise_mask_[60:], fitted.noise_score_[60:]
    lost = {"relabel": 0, "drop": flagged.sum(), "weight": score[flagged].sum()}[action]
    assert model.class_count_.sum() == pytest.approx(60 - lost)
    assert weights == [0] * 60 + [1] * 60


@pytest.mark.parametrize("name", ["PMLNI", "LabelCleaner"])
def test_tags_in_a_search(make_host, name):
    X, Y = make_multilabel_classification(120, n_classes=3, random_state=0)
    host = make_host(getattr(sklnoise, name)(), OneVsRestClassifier(GaussianNB()))
    grid = {"cleaner__action": ["relabel", "drop"]}
    search = GridSearchCV(host, grid, scoring="f1_micro", cv=2, error_score="raise").fit(X, Y)
    assert search.predict(X).shape == Y.shape
    assert search.best_score_ > 0.6
