import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklnoise.compose.soft_rows import likeliest, weighted_copies


def as_matrix(copies, shape):
    matrix = np.zeros(shape)
    if copies.codes.ndim == 1:
        np.add.at(matrix, (copies.rows, copies.codes), copies.weights)
    else:
        np.add.at(matrix, copies.rows, copies.codes * copies.weights[:, None])
    return matrix


@pytest.mark.parametrize("n_classes", [2, 3, 10, 100])
@pytest.mark.parametrize("flatness", [0.02, 0.3, 50])
def test_copies_are_few_and_keep_each_rows_weight_and_each_class(n_classes, flatness):
    rng = np.random.default_rng(n_classes)
    proba, codes = rng.dirichlet([flatness] * n_classes, 600), np.arange(600) % n_classes
    copies = weighted_copies(proba, codes)
    assert_allclose(np.bincount(copies.rows, copies.weights), 1)
    assert (copies.weights > 0).all()
    assert (np.diff(copies.rows) >= 0).all()
    assert np.bincount(copies.rows).max() <= 7
    assert set(copies.codes) == set(codes)


def test_a_tie_among_many_classes_makes_few_copies():
    assert len(weighted_copies(np.full((200, 100), 0.01), np.arange(200) % 100).rows) <= 7 * 200


@pytest.mark.parametrize("row", [[0.99, 0.01], [0.6, 0.4], [0.5, 0.3, 0.1, 0.06, 0.03, 0.01]])
def test_copies_average_to_the_probabilities_however_small(row):
    proba = np.tile(row, (3000, 1))
    copies = weighted_copies(proba, np.arange(3000) % len(row))
    assert_allclose(as_matrix(copies, proba.shape).mean(axis=0), row, rtol=0.05)


def test_copies_do_not_depend_on_the_order_of_the_rows():
    rng = np.random.default_rng(0)
    proba, codes, order = rng.dirichlet([0.4] * 5, 200), np.arange(200) % 5, rng.permutation(200)
    shuffled = as_matrix(weighted_copies(proba[order], codes[order]), proba.shape)
    assert_allclose(shuffled, as_matrix(weighted_copies(proba, codes), proba.shape)[order])


def test_a_class_that_is_nowhere_likely_keeps_its_rows():
    proba, codes = np.array([[1.0, 0, 0], [1, 0, 0], [0, 1, 0]]), np.array([0, 1, 2])
    assert_array_equal(likeliest(proba, codes), codes)
    assert_array_equal(weighted_copies(proba, codes).codes, codes)


def test_a_rare_class_that_wrong_labels_swamp_keeps_only_its_likeliest_rows():
    codes = (np.arange(1000) < 200).astype(int)
    rare = np.where(
        codes, np.linspace(0.4, 0, 1000) ** 2, 0
    )  # about 26 of its 200 rows are its own
    found = likeliest(np.column_stack([1 - rare, rare]), codes)
    assert_array_equal(np.flatnonzero(found), np.arange(7))


def test_a_class_that_no_row_has_gains_none():
    proba, codes = np.array([[0.3, 0.1, 0.6], [0.1, 0.9, 0.0]]), np.array([0, 1])
    assert_array_equal(likeliest(proba, codes), codes)
    assert set(weighted_copies(proba, codes).codes) == {0, 1}


def test_copies_of_tags_average_to_each_cell_and_closely_to_each_tag():
    proba = np.random.default_rng(0).random((900, 4)) ** [1, 2, 10, 50]
    proba[:100] = proba[:100] > 0.5
    copies = weighted_copies(proba, proba > 0.5)
    mean = as_matrix(copies, proba.shape)
    assert_allclose(np.bincount(copies.rows, copies.weights), 1)
    assert_allclose(mean, proba, atol=1 / 3)
    assert_allclose(mean.mean(axis=0), proba.mean(axis=0), atol=0.003)
    assert_array_equal(np.bincount(copies.rows)[:100], 1)


def test_no_tag_loses_all_its_ones_or_zeros():
    codes, proba = np.eye(2, dtype=bool), np.array([[0.0, 1.0], [0.0, 1.0]])
    assert_array_equal(likeliest(proba, codes), codes)
    assert_array_equal(weighted_copies(proba, codes).codes, codes)
