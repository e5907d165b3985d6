import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sklnoise._kernels.small_products import multiply


@pytest.mark.parametrize("orders", ["CC", "FC", "CF"])
@pytest.mark.parametrize("shape", [(1, 1, 16), (6, 3, 17), (13, 40, 47), (128, 130, 128)])
def test_the_product_is_numpys_and_nothing_around_it_is_written(shape, orders):
    (height, depth, width), rng = shape, np.random.default_rng(0)
    left = rng.integers(-9, 9, (height, depth)).astype(np.float32, order=orders[0])
    right = rng.integers(-9, 9, (depth, width)).astype(np.float32, order=orders[1])
    padded = np.full((height + 12, width), np.nan, np.float32)
    multiply(left, right, padded[6:-6])
    assert_array_equal(padded, np.pad(left @ right, [(6, 6), (0, 0)], constant_values=np.nan))
