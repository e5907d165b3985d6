import numpy as np
import pytest

from sklnoise._core.asking import review_order, were_asked


@pytest.mark.parametrize("seed", range(5))
def test_the_rows_that_were_asked_about_are_told_from_a_callers_own(seed):
    rng = np.random.default_rng(seed)
    positions = np.flatnonzero(rng.random(1500) < 0.8)
    doubt, is_open = rng.random(len(positions)) / 4, np.ones(len(positions), bool)
    for _ in range(100):  # one at a time, as the page asks
        is_open[review_order(doubt, is_open, positions)[0]] = False
    assert were_asked(positions[~is_open])
    assert not were_asked(rng.choice(positions, 100, replace=False))
    assert not were_asked(positions[np.argsort(-doubt)[:100]])
