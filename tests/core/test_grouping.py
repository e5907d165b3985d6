import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sklnoise._core.grouping import (
    by_first_appearance,
    first_rows,
    one_hot,
    order_by_code,
    rank_within,
    rows_by_code,
)


def test_a_worked_example_with_an_absent_code():
    codes = np.array([3, 0, 3, 1, 0, 3])
    assert_array_equal(first_rows(codes), [1, 3, 6, 0])
    assert_array_equal(by_first_appearance(codes)[codes], [0, 1, 0, 2, 1, 0])
    assert [rows.tolist() for rows in rows_by_code(codes)] == [[1, 4], [3], [], [0, 2, 5]]
    assert_array_equal(rank_within(codes), [0, 0, 1, 0, 1, 2])
    assert_array_equal(one_hot(codes, 4).toarray(), np.eye(4)[codes])


@pytest.mark.parametrize("seed", range(5))
def test_orders_and_ranks_equal_plain_loops(seed):
    rng = np.random.default_rng(seed)
    codes, scores = rng.integers(7, size=200, dtype=np.int32), rng.integers(10, size=200) / 10
    assert_array_equal(order_by_code(codes), sorted(range(200), key=codes.__getitem__))
    ahead = [
        sum(codes[j] == codes[i] and (-scores[j], j) < (-scores[i], i) for j in range(200))
        for i in range(200)
    ]
    assert_array_equal(rank_within(codes, scores), ahead)
