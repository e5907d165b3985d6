"""CPRC on more classes than the noise model takes."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs

from sklnoise import CPRC
from sklnoise.cleaners.cprc import pools
from sklnoise.noise import flip_pairs, flip_uniform

X, TRUE = make_blobs(4000, 12, centers=200, cluster_std=2, random_state=0)


@pytest.mark.parametrize("flip", [flip_uniform, flip_pairs])
def test_errors_are_found_even_within_a_pool(flip):
    y = flip(TRUE, 0.2, random_state=0)
    cleaner = CPRC().fit(X, y)
    assert np.mean(cleaner.labels_ != TRUE) < 0.2 / pools.N_POOLS
    assert cleaner.noise_rate_ == pytest.approx(0.2, abs=0.02)
    assert_allclose(cleaner.label_proba_.sum(axis=1), 1, atol=1e-5)
    assert_allclose(cleaner.label_proba_[np.arange(len(y)), y], 1 - cleaner.noise_score_)
    assert np.mean(cleaner.label_proba_.argmax(axis=1) == TRUE) > 0.99
    assert cleaner.transition_matrix_.diagonal().mean() == pytest.approx(0.8, abs=0.02)


def test_clean_classes_that_overlap_are_left_alone():
    X, true = make_blobs(4000, 12, centers=200, cluster_std=4, random_state=0)
    assert_array_equal(CPRC().fit(X, true).labels_, true)


def test_tiny_classes_inside_others_survive_and_names_change_nothing():
    y = flip_uniform(TRUE, 0.2, random_state=0)
    y[:30] = 200 + np.arange(30) // 3
    cleaner = CPRC().fit(X, y)
    assert_array_equal(cleaner.labels_[:30], y[:30])
    assert_array_equal(209 - CPRC().fit(X, 209 - y).labels_, cleaner.labels_)


def test_a_large_table_needs_no_matrix_of_rows_by_classes():
    X, true = make_blobs(24_000, 4, centers=1200, cluster_std=0.2, random_state=0)
    y = flip_uniform(true, 0.2, random_state=0)
    CPRC().fit(X[:3000], y[:3000] % 3)  # loads the kernels
    tracemalloc.start()
    try:
        cleaner = CPRC().fit(X, y)
        assert tracemalloc.get_traced_memory()[1] < 4 * len(X) * 1200
    finally:
        tracemalloc.stop()
    assert np.mean(cleaner.labels_ != true) < 0.01
    assert not hasattr(cleaner, "label_proba_")
