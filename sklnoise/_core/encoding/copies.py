"""Find the columns that give the label away. Beside one, every label looks right."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from sklnoise._core.encoding.table import Column, Text
from sklnoise._core.grouping import first_rows

_MIN_EVIDENCE = 10
"""Fewer agreeing rows than this may agree by chance."""
_MIN_SHARE_TOLD_APART = 0.95
_MAX_STALE_SHARE = 0.01
_MAX_LEVELS = 64
_N_PROBED = 64


def copies_of_labels(columns: Mapping[int, Column], codes: np.ndarray) -> set[int]:
    """Return the columns that restate the class `codes`: renamed, one-hot, or split finer."""
    sizes = np.bincount(codes)
    if len(sizes) < 2 or len(codes) - len(sizes) < _MIN_EVIDENCE:
        return set()
    by_class = {
        position: values
        for position, column in columns.items()
        if (values := _value_of_each_class(_as_numbers(column), codes, len(sizes))) is not None
    }
    copies = set(by_class) if by_class and _tell_apart(list(by_class.values()), sizes) else set()
    if len(codes) - sizes.max() >= _MIN_EVIDENCE:
        texts = {at: column for at, column in columns.items() if isinstance(column, Text)}
        copies |= {at for at, text in texts.items() if _n_unexplained(text, codes) == 0}
    return copies


def stale_copies_of_labels(columns: Mapping[int, Column], codes: np.ndarray) -> set[int]:
    """Return the columns that have a value for each class, and give all but a very few labels.

    That is how an old copy looks once a few labels are corrected, and it would undo just those.
    """
    return {
        at
        for at, share in near_copies_of_labels(columns, codes).items()
        if 1 - _MAX_STALE_SHARE < share < 1 and _n_values(columns[at]) == codes.max() + 1
    }


def near_copies_of_labels(columns: Mapping[int, Column], codes: np.ndarray) -> dict[int, float]:
    """Return the columns that give nearly every label, with the share that each gives.

    Such a column may derive from the labels, or be the best evidence against those that differ.
    """
    allowed = 0.05 * (len(codes) - np.bincount(codes).max())
    misses = {at: _n_unexplained(column, codes) for at, column in columns.items()}
    return {at: 1 - n / len(codes) for at, n in misses.items() if n is not None and n < allowed}


def copies_of_tags(columns: Mapping[int, Column], present: np.ndarray) -> set[int]:
    """Return the columns that restate one tag, or spell out each row's set of tags."""
    n_with = present.sum(axis=0)
    common = np.minimum(n_with, len(present) - n_with) >= _MIN_EVIDENCE
    patterns = {(tag == tag[0]).tobytes() for tag in present.T[common]}
    copies = set()
    for position, column in columns.items():
        values = column.codes if isinstance(column, Text) else column
        same = values == values[0]
        if same.tobytes() in patterns and np.ptp(values[~same].astype(float)) == 0:
            copies.add(position)
    texts = {at: column for at, column in columns.items() if isinstance(column, Text)}
    if texts:
        tag_sets = np.unique(np.packbits(present, axis=1), axis=0, return_inverse=True)[1].ravel()
        copies.update(*(copies_of_labels({at: text}, tag_sets) for at, text in texts.items()))
    return copies


def copies_of_numbers(columns: Mapping[int, Column], values: np.ndarray) -> set[int]:
    """Return the columns that restate a numeric target: in other units, rounded or as a log."""
    order = np.argsort(values)
    rises = np.diff(values[order]) > 0

    def follows(column: np.ndarray) -> bool:
        steps = np.diff(column[order].astype(float))
        rising, falling = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
        enough = max(_MIN_EVIDENCE, rises.sum() / 2)
        return bool(
            not (rising and falling)
            and rising + falling > enough
            and not (abs(steps[~rises]) > 0).any()
        )

    probed = order[:: 1 + len(order) // _N_PROBED]
    numeric = {at: c for at, c in columns.items() if not isinstance(c, Text)}
    steps = {at: np.diff(column[probed].astype(float)) for at, column in numeric.items()}
    one_way = [at for at in numeric if not ((steps[at] > 0).any() and (steps[at] < 0).any())]
    return {at for at in one_way if follows(numeric[at])}


def copies_in_matrix(X: Any, target: np.ndarray) -> set[int]:
    """Return the columns of a dense or CSR matrix that restate the labels or all the tags."""
    if target.dtype.kind == "f":
        return set() if sparse.issparse(X) else copies_of_numbers(dict(enumerate(X.T)), target)
    if target.ndim == 2:
        if sparse.issparse(X):
            return set()
        # In a wide binary matrix a feature may well coincide with one tag.
        binary = np.isin(X[:_N_PROBED], (0, 1)).all(axis=0)
        copies = copies_of_tags({int(at): X[:, at] for at in np.flatnonzero(binary)}, target)
        return copies if len(copies) >= target.shape[1] else set()

    first_of_class = first_rows(target)[target]
    if sparse.issparse(X):
        varies = np.bincount((X - X[first_of_class]).nonzero()[1], minlength=X.shape[1]) > 0
        candidates = np.intersect1d(np.flatnonzero(~varies), X.indices)
        columns = X[:, candidates].T.toarray() if len(candidates) <= 2 * _MAX_LEVELS else ()
        return copies_of_labels(dict(zip(candidates.tolist(), columns, strict=False)), target)
    rows = np.linspace(0, len(X) - 1, _N_PROBED).astype(int)
    probed, expected = X[rows], X[first_of_class[rows]]
    candidates = np.flatnonzero(~((probed < expected) | (probed > expected)).any(axis=0))
    copies = copies_of_labels({int(at): X[:, at] for at in candidates}, target)
    return copies | stale_copies_of_labels({int(at): X[:, at] for at in _steady(X, target)}, target)


def _steady(X: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return the columns with one usual value in the largest class and another in the next."""
    largest = np.argsort(-np.bincount(codes, minlength=2))[:2]
    samples = [X[np.flatnonzero(codes == code)[:_N_PROBED]] for code in largest]
    if not len(samples[1]):
        return np.empty(0, dtype=int)
    usual = [np.sort(sample, axis=0)[len(sample) // 2] for sample in samples]
    shares = [(sample == value).mean(axis=0) for sample, value in zip(samples, usual, strict=True)]
    return np.flatnonzero((usual[0] != usual[1]) & (np.minimum(*shares) > 0.5))


def _n_values(column: Column) -> int:
    return len(column.levels if isinstance(column, Text) else np.unique(column))


def _as_numbers(column: Column) -> np.ndarray:
    if not isinstance(column, Text):
        return column
    blank = np.array([not level for level in column.levels])
    return np.where(blank[column.codes], np.nan, column.codes)


def _value_of_each_class(
    values: np.ndarray, codes: np.ndarray, n_classes: int
) -> np.ndarray | None:
    """Return the one value that the column takes in each class, if it does and they differ."""
    by_class = np.full(n_classes, np.nan)
    for rows in (slice(_N_PROBED), slice(None)):  # most columns fail on the first few rows
        known = ~np.isnan(values[rows])
        classes, seen = codes[rows][known], values[rows][known]
        by_class[classes] = seen
        if (by_class[classes] != seen).any():
            return None
    if len(seen) - n_classes < _MIN_EVIDENCE or len(np.unique(by_class)) == 1:
        return None
    return np.nan_to_num(by_class, nan=np.inf)


def _tell_apart(by_class: list[np.ndarray], sizes: np.ndarray) -> bool:
    """Say whether the columns together give the class. One class's own trait is no copy."""
    lookalikes = np.unique(np.column_stack(by_class), axis=0, return_inverse=True)[1].ravel()
    largest = np.zeros(len(sizes), dtype=int)
    np.maximum.at(largest, lookalikes, sizes)
    return largest.sum() - sizes.max() >= _MIN_SHARE_TOLD_APART * (sizes.sum() - sizes.max())


def _n_unexplained(column: Column, codes: np.ndarray) -> int | None:
    """Count the rows off their level's usual label; None if the levels are too many to say."""
    most = min(_MAX_LEVELS, len(codes) // 5)
    if isinstance(column, Text):
        levels = column.codes
    elif len(np.unique(column[: 4 * _MAX_LEVELS])) <= most:
        levels = np.unique(column, return_inverse=True)[1]
    else:
        return None
    n_levels, n_classes = levels.max() + 1, codes.max() + 1
    if n_levels > most:
        return None
    counts = np.bincount(levels * n_classes + codes, minlength=n_levels * n_classes)
    return len(codes) - int(counts.reshape(n_levels, n_classes).max(axis=1).sum())
