"""Find the features of a batch that are not what they were in the fitted table."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from sklnoise._core.batches.changes import LEAST_GAP, describe_move, detached, evidence_of_move
from sklnoise._core.containers import as_dense
from sklnoise._core.data import Features, Target
from sklnoise._core.encoding.strings import Strings
from sklnoise._core.grouping import one_hot, rank_within
from sklnoise._core.threads import row_blocks
from sklnoise._core.wording import listed

_SAMPLE_ROWS = 400
_TESTED_ROWS = 2000
_LEAST_EVIDENCE = 12.0
"""The log-likelihood ratio that proves a change, plus the log of the number of columns."""
_FAR = 3
"""A single cell is unusable this many times the fitted range outside that range."""
_N_STAND_INS = 3
_LEAST_FILLED = 0.1
"""A sparse matrix's column is examined only if this share of it is not zero."""


class Drift(NamedTuple):
    unusable: np.ndarray
    """True for the cells of the watched columns that no label may be changed on the word of."""
    columns: dict[Any, str]
    """For each of the caller's columns that has changed as a whole, how."""

    def notes(self) -> list[str]:
        """Say what was found, and what follows."""
        changes = listed([f"{name!r} {how}" for name, how in self.columns.items()])
        return [
            f"Some features differ from the fitted table's: {changes}. A label is flagged only if "
            "the other columns show it wrong, so errors may be missed."
        ] * bool(changes)


class Profile:
    """A few encoded rows of the fitted table, with every label among them."""

    def __init__(self, features: Features, target: Target) -> None:
        order = np.random.default_rng(0).permutation(len(target.codes))
        kept = np.arange(len(order)) < _SAMPLE_ROWS
        self.exclusive = target.exclusive
        if target.exclusive:
            kept |= rank_within(target.codes[order]) < _N_STAND_INS
        X, encoder, rows = features.numbers, features.encoder, order[kept]
        self.owners: list[Any] = []
        if encoder is None:
            return
        self.watched = _watched(X[rows])
        self.owners = np.array(encoder.owners(X.shape[1]), object)[self.watched].tolist()
        if not self.owners:
            return
        self.dates, self.codes = encoder.date_columns(), target.codes[rows]
        self.X = as_dense(X[rows][:, self.watched])
        self.gaps = _gaps(self.X, features.strings, rows)
        self.low, self.high, self.had_gaps = _extent(X[:, self.watched], features.strings)

    def compare(self, features: Features, codes: np.ndarray, *, as_a_whole: bool) -> Drift | None:
        """Examine each cell, and with `as_a_whole` each column. None if nothing is amiss."""
        if not self.owners:
            return None
        X = as_dense(self._as_fitted(features.numbers)[:, self.watched])
        gaps = _gaps(X, features.strings, slice(None))
        with np.errstate(over="ignore", invalid="ignore"):
            margin = np.where(self.high > self.low, _FAR * (self.high - self.low), np.inf)
            unusable = (self.low - margin > X) | (self.high + margin < X)
        unusable |= gaps & ~self.had_gaps
        changed, columns = self._changed_columns(X, gaps, codes) if as_a_whole else (set(), {})
        unusable[:, [owner in changed for owner in self.owners]] = True
        return Drift(unusable, columns) if unusable.any() else None

    def stand_ins(self, features: Features, codes: np.ndarray, drift: Drift) -> Iterator[Features]:
        """Yield copies of the batch with unusable cells from fitted rows of the same label."""
        donors = np.vstack(
            [
                np.argsort(self._distances(codes[rows]), axis=1, kind="stable")[:, :_N_STAND_INS]
                for rows in row_blocks(len(codes), _TESTED_ROWS)
            ]
        )
        if self.exclusive:  # a class may have fewer rows than that
            donors = np.where(self.codes[donors] == codes[:, None], donors, donors[:, :1])
        # No raw cell of the fitted table is kept, so what reads raw cells must do without.
        is_faulty = [name in drift.columns or name not in self.dates for name in self.owners]
        features = features._replace(misleading=drift.unusable @ np.array(is_faulty))
        if features.strings is not None:
            features = features._replace(strings=features.strings.without(drift.unusable))
        X = self._as_fitted(features.numbers)
        for own in donors.T:
            cells = np.where(drift.unusable, self.X[own], as_dense(X[:, self.watched]))
            yield features._replace(numbers=_with_columns(X, self.watched, cells))

    def _as_fitted(self, X: Any) -> Any:
        return as_dense(X) if isinstance(self.watched, slice) else sparse.csr_array(X)

    def _distances(self, codes: np.ndarray) -> np.ndarray:
        return cdist(*(each.reshape(len(each), -1) for each in (codes, self.codes)), "cityblock")

    def _changed_columns(
        self, X: np.ndarray, gaps: np.ndarray, codes: np.ndarray
    ) -> tuple[set[Any], dict[Any, str]]:
        """Return the columns that have changed, and what the caller should hear of them."""
        rows = slice(None, None, len(X) // _TESTED_ROWS + 1)
        X, gaps, codes = X[rows], gaps[rows], codes[rows]
        new, old = np.where(gaps, np.nan, X), np.where(self.gaps, np.nan, self.X)
        distances = self._distances(codes)
        # Another mix of labels moves the features too, so expect those of rows labelled alike.
        nearest = distances == distances.min(axis=1, keepdims=True)
        weights = (nearest / nearest.sum(axis=1, keepdims=True)).mean(axis=0)
        least = _LEAST_EVIDENCE + np.log(X.shape[1])
        changed, told = set(), {}
        for at in np.flatnonzero(self.high > self.low):
            name, column = self.owners[at], (new[:, at], old[:, at], weights)
            if name in changed or evidence_of_move(*column) <= least:
                continue
            changed.add(name)
            if (gone := gaps[:, at].mean()) > weights @ self.gaps[:, at] + LEAST_GAP:
                told[name] = f"is missing or unreadable in {gone:.0%} of the rows"
            elif name not in self.dates:  # later dates are no fault of the batch
                told[name] = describe_move(*column)

        sound = [at for at, name in enumerate(self.owners) if name not in changed]
        names = list(dict.fromkeys(self.owners))
        number = {name: at for at, name in enumerate(names, start=1)}
        now, before = self._label_columns(codes), self._label_columns(self.codes)
        owners = np.array([0] * now.shape[1] + [number[self.owners[at]] for at in sound])
        tables = np.c_[now, new[:, sound]], np.c_[before, old[:, sound]]
        for at in detached(*tables, weights, owners, least):
            told[names[at - 1]] = "no longer goes with the rest of its row, as after a bad join"
        return changed | told.keys(), told

    def _label_columns(self, codes: np.ndarray) -> np.ndarray:
        return codes[:, None] == np.unique(self.codes) if self.exclusive else np.c_[codes]


def _watched(X: Any) -> np.ndarray | slice:
    if not sparse.issparse(X):
        return slice(None)
    return np.flatnonzero(np.bincount(X.indices) >= _LEAST_FILLED * X.shape[0])


def _with_columns(X: Any, columns: np.ndarray | slice, cells: np.ndarray) -> Any:
    """Return a copy of X with these cells in the columns that `_watched` chose."""
    if isinstance(columns, slice):
        return cells
    rest = X.copy()
    rest.data[np.isin(rest.indices, columns)] = 0
    return rest + sparse.csr_array(cells) @ one_hot(columns, X.shape[1])


def _gaps(X: np.ndarray, strings: Strings | None, rows: slice | np.ndarray) -> np.ndarray:
    """Mark the missing cells of these encoded `rows`. Blank text is encoded as numbers."""
    return np.isnan(X) if strings is None else np.isnan(X) | strings.spread(strings.blanks[rows])


def _extent(X: Any, strings: Strings | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each column's least and greatest value, and whether it has a missing cell."""
    if sparse.issparse(X):
        low, high, least = (as_dense(each).ravel() for each in (X.nanmin(0), X.nanmax(0), X.min(0)))
        return low, high, np.isnan(least)
    blank = strings is not None and strings.spread(strings.blanks.sum(axis=0) > 0)
    return np.fmin.reduce(X), np.fmax.reduce(X), np.isnan(X.min(axis=0)) | blank
