"""Turn the caller's columns into the few dense views that the learners work on."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from sklnoise._core.containers import as_dense
from sklnoise._models.learners.training import Training
from sklnoise._models.ordinals import LEAST_ROWS, Ordinals
from sklnoise._models.relevance import coarseness, column_relevance
from sklnoise._models.standardiser import MAX_NARROW_COLUMNS, take_columns

_MAX_RELEVANT_COLUMNS = 256
_MAX_COMPONENTS = 100
_MAX_COMPACT_COLUMNS = 48
_MAX_WIDE_COEFFICIENTS = 10_000_000
_SAMPLE_ROWS = 5000


class Views(NamedTuple):
    """The same rows, seen in several ways."""

    plain: np.ndarray
    """Every column; for a wide table, its leading components."""
    relevant: np.ndarray
    """The columns that speak of the labels, stretched by how much."""
    compact: np.ndarray
    """`plain` in at most a few dozen dimensions."""
    wide: Any
    """For a wide table, its columns with rows of about unit length. Otherwise None."""
    ordinal: np.ndarray
    """`plain`; but in a long table, a small category is one column."""


class Viewer:
    """Learns the views from standardised training rows."""

    def __init__(
        self,
        X: Any,
        training: Training,
        rng: np.random.Generator,
        categories: np.ndarray | None = None,
    ) -> None:
        self.columns = _varying_columns(X, training.targets.shape[1])
        X = take_columns(X, self.columns)
        self.is_wide = sparse.issparse(X) or X.shape[1] > MAX_NARROW_COLUMNS
        if sparse.issparse(X):
            rows_using = np.bincount(X.indices, minlength=X.shape[1])
            self.rarity = np.log((1 + X.shape[0]) / (1 + rows_using), dtype=np.float32) + 1
        X = self._even_rows(X)

        # Among many columns, chance alone reaches further.
        sigmas = np.sqrt(2 * np.log(X.shape[1] + 1)) if self.is_wide else 1.5
        relevance = column_relevance(X, training, sigmas)
        best = np.argsort(-relevance, kind="stable")[:_MAX_RELEVANT_COLUMNS]
        self.relevant = np.sort(best[relevance[best] > 0])
        self.stretch = relevance[self.relevant] ** 0.4

        sample = X[:: max(1, X.shape[0] // _SAMPLE_ROWS)]
        self.coarseness = coarseness(as_dense(sample[:, self.relevant]), relevance[self.relevant])
        self.axes = self.ordinals = None
        if categories is not None and not self.is_wide and len(X) >= LEAST_ROWS:
            self.ordinals = Ordinals(sample, categories[self.columns])
        if self.is_wide:
            seed = int(rng.integers(2**31))
            self.axes = randomized_svd(sample, _MAX_COMPONENTS, n_iter=2, random_state=seed)[2].T
        elif X.shape[1] > _MAX_COMPACT_COLUMNS:
            self.axes = np.linalg.eigh(sample.T @ sample)[1][:, : -_MAX_COMPACT_COLUMNS - 1 : -1]

    def transform(self, X: Any) -> Views:
        X = self._even_rows(take_columns(X, self.columns))
        relevant = as_dense(take_columns(X, self.relevant)) * self.stretch
        if self.is_wide:
            plain = X @ self.axes
            return Views(plain, relevant, plain[:, :_MAX_COMPACT_COLUMNS], X, plain)
        ordinal = X if self.ordinals is None else self.ordinals.transform(X)
        return Views(X, relevant, X if self.axes is None else X @ self.axes, None, ordinal)

    def _even_rows(self, X: Any) -> Any:
        if sparse.issparse(X):  # as for words: damp repeats, favour rare ones, ignore length
            damped = np.sign(X.data) * np.sqrt(np.abs(X.data)) * self.rarity[X.indices]
            return normalize(sparse.csr_array((damped, X.indices, X.indptr), shape=X.shape))
        return X / np.float32(np.sqrt(X.shape[1])) if self.is_wide else X


def _varying_columns(X: Any, n_classes: int) -> np.ndarray:
    if sparse.issparse(X):
        rows_using = np.bincount(X.indices, minlength=X.shape[1])
        common = np.argsort(-rows_using, kind="stable")[: _MAX_WIDE_COEFFICIENTS // n_classes]
        columns = np.sort(common[rows_using[common] > 1])
    else:
        columns = np.flatnonzero(np.ptp(X, axis=0) > 0)
    return columns if len(columns) else np.arange(1)
