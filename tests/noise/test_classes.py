import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import confusion_matrix
from sklearn.naive_bayes import GaussianNB

from sklnoise import InputError
from sklnoise.noise import flip_by_features, flip_by_matrix, flip_pairs, flip_uniform

Y = np.arange(6000) % 3
X = (4.0 * Y + np.random.default_rng(0).normal(size=len(Y)))[:, None]
MATRIX = [[0.7, 0.3, 0.0], [0.1, 0.8, 0.1], [0.0, 0.0, 1.0]]
FLIPS = {
    "uniform": lambda y, **seed: flip_uniform(y, 0.3, **seed),
    "pairs": lambda y, **seed: flip_pairs(y, 0.3, **seed),
    "matrix": lambda y, **seed: flip_by_matrix(y, MATRIX, **seed),
    "features": lambda y, **seed: flip_by_features(X, y, 0.3, **seed),
}


def transitions(noisy):
    return confusion_matrix(Y, noisy, normalize="true")


@pytest.mark.parametrize("rate", [0, 0.1234, 1])
def test_the_share_of_wrong_labels_is_exact(rate):
    assert (flip_uniform(Y, rate) != Y).sum() == round(rate * len(Y))
    assert (flip_by_features(X, Y, rate) != Y).sum() == round(rate * len(Y))


def test_uniform_noise_spreads_evenly():
    assert_allclose(transitions(flip_uniform(Y, 0.4, random_state=0)), 0.2 + 0.4 * np.eye(3), 0.15)


def test_pairs_are_cyclic_by_default():
    assert_allclose(transitions(flip_pairs(Y, 0.2)), [[0.8, 0.2, 0], [0, 0.8, 0.2], [0.2, 0, 0.8]])


def test_swapped_pairs_do_not_undo_each_other():
    noisy = flip_pairs(Y, 0.4, pairs={0: 2, 2: 0})
    assert_allclose(transitions(noisy), [[0.6, 0, 0.4], [0, 1, 0], [0.4, 0, 0.6]])


def test_a_matrix_is_followed():
    found = transitions(flip_by_matrix(Y, MATRIX, random_state=0))
    assert_allclose(found, MATRIX, atol=0.03)
    assert_array_equal(found == 0, np.equal(MATRIX, 0))


@pytest.mark.parametrize(
    ("features", "estimator"), [(X, None), (sparse.csr_array(X), None), (X, GaussianNB())]
)
def test_feature_noise_moves_ambiguous_rows_to_the_nearest_class(features, estimator):
    noisy = flip_by_features(features, Y, 0.1, estimator=estimator, random_state=0)
    moved = (noisy != Y) & (Y == 0)
    assert X[moved].mean() > X[Y == 0].mean() + 0.2
    assert (noisy[moved] == 1).mean() > 0.9


@pytest.mark.parametrize("flip", FLIPS.values(), ids=FLIPS)
def test_a_seed_gives_the_same_noise_in_any_container(flip):
    names = np.array(["ant", "bee", "cat"])
    expected = names[flip(Y, random_state=1)]
    assert (expected != names[flip(Y, random_state=2)]).any()
    assert flip(names[Y].tolist(), random_state=1) == expected.tolist()
    assert flip(pl.Series(names[Y]), random_state=1).equals(pl.Series(expected))

    like = {"index": np.arange(len(Y))[::-1], "name": "kind", "dtype": "category"}
    series = pd.Series(names[Y], **like)
    pd.testing.assert_series_equal(flip(series, random_state=1), pd.Series(expected, **like))
    assert_array_equal(series, names[Y])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: flip_uniform(Y, 20), "rate == 20"),
        (lambda: flip_pairs(Y, np.nan), "rate == nan"),
        (lambda: flip_uniform([1, 1], 0.5), "one class"),
        (lambda: flip_uniform([], 0.5), "empty"),
        (lambda: flip_uniform(np.eye(3), 0.5), "matrix"),
        (lambda: flip_pairs(Y, 0.1, pairs={0: 7}), r"pairs has labels that y has not: \[7\]"),
        (lambda: flip_by_matrix(Y, np.eye(2)), "3 classes"),
        (lambda: flip_by_matrix(Y, np.transpose(MATRIX)), "transpose"),
        (lambda: flip_by_matrix(Y, 0.9995 * np.eye(3)), "sum to 1"),
        (lambda: flip_by_features(X[:5], Y, 0.1), "inconsistent numbers"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_flips_follow_a_frame_with_text_and_gaps():
    y = np.arange(400) % 2
    is_unclear = np.arange(400) < 100
    X = pd.DataFrame({"hint": np.where(is_unclear, "none", np.array(["a", "b"])[y]), "x": np.nan})
    assert is_unclear[flip_by_features(X, y, 0.1, random_state=0) != y].mean() > 0.4
    with pytest.raises(InputError, match="X has 9 rows and y has 400"):
        flip_by_features(X[:9], y, 0.1)
