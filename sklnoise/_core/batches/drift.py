"""Find the features of a batch that are not what they were in the fitted table."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import xlogy

from sklnoise._core.containers import as_dense
from sklnoise._core.data import Features, Target
from sklnoise._core.encoding.strings import Strings
from sklnoise._core.grouping import rank_within
from sklnoise._core.threads import row_blocks
from sklnoise._core.wording import listed

_SAMPLE_ROWS = 400
_TESTED_ROWS = 2000
_CUTS = np.linspace(0, 1, 9)
_LEAST_GAP = 0.3
"""A column has moved if this share of the batch, or more, has crossed one of the cuts."""
_LEAST_EVIDENCE = 12.0
"""And if the log-likelihood ratio for that passes this, plus the log of the number of columns."""
_LEAST_FACTOR = 1.5
_FAR = 3
"""A single cell is unusable this many times the fitted range outside that range."""
N_STAND_INS = 3
_MOST_SPARSE_COLUMNS = 512


class Drift(NamedTuple):
    numbers: np.ndarray
    """The batch's encoded cells."""
    unusable: np.ndarray
    """True for the encoded cells that no label may be changed on the word of."""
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
            kept |= rank_within(target.codes[order]) < N_STAND_INS
        X, encoder = features.numbers, features.encoder
        is_wide = sparse.issparse(X) and X.shape[1] > _MOST_SPARSE_COLUMNS
        self.owners = [] if encoder is None or is_wide else encoder.owners(X.shape[1])
        if encoder is not None and self.owners:
            self.dates, self.codes = encoder.date_columns(), target.codes[order[kept]]
            self.X = as_dense(X[order[kept]])
            self.gaps = _gaps(self.X, features.strings, order[kept])
            self.low, self.high, self.had_gaps = _extent(X, features.strings)

    def compare(self, features: Features, codes: np.ndarray, *, as_a_whole: bool) -> Drift | None:
        """Examine each cell, and with `as_a_whole` each column. None if nothing is amiss."""
        if not self.owners:
            return None
        X = as_dense(features.numbers)
        gaps = _gaps(X, features.strings, slice(None))
        with np.errstate(over="ignore", invalid="ignore"):
            margin = np.where(self.high > self.low, _FAR * (self.high - self.low), np.inf)
            unusable = (self.low - margin > X) | (self.high + margin < X)
        unusable |= gaps & ~self.had_gaps
        changed, columns = self._changed_columns(X, gaps, codes) if as_a_whole else (set(), {})
        unusable[:, [owner in changed for owner in self.owners]] = True
        return Drift(X, unusable, columns) if unusable.any() else None

    def stand_ins(self, codes: np.ndarray, drift: Drift) -> list[np.ndarray]:
        """Return copies of the batch with unusable cells from fitted rows of the same label."""
        donors = np.vstack(
            [
                np.argsort(self._distances(codes[rows]), axis=1, kind="stable")[:, :N_STAND_INS]
                for rows in row_blocks(len(codes), _TESTED_ROWS)
            ]
        )
        if self.exclusive:  # a class may have fewer rows than that
            donors = np.where(self.codes[donors] == codes[:, None], donors, donors[:, :1])
        return [np.where(drift.unusable, self.X[own], drift.numbers) for own in donors.T]

    def _distances(self, codes: np.ndarray) -> np.ndarray:
        return cdist(*(each.reshape(len(each), -1) for each in (codes, self.codes)), "cityblock")

    def _changed_columns(
        self, X: np.ndarray, gaps: np.ndarray, codes: np.ndarray
    ) -> tuple[set[Any], dict[Any, str]]:
        """Return the columns that have changed, and what the caller should hear of them."""
        rows = slice(None, None, len(X) // _TESTED_ROWS + 1)
        X, gaps, distances = (
            np.where(gaps[rows], np.nan, X[rows]),
            gaps[rows],
            self._distances(codes[rows]),
        )
        # Another mix of labels moves the features too, so expect those of rows labelled alike.
        nearest = distances == distances.min(axis=1, keepdims=True)
        weights = (nearest / nearest.sum(axis=1, keepdims=True)).mean(axis=0)
        least = _LEAST_EVIDENCE + np.log(X.shape[1])
        changed, told = set(), {}
        for at in np.flatnonzero(self.high > self.low):
            name, new, old = (
                self.owners[at],
                X[:, at],
                np.where(self.gaps[:, at], np.nan, self.X[:, at]),
            )
            if name in changed or _evidence(new, old, weights) <= least:
                continue
            changed.add(name)
            if (gone := gaps[:, at].mean()) > weights @ self.gaps[:, at] + _LEAST_GAP:
                told[name] = f"is missing or unreadable in {gone:.0%} of the rows"
            elif name not in self.dates:  # later dates are no fault of the batch
                told[name] = _describe(new, old, weights)
        return changed, told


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


def _evidence(new: np.ndarray, old: np.ndarray, weights: np.ndarray) -> float:
    """Return the two-sample log-likelihood ratio at the cut, or for gaps, where it is greatest."""
    cuts = np.quantile(np.nan_to_num(old[weights > 0], nan=np.inf), _CUTS, method="lower")[:, None]
    now, before = (np.vstack([each < cuts, each <= cuts, np.isnan(each)]) for each in (new, old))
    shares = np.array([now.mean(axis=1), np.clip(before @ weights, 0, 1)])
    sizes = np.array([len(new), 1 / (weights @ weights)])
    pooled = np.clip(sizes @ shares / sizes.sum(), 1e-12, 1 - 1e-12)
    ratios = sizes @ (
        xlogy(shares, shares / pooled) + xlogy(1 - shares, (1 - shares) / (1 - pooled))
    )
    return float(ratios.max(where=abs(shares[0] - shares[1]) > _LEAST_GAP, initial=0))


def _describe(new: np.ndarray, old: np.ndarray, weights: np.ndarray) -> str:
    known = weights * ~np.isnan(old)
    factor = np.nanmean(abs(new)) * known.sum() / (known @ np.nan_to_num(abs(old)) or np.inf)
    is_scaled = factor > 0 and max(factor, 1 / factor) > _LEAST_FACTOR
    spread_follows = is_scaled and 0.5 < np.nanstd(new) / (factor * np.nanstd(old) or np.inf) < 2
    if spread_follows and len(np.unique(old)) > 2:
        rounded = float(f"{max(factor, 1 / factor):.2g}")
        size = f"{rounded:g} times {'as large' if factor > 1 else 'smaller'}"
        return f"seems to be in other units (about {size})"
    return "has shifted"
