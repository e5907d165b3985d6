"""The trees' view of a long table's categories."""

import numpy as np
import pandas as pd
from numpy.testing import assert_array_equal

from sklnoise._core.encoding import TableEncoder
from sklnoise._models.ordinals import Ordinals
from sklnoise._models.standardiser import Standardiser


def test_a_small_category_becomes_its_levels_rank_and_the_rest_stays():
    rng = np.random.default_rng(0)
    rank = rng.choice([1, 2, 3, 4], 900, p=[0.5, 0.3, 0.15, 0.05])
    frame = pd.DataFrame(
        {
            "amount": np.where(rng.random(900) < 0.1, np.nan, rng.normal(size=900)),
            "small": np.array(list("_cadb"))[rank],
            "large": [f"vendor {each}" for each in rng.integers(20, size=900)],
        }
    )
    numbers, strings = TableEncoder(allow_nan=True).fit_encode(frame)
    standardiser = Standardiser(numbers, np.zeros(900, int))
    X = standardiser.transform(numbers)
    view = Ordinals(X, standardiser.follow(strings.categories(), -1)).transform(X)
    assert view.shape[1] == 2 + 20 + 1  # the amount has a marker for its gaps
    assert_array_equal(view[:, -1], rank)
