"""Tables on which spreading labels from trusted rows could do harm."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_digits, load_iris, load_wine, make_blobs

from sklnoise import CPRC
from sklnoise.noise import flip_uniform


def wrong_after(X, true, rate, seed=0, **params):
    y = flip_uniform(true, rate, random_state=seed)
    return np.mean(CPRC(**params).fit(X, y).labels_ != true)


@pytest.mark.parametrize("curve", ["published", "fitted"])
@pytest.mark.parametrize("load", [load_iris, load_wine, load_digits])
def test_real_tables_are_cleaned_when_noisy_and_spared_when_clean(load, curve):
    X, y = load(return_X_y=True)
    assert wrong_after(X, y, 0.0, curve=curve) < 0.01
    # Now and then 150 rows leave noise unproven, and one draw would test only that luck.
    for rate, bound in ((0.2, 0.07), (0.4, 0.25)):
        assert np.mean([wrong_after(X, y, rate, seed, curve=curve) for seed in range(20)]) < bound


@pytest.mark.parametrize("seed", range(10))
def test_no_class_of_a_small_wine_sample_is_overwritten(seed):
    X, true = load_wine(return_X_y=True)
    rows = np.random.default_rng(seed).permutation(len(true))[:71]
    X, true = X[rows], true[rows]
    y = flip_uniform(true, 0.2, random_state=seed)
    cleaned = CPRC().fit(X, y).labels_
    assert np.mean(cleaned != true) < 0.2
    for code in range(3):
        assert np.mean(cleaned[(true == code) & (y == code)] == code) > 0.8


def test_a_class_without_anchors_is_seeded_and_cleaned_of_one_way_noise():
    X, true = make_blobs([200, 60], centers=[[0, 0], [9, 0]], random_state=0)
    y = np.where(np.arange(260) % 4 == 0, 0, true)
    published = CPRC(alpha2=1.0, safeguards=False).fit(X, y)
    assert not published.anchor_mask_[true == 1].any()
    guarded = CPRC(alpha2=1.0).fit(X, y)
    assert guarded.anchor_mask_[true == 1].any()
    assert (guarded.labels_ != true).sum() <= (y != true).sum() / 3


def test_a_diffuse_class_is_not_absorbed_by_a_tight_one_inside_it():
    true = np.arange(2000) % 2
    X = np.random.default_rng(0).normal(size=(2000, 20)) * (1 + true[:, None])
    assert wrong_after(X, true, 0.0, safeguards=False) > 0.25
    assert wrong_after(X, true, 0.0) < 0.01


def test_a_tiny_class_beside_a_large_one_survives():
    X, true = make_blobs([500, 4], centers=[[0, 0], [5, 0]], cluster_std=[1, 0.3], random_state=0)
    assert_array_equal(CPRC().fit(X, true).labels_, true)


@pytest.mark.filterwarnings("ignore:CPRC found no row to trust")
@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.8, 0.2], [0.2] * 5])
def test_labels_that_ignore_the_features_are_left_alone(shares):
    rng = np.random.default_rng(0)
    y = rng.choice(len(shares), 1000, p=shares)
    assert_array_equal(CPRC().fit(rng.normal(size=(1000, 3)), y).labels_, y)


def test_a_lone_wrong_label_is_found():
    X, true = make_blobs(2000, centers=[[0, 0], [9, 0]], random_state=0)
    for row in range(10):
        cleaner = CPRC().fit(X, true ^ (np.arange(2000) == row))
        assert cleaner.noise_score_.argmax() == row
        if abs(X[row, 0] - 4.5) > 2.5:  # one on the near edge of its class may be its outlier
            assert_array_equal(cleaner.labels_, true)


@pytest.mark.parametrize(("n_rows", "n_features"), [(12, 2), (30, 5), (60, 3000)])
def test_few_rows_and_many_features_do_no_harm(n_rows, n_features):
    X, true = make_blobs(n_rows, n_features, random_state=1)
    assert wrong_after(X, true, 0.0) == 0
    assert np.mean([wrong_after(X, true, 1 / 6, seed) for seed in range(5)]) <= 1 / 6


def test_thousands_of_duplicates_are_cleaned_in_linear_memory():
    true = np.arange(30_000) // 10_000
    X = np.eye(3, 6)[true]
    wrong_after(X[::100], true[::100], 0.3)  # loads the kernels
    tracemalloc.start()
    try:
        assert wrong_after(X, true, 0.3) < 0.04
        assert tracemalloc.get_traced_memory()[1] < 2000 * len(X)
    finally:
        tracemalloc.stop()


def test_one_dense_cluster_leaves_the_others_cleaned():
    spreads = [1e-4, 1, 1]
    X, true = make_blobs(
        [4000, 300, 300], centers=9 * np.eye(3), cluster_std=spreads, random_state=0
    )
    cleaned = CPRC().fit(X, flip_uniform(true, 0.2, random_state=0)).labels_
    assert all(np.mean(cleaned[true == code] != code) < 0.1 for code in range(3))


@pytest.mark.parametrize(("n_grades", "spread"), [(2, 0.7), (6, 1.0)])
def test_grades_that_overlap_are_not_taken_for_noise(n_grades, spread):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 3))
    merit = X[:, 0] + rng.normal(0, spread, len(X))
    true = np.digitize(merit, np.quantile(merit, np.arange(1, n_grades) / n_grades))
    assert wrong_after(X, true, 0.0) < 0.02


def test_scores_and_the_interval_tell_the_share_of_wrong_labels():
    n_covered = 0
    for seed in range(8):
        X, true = make_blobs(1000, centers=3 * np.eye(3, 6), random_state=seed)
        y = flip_uniform(true, 0.15, random_state=seed)
        cleaner = CPRC().fit(X, y)
        (low, high), score = cleaner.noise_rate_interval_, cleaner.noise_score_
        n_covered += low < 0.15 < high < low + 0.12
        for band in (score < 0.5, score >= 0.5):
            assert score[band].mean() == pytest.approx((y != true)[band].mean(), abs=0.1)
    assert n_covered >= 6


def test_dropping_keeps_a_clean_minority_class_that_overlaps():
    y = np.repeat([0, 1], [1100, 100])
    X = np.random.default_rng(1).normal(size=(1200, 4)) + 0.7 * y[:, None]
    assert CPRC(action="drop").fit_resample(X, y)[1].sum() >= 95
