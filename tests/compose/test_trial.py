"""Under action="auto", a model is softened only where the cleaner has something to teach it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn import pipeline as stock
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

from sklnoise import PMLNI, CleanedClassifier, LabelCleaner, make_pipeline
from sklnoise._core.soft_targets import choose_trust
from sklnoise.compose.trial import _split
from sklnoise.noise import add_random_tags

RNG = np.random.default_rng(0)
X, X_TEST = RNG.normal(size=(600, 5)), RNG.normal(size=(3000, 5))
CHANCE = (RNG.random(600) < expit(2 * X[:, 0])).astype(int)


def with_wave(X):
    return np.column_stack([X, np.sin(6 * X[:, 1] * X[:, 2])])


def test_a_model_that_knows_more_than_the_cleaner_is_left_as_it_was():
    y = (X[:, 0] + 2 * with_wave(X)[:, -1] > 0).astype(int)
    logistic = LogisticRegression(class_weight={0: 100, 1: 100})  # next to no penalty
    model = stock.make_pipeline(FunctionTransformer(with_wave), logistic)
    alone = clone(model).fit(X, y).predict_proba(X_TEST)
    auto, soft = (CleanedClassifier(LabelCleaner(action=a), model) for a in ("auto", "soft"))
    assert_allclose(auto.fit(X, y).predict_proba(X_TEST), alone)
    assert abs(soft.fit(X, y).predict_proba(X_TEST) - alone).mean() > 0.1


@pytest.mark.parametrize("model", [DecisionTreeClassifier(random_state=0), KNeighborsClassifier(1)])
def test_a_model_that_overfits_gains_although_no_label_is_wrong(model):
    pipe, best = make_pipeline(LabelCleaner(), clone(model)).fit(X, CHANCE), X_TEST[:, 0] > 0
    assert not pipe[0].noise_mask_.any()
    assert pipe.score(X_TEST, best) > clone(model).fit(X, CHANCE).score(X_TEST, best) + 0.04


def test_hard_labels_do_not_spoil_a_calibrated_model():
    pipe = make_pipeline(LabelCleaner(), LinearDiscriminantAnalysis()).fit(X, CHANCE)
    assert_allclose(pipe[-1].coef_, LinearDiscriminantAnalysis().fit(X, CHANCE).coef_)


def test_a_model_that_cannot_be_tried_gets_the_cautious_labels():
    model = KNeighborsClassifier(500)  # more neighbours than the trial has rows
    pipe = make_pipeline(LabelCleaner(), clone(model)).fit(X, CHANCE)
    assert_array_equal(pipe.predict_proba(X), model.fit(X, pipe[0].labels_).predict_proba(X))


def test_sound_labels_cost_no_trial_and_no_copies(monkeypatch):
    monkeypatch.delattr("sklnoise.compose.soft_fit.gains_nothing")
    y = X[:, 0] > 0
    pipe = make_pipeline(LabelCleaner(), DecisionTreeClassifier()).fit(X + y[:, None], y)
    assert pipe[-1].tree_.n_node_samples[0] == 600


def test_wrong_labels_do_not_leave_a_forest_timid():
    y, true = (X[:, 0] > 0) ^ (np.arange(600) % 4 == 0), X_TEST[:, 0] > 0
    forest = RandomForestClassifier(30, random_state=0)
    auto = make_pipeline(LabelCleaner(), clone(forest)).fit(X, y)
    flat = make_pipeline(LabelCleaner(trust=choose_trust(auto[0])), forest).fit(X, y)
    sure, timid = (pipe.predict_proba(X_TEST)[np.arange(3000), 1 * true] for pipe in (auto, flat))
    assert sure.mean() > max(timid.mean(), 0.95)


def tags_after(cleaner, Y):
    return make_pipeline(cleaner, KNeighborsClassifier(1)).fit(X, Y).predict(X)


def test_candidates_that_survive_a_cut_are_not_doubted_again():
    true = np.eye(5, dtype=int)[X.argmax(axis=1)]
    cleaner = PMLNI()
    found = tags_after(cleaner, add_random_tags(true, 1.0, random_state=0))
    assert cleaner.noise_mask_.any()
    assert_array_equal(found, cleaner.labels_)


def test_runners_up_among_many_candidates_are_dropped_although_none_is_flagged():
    guesses = X + np.random.default_rng(1).normal(scale=0.5, size=X.shape)
    true, given = X.max(axis=1)[:, None] == X, guesses >= np.sort(guesses)[:, [-2]]
    cleaner = PMLNI(noise_rate=0)
    found = tags_after(cleaner, (given | true).astype(int))
    assert not cleaner.noise_mask_.any()
    assert np.sum(found != true) < 0.9 * np.sum(given & ~true)


def test_a_few_candidates_among_many_tags_are_left_alone():
    scores = X @ np.random.default_rng(1).normal(size=(5, 30))
    Y = (scores + 3 * np.random.default_rng(2).normal(size=scores.shape) > 5).astype(int)
    assert_array_equal(tags_after(PMLNI(noise_rate=0), Y), Y)


def test_the_trial_keeps_groups_whole():
    groups = np.arange(600) // 6
    train, test = _split(CHANCE, groups)
    assert 150 < len(test) < 250
    assert not set(groups[train]) & set(groups[test])


def test_a_search_over_trust_and_threshold_fits_the_models_once_a_fold(tmp_path):
    y = (X[:, 0] > 0) ^ (np.arange(600) % 5 == 0)
    pipe = make_pipeline(LabelCleaner(memory=str(tmp_path)), LogisticRegression())
    grid = {"labelcleaner__trust": ["auto", 0.1, 1], "labelcleaner__threshold": [0.3, 0.9]}
    search = GridSearchCV(pipe, grid, scoring="neg_log_loss", cv=2, refit=False).fit(X, y)
    assert len(set(search.cv_results_["mean_test_score"])) == 6
    assert len(list(tmp_path.rglob("output.pkl"))) == 2
