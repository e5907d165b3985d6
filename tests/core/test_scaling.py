import numpy as np
from numpy.testing import assert_allclose
from scipy import sparse

from sklnoise._core.scaling import Scaling


def scaled(X):
    return Scaling.fit(X).transform(X)


def test_an_ordinary_column_is_standardised_and_a_rare_flag_is_not_blown_up():
    X = np.c_[np.linspace(5, 9, 1000), np.arange(1000) == 0]
    assert_allclose(scaled(X)[:, 0], (X[:, 0] - 7) / X[:, 0].std(), atol=1e-6)
    assert_allclose(np.ptp(scaled(X)[:, 1]), 6, rtol=1e-6)


def test_an_outlying_cell_leaves_the_rest_their_spread():
    X = np.random.default_rng(0).normal(size=(500, 1))
    X[0] = 1e300
    assert scaled(X)[1:].std() > 0.6


def test_missing_and_constant_cells_become_zero():
    X = np.array([[1, np.nan, 4], [np.nan, np.nan, 4], [3, np.nan, 4]])
    assert_allclose(scaled(X), [[-1, 0, 0], [0, 0, 0], [1, 0, 0]])


def test_sparse_input_stays_sparse():
    assert_allclose(scaled(sparse.csr_array([[0.0, -4], [2, 1]])).toarray(), [[0, -1], [1, 0.25]])


def test_new_sparse_cells_are_clipped_to_the_fitted_range():
    scaling = Scaling.fit(sparse.csr_array([[2.0, 0.0], [-4.0, 0.0]]))
    scaled = scaling.transform(sparse.csr_array([[1e300, 5.0], [2.0, 0.0]]))
    assert scaled.toarray().tolist() == [[1.0, 0.0], [0.5, 0.0]]
