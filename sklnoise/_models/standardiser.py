"""Rid a matrix of its columns' units and of their order, so that neither sways a result."""

from typing import Any

import numpy as np
from scipy import sparse

from sklnoise._core.containers import as_dense
from sklnoise._core.scaling import Scaling, sample_rows
from sklnoise._core.threads import map_threads, row_blocks

MAX_NARROW_COLUMNS = 512
_MAX_SPARSE_DENSITY = 0.1
_MAX_ORDERING_CELLS = 4_000_000
_BLOCK_CELLS = 100_000


class Standardiser:
    """Makes scaled float32 columns, ordered by their content; a missing cell gets a marker column.

    A wide table that is mostly zeros is sparse, and a narrow one is dense, however they came.
    """

    def __init__(self, X: Any, strata: np.ndarray) -> None:
        """The `strata`, such as classes, serve only to order columns that are otherwise alike."""
        sample = sample_rows(X)
        self.stays_sparse = X.shape[1] > MAX_NARROW_COLUMNS and (
            sparse.issparse(X) or np.count_nonzero(sample) < _MAX_SPARSE_DENSITY * sample.size
        )
        if self.stays_sparse:
            X = sparse.csr_array(X)
            self.scaling = Scaling.fit(X)
        else:
            missing = np.isnan(sample := as_dense(sample))
            self.marked = np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0))
            self.scaling = Scaling.fit(sample)
        n_cells = X.nnz if self.stays_sparse else X.shape[0] * X.shape[1]
        rows = slice(None, None, 1 + n_cells // _MAX_ORDERING_CELLS)
        self.order = _signatures(self._scale(X[rows]), strata[rows]).argsort()

    def transform(self, X: Any, n_jobs: int | None = 1, rows: np.ndarray | None = None) -> Any:
        """Standardise X, or these `rows` of it. Dense blocks go through whole, within the cache."""
        if self.stays_sparse:
            return self._scale(X if rows is None else X[rows])[:, self.order].sorted_indices()
        ordered = np.empty((X.shape[0] if rows is None else len(rows), len(self.order)), np.float32)

        def fill(block: slice) -> None:
            scaled = self._scale(X[block if rows is None else rows[block]])
            ordered[block] = take_columns(scaled, self.order)

        map_threads(fill, row_blocks(len(ordered), _BLOCK_CELLS // X.shape[1]), n_jobs)
        return ordered

    def follow(self, marks: np.ndarray, fill: int) -> np.ndarray:
        """Put a mark for each column in the new order, and give the marker columns `fill`."""
        return np.pad(marks, (0, len(self.order) - len(marks)), constant_values=fill)[self.order]

    def _scale(self, X: Any) -> Any:
        if self.stays_sparse:
            return self.scaling.transform(sparse.csr_array(X))
        X = as_dense(X)
        scaled = self.scaling.transform(X)
        if len(self.marked):
            return np.hstack([scaled, np.isnan(X[:, self.marked]) * np.float32(2)])
        return scaled


def take_columns(X: Any, columns: np.ndarray) -> Any:
    """Return some columns, with each row's cells adjacent in memory."""
    # Several times as fast as indexing, and twice as fast as the default mode.
    return X[:, columns] if sparse.issparse(X) else X.take(columns, axis=1, mode="wrap")


def _signatures(X: Any, strata: np.ndarray) -> np.ndarray:
    """Return a number for each column that no order of rows, columns or strata changes.

    It sums the column's cells, weighted by what else their rows hold: that tells apart even the
    indicators of equally common levels. Being smooth, it is barely moved by rounding.
    """
    if sparse.issparse(X):
        waves = sparse.csr_array((np.sin(X.data, dtype=float), X.indices, X.indptr), shape=X.shape)
    else:
        waves = np.sin(X + 1)
    rows = np.sin(waves.sum(axis=1, dtype=np.float64))
    of_strata = np.sin(np.bincount(strata) + np.bincount(strata, rows) / len(rows))[strata]
    weights = np.sin(1 + 3 * rows + 3 * of_strata)
    return weights @ waves if sparse.issparse(X) else np.einsum("i,ij->j", weights, waves)
