"""Learning from probabilities, and each trap of copying rows, through either host."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from imblearn.over_sampling import RandomOverSampler
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn import pipeline as stock
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.ensemble._hist_gradient_boosting import binning
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV, SGDClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from sklnoise import CleanedClassifier, LabelCleaner, make_pipeline
from sklnoise._core.soft_targets import soft_targets
from sklnoise.compose.model_traits import needs_each_row_once
from sklnoise.noise import flip_uniform
from tests.compose.doubles import Doubler, Recorder, Softener

TRUE = np.arange(120) % 3
GIVEN = np.where(np.arange(120) % 10 == 0, (TRUE + 1) % 3, TRUE)
X = np.column_stack([TRUE, np.arange(120)]).astype(float)
WEIGHTS = np.linspace(0, 2, 120)


def rows_seen(model):
    return np.asarray(model.X_)[:, 1].astype(int)


def test_weighted_copies_fit_the_model_that_the_probabilities_define(fit):
    cleaner, model = fit(Softener(), GaussianNB(), X, GIVEN)
    proba = soft_targets(cleaner)
    assert_allclose(model.class_count_, proba.sum(axis=0), rtol=0.01)
    assert_allclose(model.theta_[:, 0], X[:, 0] @ proba / proba.sum(axis=0), atol=0.02)


def test_the_callers_weights_and_other_parameters_follow_the_copies(fit):
    given = {"estimator__sample_weight": WEIGHTS, "estimator__extra": pd.Series(range(120))}
    _, model = fit(Softener(), Recorder(), X, GIVEN, estimator__X_val=X, **given)
    assert len(model.X_) > 200
    assert_allclose(np.bincount(rows_seen(model), model.sample_weight_), WEIGHTS)
    assert_array_equal(model.extra_, rows_seen(model))
    assert model.X_val_ is X


@pytest.mark.parametrize("series", [lambda y: pd.Series(y, dtype="category"), pl.Series, list])
@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame])
def test_copies_come_in_the_callers_containers(fit, table, series):
    y = series(np.array(list("abc"))[GIVEN].tolist())
    _, model = fit(Softener(), Recorder(), table(X), y)
    _, plain = fit(Softener(), Recorder(), X, GIVEN)
    assert (type(model.X_), type(model.y_)) == (table, type(y))
    assert list(model.y_) == ["abc"[code] for code in plain.y_]


@pytest.mark.parametrize(
    "model",
    [
        KNeighborsClassifier(1),
        OneVsRestClassifier(DecisionTreeClassifier()),
        BaggingClassifier(KNeighborsClassifier(1), 1, bootstrap=False),
    ],
)
def test_a_model_without_weights_gets_the_likeliest_label(fit, model):
    assert_array_equal(fit(Softener(), model, X, GIVEN)[1].predict(X), TRUE)


@pytest.mark.usefixtures("routing")
@pytest.mark.parametrize(
    ("make", "has_tree"),
    [(AdaBoostClassifier, False), (AdaBoostClassifier, True), (BaggingClassifier, True)],
)
def test_under_routing_no_weights_are_sent_where_they_were_not_requested(fit, make, has_tree):
    inner = DecisionTreeClassifier().set_fit_request(sample_weight=None) if has_tree else None
    assert fit(Softener(), make(inner, random_state=0), X, GIVEN)[1].score(X, TRUE) == 1


@pytest.mark.usefixtures("routing")
def test_under_routing_a_plain_model_learns_the_same(fit):
    routed = fit(Softener(), LogisticRegression(), X, GIVEN)[1]
    with config_context(enable_metadata_routing=False):
        assert_allclose(routed.coef_, fit(Softener(), LogisticRegression(), X, GIVEN)[1].coef_)


def test_transformers_after_the_cleaner_see_each_row_once():
    pipe = make_pipeline(Softener(), Doubler(), Recorder()).fit(X, GIVEN, doubler__extra=WEIGHTS)
    assert_array_equal(pipe[1].X_, X)
    assert_array_equal(pipe[1].y_, GIVEN)
    assert pipe[1].extra_ is WEIGHTS
    assert len(pipe[2].X_) > 200


def test_transformers_in_nested_pipelines_see_each_row_once(fit):
    inner = stock.Pipeline([("b", Doubler()), ("c", Recorder())])
    nested = stock.Pipeline([("a", Doubler()), ("inner", inner)])
    _, model = fit(Softener(), nested, X, GIVEN, estimator__inner__c__sample_weight=WEIGHTS)
    assert_array_equal(model["inner"]["b"].X_, 2 * X)
    assert_allclose(
        np.bincount(rows_seen(model[-1][-1]) // 4, model[-1][-1].sample_weight_), WEIGHTS
    )
    assert len(model[-1][-1].X_) > 200


@pytest.mark.usefixtures("routing")
def test_routed_weights_reach_a_nested_model_with_the_copies(fit):
    nested = stock.make_pipeline(Doubler(), Recorder().set_fit_request(sample_weight="cost"))
    model = fit(Softener(), nested, X, GIVEN, cost=WEIGHTS)[1][-1]
    assert_allclose(np.bincount(rows_seen(model) // 2, model.sample_weight_), WEIGHTS)


@pytest.mark.parametrize(
    "model",
    [
        BaggingClassifier(oob_score=True),
        BaggingClassifier(SGDClassifier(early_stopping=True)),
        BaggingClassifier(HistGradientBoostingClassifier()),
        CalibratedClassifierCV(),
        GradientBoostingClassifier(n_iter_no_change=3),
        GridSearchCV(GaussianNB(), {}),
        HistGradientBoostingClassifier(early_stopping=True),
        LogisticRegression(class_weight="balanced"),
        MLPClassifier(early_stopping=True),
        RandomForestClassifier(oob_score=True),
        RidgeClassifierCV(),
        SVC(kernel="precomputed"),
        SVC(probability=True),
    ],
    ids=repr,
)
def test_a_model_that_splits_or_counts_rows_is_told_from_its_parameters(model):
    assert needs_each_row_once(model, 100)


@pytest.mark.parametrize(
    "make", [GradientBoostingClassifier, MLPClassifier, RandomForestClassifier, SGDClassifier, SVC]
)
def test_by_default_those_models_take_copies(make):
    assert not needs_each_row_once(make(), 100)


def test_another_librarys_validation_split_gets_each_row_once(fit):
    class Splitting(Recorder):
        def __init__(self, validation_split=0.2):
            self.validation_split = validation_split

    _, model = fit(Softener(), Splitting(), X, GIVEN, estimator__sample_weight=WEIGHTS)
    assert_array_equal(model.X_, X)
    assert_allclose(np.bincount(model.y_, model.sample_weight_), np.bincount(GIVEN, WEIGHTS))
    factors = model.sample_weight_[1:] / WEIGHTS[1:]
    assert factors[(GIVEN != TRUE)[1:]].max() < factors[(GIVEN == TRUE)[1:]].min()


def test_an_out_of_bag_score_on_random_labels_stays_at_chance(fit):
    rng = np.random.default_rng(0)
    X, y = rng.integers(2, size=(400, 1)) + rng.random((400, 4)) / 9, rng.integers(2, size=400)
    _, forest = fit(Softener(), RandomForestClassifier(30, oob_score=True, random_state=0), X, y)
    assert len(forest.oob_decision_function_) == 400
    assert forest.oob_score_ < 0.6


def test_an_inner_search_gets_its_groups_row_for_row(fit):
    search = GridSearchCV(Recorder(), {}, cv=GroupKFold(2))
    _, model = fit(Softener(), search, X, GIVEN, estimator__groups=np.arange(120) // 4)
    assert_array_equal(model.best_estimator_.X_, X)


def test_copies_do_not_set_off_boostings_early_stopping(fit):
    boosting = HistGradientBoostingClassifier(max_iter=1)
    _, model = fit(Softener(), boosting, np.tile(X, (60, 1)), np.tile(GIVEN, 60))
    assert not model.do_early_stopping_
    assert "_bin_data" not in vars(model)
    assert model.early_stopping == "auto"
    assert needs_each_row_once(boosting, 10_001)
    assert clone(boosting).fit(np.arange(10_001)[:, None], np.arange(10_001) % 2).do_early_stopping_


def test_boosting_does_not_bin_by_our_weights(fit, monkeypatch):
    """If this fails, scikit-learn's binning has changed: adapt `compose.boosting`, or trim it."""
    find, weights = binning._find_binning_thresholds, []

    def record(column, max_bins, sample_weight):
        weights.append(sample_weight)
        return find(column, max_bins, sample_weight)

    monkeypatch.setattr(binning, "_find_binning_thresholds", record)
    boosting = HistGradientBoostingClassifier(max_iter=5, max_bins=8)
    assert fit(Softener(), boosting, X, GIVEN)[1].score(X, TRUE) == 1
    assert weights == [None, None]
    fit(Softener(), boosting, X, GIVEN, estimator__sample_weight=WEIGHTS)
    assert weights[-1] is not None


@pytest.mark.parametrize("scale", [1, 1e3])
def test_boosting_does_not_diverge_on_light_copies_of_many_classes(scale):
    X, true = make_blobs(900, 4, centers=25, cluster_std=1.5, random_state=0)
    y, weights = flip_uniform(true, 0.1, random_state=0), np.full(900, scale)
    boosting = HistGradientBoostingClassifier(learning_rate=0.3, max_iter=10, max_bins=16)
    model = CleanedClassifier(LabelCleaner(), boosting).fit(X, y, estimator__sample_weight=weights)
    assert model.score(X, true) > 0.85
    assert model.estimator_.l2_regularization == 0


def test_class_weights_keep_their_meaning(fit):
    X, y = np.zeros((120, 1)), (np.arange(120) < 30).astype(int)
    cleaner, model = fit(Softener(), LogisticRegression(class_weight={0: 1, 1: 5}), X, y)
    share = soft_targets(cleaner)[:, 1].mean()
    assert model.predict_proba([[0]])[0, 1] == pytest.approx(5 * share / (1 + 4 * share), abs=0.01)
    _, tree = fit(Softener(), DecisionTreeClassifier(class_weight="balanced"), X, y)
    assert_allclose(tree.predict_proba([[0]]), 0.5)


def test_a_precomputed_kernel_stays_square(fit):
    rows = np.column_stack([np.eye(3)[TRUE], np.ones(120)])
    kernel = rows @ np.diag([0, 1, 2, 0]) @ rows.T + rows @ rows.T
    _, model = fit(Softener(), SVC(kernel="precomputed"), kernel, GIVEN)
    assert_array_equal(model.predict(kernel), TRUE)


def test_a_hundred_classes_make_few_copies_and_all_survive(fit):
    true = np.arange(500) % 100
    y = np.where(true == 99, 0, true)
    y[0] = 99  # a class of one row, and that one wrong
    _, model = fit(Softener(), Recorder(), np.column_stack([true, np.arange(500)]), y)
    assert len(model.X_) < 4 * 500
    assert len(set(model.y_)) == 100


@pytest.mark.parametrize(
    ("library", "name", "options"),
    [("lightgbm", "LGBMClassifier", {"verbose": -1}), ("xgboost", "XGBClassifier", {})],
)
def test_xgboost_and_lightgbm_learn_the_probabilities(fit, library, name, options):
    booster = getattr(pytest.importorskip(library), name)(n_estimators=60, n_jobs=1, **options)
    cleaner, model = fit(Softener(), booster, sparse.csr_matrix(X[:, :1] + 1), GIVEN)
    expected = [soft_targets(cleaner)[code == TRUE].mean(axis=0) for code in range(3)]
    assert_allclose(model.predict_proba(sparse.csr_matrix([[1.0], [2], [3]])), expected, atol=0.03)


def test_a_later_sampler_gets_labels_and_has_the_last_word():
    steps = RandomOverSampler(random_state=0), Recorder()
    model = make_pipeline(Softener("auto"), *steps).fit(X[:100], GIVEN[:100])[-1]
    assert model.sample_weight_ is None
    assert np.ptp(np.bincount(model.y_)) == 0
    with pytest.raises(ValueError, match="cannot come before another cleaner or sampler"):
        make_pipeline(Softener(), *steps).fit(X, GIVEN)


def test_a_last_step_that_is_no_classifier_gets_each_row_once():
    assert_array_equal(make_pipeline(Softener(), Doubler()).fit(X, GIVEN)[-1].X_, X)
