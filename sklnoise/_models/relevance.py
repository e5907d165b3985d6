"""How much each column says about the labels, so that useless ones can be left out."""

from typing import Any

import numpy as np
from scipy import sparse

from sklnoise._models.learners.training import Training

_MAX_CELLS = 4_000_000
_FEW_VALUES = 3


def column_relevance(X: Any, training: Training, sigmas: float) -> np.ndarray:
    """Return each column's chi-squared against the labels, beyond `sigmas` of chance; at most 1.

    Dense columns are cut at their quintiles, and sparse ones into zero and non-zero.
    """
    n_rows, n_columns = X.shape
    weights, targets = training.weights, training.targets
    if sparse.issparse(X):
        sides = [X != 0]
    else:
        step = max(1, min(X.size // _MAX_CELLS, n_rows // 5000))
        X, weights, targets = X[::step], weights[::step], targets[::step]
        quintiles = np.sort(np.ascontiguousarray(X.T))[:, np.arange(1, 5) * len(X) // 5].T.copy()
        # Counting both ways gives a value that fills several quintiles a bin of its own.
        above = sum((cut < X).view(np.int8) + (cut <= X).view(np.int8) for cut in quintiles)
        bins = (above + 1) // 2 + (above == 8) * (quintiles[-1] == quintiles[-2])
        sides = [bins == index for index in range(1, 6)]

    total = weights.sum()
    class_sizes = weights @ targets
    weighted = weights[:, None] * targets
    counts, sizes = [], []
    for side in sides:
        indicators = side.T if sparse.issparse(side) else side.astype(weighted.dtype).T
        counts.append(indicators @ weighted)
        sizes.append(indicators @ weights)
    counts.append(class_sizes - sum(counts))
    sizes.append(total - sum(sizes))

    chi_squared, n_bins = np.zeros(n_columns), np.zeros(n_columns)
    for count, size in zip(counts, sizes, strict=True):
        expected = np.outer(size, class_sizes / total)
        chi_squared += (np.square(count - expected) / np.maximum(expected, 0.5)).sum(axis=1)
        n_bins += size > 0.5
    freedom = np.maximum(n_bins - 1, 1) * max(np.count_nonzero(class_sizes) - 1, 1)
    excess = np.maximum(chi_squared - freedom - sigmas * np.sqrt(2 * freedom), 0)
    return (excess / excess.max() if excess.any() else excess + 1).astype(np.float32)


def coarseness(columns: np.ndarray, relevance: np.ndarray) -> float:
    """Return the share of the relevance that lies in columns with at most three values."""
    n_values = 1 + np.count_nonzero(np.diff(np.sort(columns, axis=0), axis=0), axis=0)
    return float(np.average(n_values <= _FEW_VALUES, weights=relevance))
