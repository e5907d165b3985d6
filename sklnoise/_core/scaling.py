"""Put columns on one scale, whatever their units, offsets and outlying cells."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from sklnoise._core.containers import as_dense
from sklnoise._core.threads import map_threads, row_blocks
from sklnoise._kernels.scaling import scale_cells

_SAMPLE_CELLS = 4_000_000
_LEAST_SAMPLE_ROWS = 5000
_BLOCK_CELLS = 100_000
_TAIL = 0.025
_FENCE = 1.0
"""Cells further outside the central 95% than this many times its width are pulled in to there."""


@dataclass(frozen=True)
class Scaling:
    """Clips outlying cells, centres, and divides by max(standard deviation, range / 6).

    The range keeps rare one-hot columns from dominating distances. Missing cells become the
    centre. Sparse input is not centred, and is divided by each column's largest magnitude.
    """

    low: np.ndarray
    high: np.ndarray
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, X: Any) -> Self:
        """Measure the columns of a dense or CSR matrix; a long dense one is sampled."""
        if sparse.issparse(X):
            largest = np.zeros(X.shape[1])
            np.fmax.at(largest, X.indices, np.abs(X.data))
            return cls(-largest, largest, np.zeros_like(largest), np.where(largest, largest, 1.0))

        columns = np.array(sample_rows(X).T, dtype=np.float64, order="C")
        columns.sort(axis=1)  # NaN sorts last
        low, high = _fences(columns)
        # Working inside the unit interval keeps squares of huge values finite.
        width = np.where(high > low, high - low, 1.0)
        unit = np.clip(columns, low[:, None], high[:, None], out=columns)
        unit -= low[:, None]
        unit /= width[:, None]
        missing = np.isnan(unit)
        unit[missing] = 0.0
        n_known = np.maximum(unit.shape[1] - np.count_nonzero(missing, axis=1), 1)
        mean = unit.sum(axis=1) / n_known
        deviation = np.sqrt(np.maximum(np.vecdot(unit, unit) / n_known - mean**2, 0))
        return cls(low, high, low + mean * width, np.maximum(deviation, 1 / 6) * width)

    def transform(self, X: Any, n_jobs: int | None = 1) -> Any:
        """Return a scaled float32 copy: C-ordered if X is dense, CSR if it is sparse."""
        if sparse.issparse(X) and not self.centre.any():
            X = sparse.csr_array(X, copy=True)
            X.sum_duplicates()
            values = np.clip(X.data, self.low[X.indices], self.high[X.indices])
            values = np.nan_to_num(values / self.spread[X.indices]).astype(np.float32)
            return sparse.csr_array((values, X.indices, X.indptr), shape=X.shape)

        scaled = np.empty(X.shape, dtype=np.float32)

        def scale(rows: slice) -> None:
            block = np.require(as_dense(X[rows]), np.float64, ["C", "W"])  # one layout to compile
            scale_cells(block, self.low, self.high, self.centre, self.spread, scaled[rows])

        map_threads(scale, row_blocks(X.shape[0], _BLOCK_CELLS // X.shape[1]), n_jobs)
        return scaled


def sample_rows(X: Any) -> Any:
    """Return X, or if it is long, enough random rows of it to measure its columns on."""
    n_rows = max(_SAMPLE_CELLS // X.shape[1], _LEAST_SAMPLE_ROWS)
    if X.shape[0] <= n_rows:
        return X
    return X[np.sort(np.random.default_rng(0).choice(X.shape[0], n_rows, replace=False))]


def _fences(sorted_columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    last = np.maximum((~np.isnan(sorted_columns)).sum(axis=1) - 1, 0)
    tail = np.minimum(np.ceil(_TAIL * last).astype(int), last // 4)
    positions = np.stack([np.zeros_like(last), tail, last - tail, last])
    least, lower, upper, most = np.nan_to_num(sorted_columns[np.arange(len(last)), positions])
    margin = np.where(upper > lower, _FENCE * (upper - lower), np.inf)
    return np.maximum(least, lower - margin), np.minimum(most, upper + margin)
