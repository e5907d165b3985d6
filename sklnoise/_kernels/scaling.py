"""Clip, centre and scale in one pass over the cells."""

import numpy as np

from sklnoise._kernels.compiling import kernel


@kernel
def scale_cells(
    X: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    centre: np.ndarray,
    spread: np.ndarray,
    scaled: np.ndarray,
) -> None:
    """Fill `scaled`. A missing cell becomes zero."""
    for row in range(len(X)):
        for at in range(X.shape[1]):
            cell = X[row, at]
            value = (min(max(cell, low[at]), high[at]) - centre[at]) / spread[at]
            scaled[row, at] = 0.0 if np.isnan(cell) else value
