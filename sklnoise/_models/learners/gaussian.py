"""Discriminant analysis: a shared covariance, and a heavy-tailed density for each class."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from sklnoise._core.threads import row_blocks
from sklnoise._models.learners.training import Training

_MAX_CLASSES_WITH_OWN_SHAPE = 40
_TAIL_FREEDOM = 8
_TEMPERATURE = 3  # the densities are far too sure of themselves


class _Classes(NamedTuple):
    log_priors: np.ndarray
    means: np.ndarray
    directions: np.ndarray
    whiteners: np.ndarray | None


class Discriminants:
    """Each fold's class moments are the whole table's less that fold's own."""

    def __init__(self, X: np.ndarray, training: Training) -> None:
        own_shapes = training.targets.shape[1] <= _MAX_CLASSES_WITH_OWN_SHAPE
        parts = [_moments(X, training, fold, own_shapes) for fold in range(training.n_folds)]
        totals = [sum(part) for part in zip(*parts, strict=True)]
        variance = max(float(X.var(axis=0).mean()), 1e-12)
        self.classes_of_fold = [
            _fit(counts, sums, squares, variance)
            for counts, sums, squares in (
                map(np.subtract, totals, part, strict=True) for part in parts
            )
        ]

    def score(self, X: np.ndarray, fold: int) -> list[np.ndarray]:
        log_priors, means, directions, whiteners = self.classes_of_fold[fold]
        linear = X @ directions.T - (means * directions).sum(axis=1) / 2 + log_priors
        if whiteners is None:
            return [softmax(linear, axis=1), softmax(linear / _TEMPERATURE, axis=1)]
        distances = np.empty_like(linear)
        for rows in row_blocks(len(X), 256):
            whitened = (X[rows] - means[:, None]) @ whiteners.mT
            distances[rows] = np.einsum("knd,knd->nk", whitened, whitened)
        log_scales = np.log(np.diagonal(whiteners, axis1=1, axis2=2)).sum(axis=1)
        student = -(_TAIL_FREEDOM + X.shape[1]) / 2 * np.log1p(distances / _TAIL_FREEDOM)
        quadratic = student + log_scales + log_priors
        return [softmax(linear, axis=1), softmax(quadratic / _TEMPERATURE, axis=1)]


def _moments(
    X: np.ndarray, training: Training, fold: int, own_shapes: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows = training.rows_of(fold)
    X, targets, weights = X[rows].astype(np.float64), training.targets[rows], training.weights[rows]
    weighted = X * weights[:, None]
    members = targets.T > 0 if own_shapes else [slice(None)]
    squares = np.stack([weighted[member].T @ X[member] for member in members])
    return weights.astype(np.float64) @ targets, targets.T @ weighted, squares


def _fit(counts: np.ndarray, sums: np.ndarray, squares: np.ndarray, variance: float) -> _Classes:
    counts = counts + 1e-3  # a class may lie wholly in the held-out fold
    means, n_columns = sums / counts[:, None], sums.shape[1]
    shrinkage = min(0.5, 0.002 + 0.5 * n_columns / counts.sum())
    shared = (1 - shrinkage) * (squares.sum(axis=0) - means.T @ sums) / counts.sum()
    shared += shrinkage * variance * np.eye(n_columns)
    whiteners = None
    if len(squares) == len(counts):
        prior_rows = (n_columns + 5) / 2
        scatter = squares - means[:, :, None] * sums[:, None, :] + prior_rows * shared
        factors = np.linalg.cholesky(scatter / (counts + prior_rows)[:, None, None])
        whiteners = np.linalg.inv(factors).astype(np.float32)
    directions = np.linalg.solve(shared, means.T).T
    log_priors, means, directions = (
        a.astype(np.float32) for a in (np.log(counts), means, directions)
    )
    return _Classes(log_priors, means, directions, whiteners)
