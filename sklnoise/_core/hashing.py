"""Tell identical rows by a hash of their bits."""

from typing import Any

import numpy as np
from scipy import sparse


def hash_rows(X: Any) -> np.ndarray:
    """Sum random 64-bit multiples of each row's 16-bit pieces: a clash has odds under 1 in 1e14.

    X is a dense or CSR matrix of floats. Equal values have equal bits here: -0.0 counts as 0.0.
    """
    random = np.random.default_rng(0)
    if not sparse.issparse(X):
        pieces = np.add(X, 0.0, order="C").view(np.uint16)
        factors = random.integers(2**64, size=pieces.shape[1], dtype=np.uint64)
        return np.einsum("ij,j->i", pieces, factors)
    X, hashes = sparse.csr_array(X, copy=True), np.zeros(X.shape[0], dtype=np.uint64)
    X.sum_duplicates()
    for piece in (X.data + 0.0).view(np.uint16).reshape(-1, X.data.itemsize // 2).T:
        pieces = sparse.csr_array((piece, X.indices, X.indptr), shape=X.shape)
        hashes += pieces @ random.integers(2**64, size=X.shape[1], dtype=np.uint64)
    return hashes
