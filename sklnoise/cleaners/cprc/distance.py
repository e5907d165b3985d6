"""A distance learned from labels, and a search in which no row's own label shapes its distance."""

import numpy as np
from scipy import linalg

from sklnoise._core.grouping import one_hot
from sklnoise._core.neighbors import nearest_neighbors
from sklnoise._core.threads import serial_blas
from sklnoise._models.copies import fingerprints
from sklnoise._models.learners.training import Training
from sklnoise._models.relevance import column_relevance

# Chosen on the tables that docs/methods/cprc.md names.
_RELEVANCE_FLOOR, _RELEVANCE_POWER = 0.03, 1 / 3
"""A column that says nothing alone may matter beside others, so it keeps 0.3 of its length."""
_PENALTY = 0.7
_LINEAR_SHARE = 0.5
"""The variance added along the ridge's directions, as a share of that of all columns."""
_ROWS_AN_AXIS = 8
_MOST_AXES = 64
_N_FOLDS = 4
_SHORT_ROWS = 5000
_LEARNING_ROWS = 3000


def fills_its_space(n_rows: int, n_features: int) -> bool:
    """Tell whether rows are so many that neighbours are close in every column, useful or not."""
    return n_rows >= _ROWS_AN_AXIS**n_features


def is_worth_learning(n_rows: int, n_features: int) -> bool:
    """Tell whether a distance can be learned for a table of this shape, and would help."""
    return n_rows >= 2 * _N_FOLDS and not fills_its_space(n_rows, n_features)


def learn_map(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Learn from scaled rows a linear map, (n_features, n_axes), that keeps their total variance.

    It stretches each column, and then the directions that part the classes.
    """
    classes, codes = np.unique(labels, return_inverse=True)
    targets = one_hot(codes, len(classes)).toarray()
    training = Training(targets, np.ones(len(X), np.float32), np.zeros(len(X)), 1, multilabel=False)
    relevance = column_relevance(X, training, sigmas=1.0)
    columns = (relevance + _RELEVANCE_FLOOR) ** _RELEVANCE_POWER
    centred = X - X.mean(axis=0)
    stretched = centred * columns
    penalty = _PENALTY * (float(np.linalg.norm(stretched)) or 1.0) ** 2 / len(X)
    basis = _main_axes(stretched, targets)
    stretched = (stretched @ basis).astype(np.float64)
    length = np.linalg.norm(stretched) or 1.0
    gram = stretched.T @ stretched + penalty * np.eye(basis.shape[1])
    coef = np.linalg.solve(gram, stretched.T @ targets)
    coef *= _LINEAR_SHARE**0.5 * length / max(np.linalg.norm(stretched @ coef), 1e-9)
    # Appending the ridge's scores as columns would give the same distances in more dimensions.
    axes, sizes, _ = np.linalg.svd(coef, full_matrices=False)
    basis = basis + (basis @ axes * (np.hypot(1, sizes) - 1)) @ axes.T
    size = (np.linalg.norm(centred) or 1.0) / length / (1 + _LINEAR_SHARE) ** 0.5
    return (size * columns[:, None] * basis).astype(np.float32)


def _main_axes(X: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis: for wide rows, only of their class means and main variation."""
    if X.shape[1] <= _MOST_AXES + targets.shape[1]:
        return np.eye(X.shape[1], dtype=np.float32)
    sketch = np.random.default_rng(0).standard_normal((X.shape[1], _MOST_AXES), dtype=np.float32)
    sketch = _orthonormal(X.T @ (X @ sketch))
    return _orthonormal(X.T @ np.c_[targets[:, 1:], X @ sketch])


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    return linalg.qr(columns, mode="economic", check_finite=False)[0]  # numpy's works in float64


def search_held_out(
    X: np.ndarray, labels: np.ndarray, n_neighbors: int, algorithm: str, n_jobs: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find each row's neighbours among all rows, by a distance learned from other folds.

    Also return the rows as the last fold saw them.
    """
    n_rows = len(X)
    distances = np.empty((n_rows, n_neighbors), np.float32)
    neighbors = np.empty((n_rows, n_neighbors), np.int32)
    with serial_blas():
        order = fingerprints(X)[1].argsort(kind="stable")
    folds = np.arange(n_rows) % _N_FOLDS
    if n_rows > _SHORT_ROWS:  # a sample teaches all other rows, which then need only one search
        folds = np.minimum(np.arange(n_rows) % (n_rows // _LEARNING_ROWS + 1), 1)
    for fold in range(folds.max() + 1):
        rows, others = order[folds == fold], order[folds != fold]
        others = others[:: max(len(others) // _LEARNING_ROWS, 1)]
        with serial_blas():
            seen = X @ learn_map(X[others], labels[others])
        distances[rows], neighbors[rows] = _search_rows(seen, rows, n_neighbors, algorithm, n_jobs)
    return distances, neighbors, seen


def _search_rows(
    X: np.ndarray, rows: np.ndarray, n_neighbors: int, algorithm: str, n_jobs: int | None
) -> tuple[np.ndarray, ...]:
    if len(rows) > len(X) / 2:  # a whole graph measures each pair only once
        found = nearest_neighbors(X, n_neighbors, algorithm=algorithm, n_jobs=n_jobs)
        return tuple(part[rows] for part in found)
    found = nearest_neighbors(
        X, n_neighbors + 1, queries=X[rows], algorithm=algorithm, n_jobs=n_jobs
    )
    kept = found[1] != rows[:, None]
    kept[kept.all(axis=1), -1] = False  # among many copies, a row may not have found itself
    return tuple(part[kept].reshape(len(rows), n_neighbors) for part in found)
