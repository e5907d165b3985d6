"""Scale features for the first layer, so that one learning rate suits every table."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from sklnoise._core.scaling import Scaling
from sklnoise.neural.network import INPUT_ENERGY

_SMALL_CELLS = 2_000_000
_LEAST_DENSITY = 0.1


def densify_if_cheap(X: Any) -> Any:
    """Make a small or well-filled sparse matrix dense: it can then be centred, and runs faster."""
    if sparse.issparse(X) and X.shape[0] * X.shape[1] <= max(_SMALL_CELLS, X.nnz / _LEAST_DENSITY):
        return X.toarray()
    return X


@dataclass(frozen=True)
class InputScaling:
    """Puts the columns on one scale, then gives the rows a fixed mean squared length.

    Adam moves every weight equally far, so without the second step a wide table would be learnt,
    and its wrong labels memorised, much faster than a narrow one.
    """

    scaling: Scaling
    gain: float
    sparse_columns: np.ndarray | None
    """For sparse input, the columns that hold anything: the others get no weights."""

    @classmethod
    def fit_transform(cls, X: Any) -> tuple[Self, Any]:
        """Measure a dense or CSR matrix, and return the result with its scaled copy."""
        columns = None
        if sparse.issparse(X):
            columns = np.union1d(X.indices[X.data != 0], [0])  # a layer needs at least one input
            X = X[:, columns]
        scaling = Scaling.fit(X)
        scaled = scaling.transform(X)
        values = scaled if columns is None else scaled.data
        energy = np.square(values).sum(dtype=np.float64) / X.shape[0]
        gain = float(np.sqrt(INPUT_ENERGY / energy)) if energy else 1.0
        values *= gain
        return cls(scaling, gain, columns), scaled

    def transform(self, X: Any) -> Any:
        """Return a scaled float32 copy of new rows, dense or CSR."""
        if self.sparse_columns is not None:
            X = sparse.csr_array(X[:, self.sparse_columns])
        return self.scaling.transform(X) * np.float32(self.gain)
