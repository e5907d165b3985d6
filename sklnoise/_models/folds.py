"""Decide which rows train the learners, and which rows must be left out together."""

from typing import Any, NamedTuple

import numpy as np

from sklnoise._core.grouping import first_rows, order_by_code, rank_within
from sklnoise._core.threads import map_threads, row_blocks
from sklnoise._models.copies import fingerprints, merge_partitions, near_copy_sets
from sklnoise._models.standardiser import Standardiser

_BLOCK_ROWS = 8192


class Layout(NamedTuple):
    """Nothing here depends on the order of the rows or on the names of the classes."""

    order: np.ndarray
    """The rows, shuffled."""
    training_rows: np.ndarray
    """Sorted by fold."""
    folds: np.ndarray
    n_folds: int
    copy_sets: np.ndarray
    """Rows with the same number are copies of each other."""
    hashes: np.ndarray


def fingerprint_table(X: Any, standardiser: Standardiser, n_jobs: int | None) -> list[np.ndarray]:
    """Return the `fingerprints` of the standardised rows, a block at a time."""
    blocks = row_blocks(X.shape[0], _BLOCK_ROWS)
    parts = map_threads(lambda rows: fingerprints(standardiser.transform(X[rows])), blocks, n_jobs)
    return [np.concatenate(part) for part in zip(*parts, strict=True)]


class FoldFinder:
    """Remembers the fold in which each training row lies."""

    def __init__(self, standardiser: Standardiser, layout: Layout) -> None:
        self.standardiser, self.n_folds = standardiser, layout.n_folds
        self.hashes, first = np.unique(layout.hashes[layout.training_rows], return_index=True)
        self.folds = layout.folds[layout.training_rows[first]]

    def folds_of(self, X: Any, n_jobs: int | None) -> np.ndarray:
        """Give a new row the fold of the training row that it repeats, or else any fold."""
        hashes = fingerprint_table(X, self.standardiser, n_jobs)[0]
        at = np.minimum(np.searchsorted(self.hashes, hashes), len(self.hashes) - 1)
        any_fold = (hashes >> 40).astype(np.intp) % self.n_folds
        return np.where(self.hashes[at] == hashes, self.folds[at], any_fold)


def lay_out(
    X: Any,
    standardiser: Standardiser,
    strata: np.ndarray,
    usable: np.ndarray,
    groups: np.ndarray | None,
    max_training_rows: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Layout:
    """Deal copies and groups whole to folds, which each get a share of each stratum."""
    hashes, positions = fingerprint_table(X, standardiser, n_jobs)
    copy_sets = np.unique(hashes, return_inverse=True)[1]
    examples = first_rows(copy_sets)
    set_ranks = np.empty_like(examples)
    set_ranks[positions[examples].argsort()] = rng.permutation(len(examples))
    copy_sets = set_ranks[copy_sets]
    order = np.empty_like(copy_sets)
    order[rng.permutation(len(order))] = order_by_code(copy_sets)

    training_rows = _stratified_head(order[usable[order]], strata, max_training_rows)
    distinct, at = np.unique(copy_sets[training_rows], return_index=True)
    rows = training_rows[at]
    max_sizes = np.bincount(strata[rows])[strata[rows]] // 3
    near = near_copy_sets(standardiser.transform(X, n_jobs, rows), max_sizes, n_jobs)
    merged = np.arange(len(examples))
    merged[distinct] = distinct[first_rows(near)[near]]
    copy_sets = merged[copy_sets]

    units = copy_sets if groups is None else merge_partitions(groups, copy_sets)
    if groups is not None and np.bincount(units).max() > len(units) / 2:
        units = groups  # common rows chain most groups together, leaving nothing to learn from
    n_folds = 24 if len(training_rows) <= 1000 else 12
    folds = _deal(units, strata, order) % n_folds
    training_rows = training_rows[order_by_code(folds[training_rows])]
    return Layout(order, training_rows, folds, n_folds, copy_sets, hashes)


def _stratified_head(rows: np.ndarray, strata: np.ndarray, n_rows: int) -> np.ndarray:
    """Return the first `n_rows` rows, and enough later ones to give each stratum twenty."""
    return rows[(np.arange(len(rows)) < n_rows) | (rank_within(strata[rows]) < 20)]


def _deal(units: np.ndarray, strata: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Return each row's turn, when the units take turns a stratum at a time."""
    units_in_order, strata_in_order = units[order], strata[order]
    leaders = np.flatnonzero(first_rows(units_in_order)[units_in_order] == np.arange(len(order)))
    leaders = leaders[order_by_code(first_rows(strata_in_order)[strata_in_order[leaders]])]
    turns = np.empty(units.max() + 1, dtype=np.intp)
    turns[units_in_order[leaders]] = np.arange(len(leaders))
    return turns[units]
