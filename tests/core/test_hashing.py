import numpy as np
import pytest
from scipy import sparse

from sklnoise._core.hashing import hash_rows


@pytest.mark.parametrize("container", [np.array, np.asfortranarray, sparse.csr_array])
def test_rows_share_a_hash_only_if_their_values_are_equal(container):
    hashes = hash_rows(container([[1.0, 0.0], [1.0, -0.0], [0.0, 1.0], [-1.0, 0.0]]))
    assert hashes[0] == hashes[1]
    assert len(set(hashes)) == 3


def test_stored_zeros_and_split_entries_do_not_count_and_stay_as_they_were():
    X = sparse.csr_array(([3.0, 1.0, -0.0, 2.0], [0, 0, 1, 0], [0, 1, 4]), shape=(2, 2))
    assert len(set(hash_rows(X))) == 1
    assert X.nnz == 4
