"""The posterior against Bayes' rule written out, and what the model may claim."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from sklnoise import InputError, LabelCleaner
from sklnoise._noise.anchors import chance_labels
from sklnoise._noise.decisions import decide_labels
from sklnoise._noise.rates import Levels
from sklnoise._noise.scores import judge_scores
from sklnoise.noise import flip_by_matrix, flip_uniform


def gaussians(n_rows, n_classes, distance, seed=0):
    rng = np.random.default_rng(seed)
    true = rng.integers(n_classes, size=n_rows)
    return rng.normal(size=(n_rows, n_classes)) + distance * np.eye(n_classes)[true], true


def test_a_score_is_the_mean_of_the_levels_posteriors():
    levels, odds = Levels.log_normal(presence=1.0, spread=0.5, blur=0.01), np.array([0.1, 1, 30])
    draws = np.exp(0.5 * np.random.default_rng(0).normal(size=(200_000, 1)))
    expected = expit(1.0) * (draws * odds / (1 + draws * odds)).mean(axis=0)
    assert_allclose(levels.wrong(odds), expected, atol=0.002)


def test_exact_class_scores_give_nearly_the_exact_posterior():
    X, true = gaussians(3000, 4, 3.5)
    y, proba = flip_uniform(true, 0.15, random_state=0), softmax(3.5 * X, axis=1)
    joint = proba * np.where(np.eye(4)[y], 0.85, 0.05)
    exact = 1 - joint[np.arange(len(y)), y] / joint.sum(axis=1)
    result = decide_labels(judge_scores(proba, y), y, 0.5)
    assert np.abs(result.score - exact).mean() < 0.025
    assert result.interval[0] < 0.15 < result.interval[1]
    assert np.mean(result.codes != true) < 0.03


def test_the_interval_holds_the_rate_about_nine_times_in_ten():
    held = []
    for seed, rate in enumerate(np.linspace(0, 0.3, 20)):
        X, true = gaussians(600, 2 + seed % 3, 2.5 + seed % 2, seed)
        low, high = (
            LabelCleaner().fit(X, flip_uniform(true, rate, random_state=seed)).result_.interval
        )
        held.append(low <= rate <= high and high - low < 0.25)
    assert sum(held) >= 17


def test_scores_are_not_flattened_where_no_label_is_changed():
    X, true = gaussians(1500, 2, 0.9)
    cleaner = LabelCleaner().fit(X, flip_uniform(true, 0.2, random_state=0))
    assert not cleaner.noise_mask_.any()
    assert 0.08 < cleaner.noise_rate_ < 0.3


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("row", range(4))
def test_one_plain_error_is_fixed(n_classes, row):
    X, true = gaussians(2000, n_classes, 20)
    y = (true + (np.arange(2000) == row)) % n_classes
    assert (LabelCleaner().fit(X, y).labels_ == true).all()


def test_a_marginal_suspect_among_many_doubts_is_no_finding():
    X = np.random.default_rng(0).normal(size=(600, 5))
    y = X[:, 0] + 2 * np.sin(6 * X[:, 1] * X[:, 2]) > 0  # a rule that the learners miss
    assert not LabelCleaner().fit(X, y).conclusive_


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([[900, 90], [20, 40]], [1]),  # an event: a tenth of the others, and unsure at its surest
        ([[900, 90], [6, 60]], []),  # even noise
        ([[800, 190], [0, 60]], []),  # a leak one way
        ([[400, 100, 0, 0], [20, 40, 0, 0], [0, 0, 99, 1], [1, 0, 0, 99]], []),  # one confusion
    ],
)
def test_a_common_label_is_a_chance_outcome_only_if_noise_cannot_explain_it(counts, expected):
    counts = np.array(counts, float)
    assert np.flatnonzero(chance_labels(counts, 2 * counts.sum(axis=0))).tolist() == expected


def test_a_confusion_is_named_only_if_there_is_one():
    X, true = gaussians(1500, 4, 5)
    matrix = np.eye(4)
    matrix[2, [0, 2]] = 0.3, 0.7
    confused = LabelCleaner().fit(X, flip_by_matrix(true, matrix, random_state=0))
    assert "clearly 2 are labelled 0" in confused.diagnosis_
    even = LabelCleaner().fit(X, flip_uniform(true, 0.2, random_state=0))
    assert "confusion" not in even.diagnosis_


def test_a_stated_rate_pulls_the_estimate_but_is_no_quota():
    X, true = gaussians(600, 2, 1.6)
    y = flip_uniform(true, 0.15, random_state=0)
    low, high = (LabelCleaner(noise_rate=rate).fit(X, y).noise_rate_ for rate in (0.08, 0.25))
    assert 0.08 < low < high < 0.25


@pytest.mark.parametrize(
    ("rate", "stated", "words"), [(0, 0.3, "cannot reveal that many"), (0.3, 0.01, "at least")]
)
def test_a_rate_that_the_table_contradicts_is_named_and_overruled(rate, stated, words):
    X, true = gaussians(1000, 3, 6)
    with pytest.warns(UserWarning, match=words):
        cleaner = LabelCleaner(noise_rate=stated).fit(X, flip_uniform(true, rate, random_state=0))
    assert cleaner.noise_rate_ == pytest.approx(rate, abs=0.04)


@pytest.mark.parametrize("stated", [-0.1, 10, float("nan")])
def test_a_rate_that_is_no_share_is_refused(stated):
    with pytest.raises(InputError, match="noise_rate"):
        LabelCleaner(noise_rate=stated).fit(*gaussians(50, 2, 3))


@pytest.mark.parametrize(("share", "seed"), [(0.01, 0), (0.02, 1), (0.05, 2)])
def test_a_rare_event_that_half_the_time_looks_ordinary_keeps_its_rows(share, seed):
    rng = np.random.default_rng(seed)
    y, X = rng.random(3000) < share, rng.normal(size=(3000, 6))
    X[:, :3] += 3 * (y & (rng.random(3000) < 0.5))[:, None]
    assert not LabelCleaner().fit(X, y).noise_mask_[y].any()


def test_among_a_thousand_classes_only_a_label_that_strays_far_more_is_a_chance_outcome():
    rng = np.random.default_rng(0)
    counts = np.diag(rng.poisson(0.5, 1000)) + (rng.random((1000, 1000)) < 1e-4)
    counts[1:21, 0] = 1
    assert np.flatnonzero(chance_labels(counts, np.full(1000, 100))).tolist() == [0]
