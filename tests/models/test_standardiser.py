from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from sklnoise import LabelCleaner
from sklnoise._core.containers import as_dense
from sklnoise._models.standardiser import Standardiser


def tables(rng):
    numbers = rng.normal(size=(256, 30))
    factorial = np.array(list(product(range(4), repeat=4)))
    return {
        "numbers": numbers,
        "gaps": np.where(rng.random(numbers.shape) < 0.1, np.nan, numbers),
        "balanced levels": np.c_[np.eye(8)[np.arange(256) % 8], numbers[:, :2]],
        "factorial": factorial.astype(float),
        "sparse": sparse.random_array((256, 900), density=0.02, rng=rng, format="csr"),
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["numbers", "gaps", "balanced levels", "factorial", "sparse"])
def test_no_order_unit_or_class_name_matters(kind, seed):
    rng = np.random.default_rng(seed)
    X, y = tables(rng)[kind], rng.integers(3, size=256)
    rows, columns = rng.permutation(256), rng.permutation(X.shape[1])
    other = 7.3 * X[rows][:, columns]
    expected = as_dense(Standardiser(X, y).transform(X))[rows]
    assert_allclose(
        as_dense(Standardiser(other, 2 - y[rows]).transform(other)), expected, atol=1e-5
    )


def test_scores_do_not_depend_on_the_order_of_a_frames_columns():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=300)
    frame = pd.DataFrame(rng.normal(size=(300, 3)) + y[:, None]).add_prefix("x")
    frame["colour"] = np.array(["red", "green", "blue"])[np.arange(300) % 3]
    for name in ("title", "body"):
        frame[name] = [" ".join(f"w{w}" for w in rng.integers(40, size=5) + 9 * c) for c in y]
    scores = [LabelCleaner().fit(X, y).noise_score_ for X in (frame, frame.iloc[:, ::-1])]
    assert_allclose(*scores, atol=1e-4)
