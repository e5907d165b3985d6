"""Turn a fitted cleaner's verdict into training data: relabel, drop or weight."""

from typing import Any, NamedTuple

import numpy as np

from sklnoise._core.containers import take_rows, with_labels_of, with_tags
from sklnoise._core.labels import read_tags

ACTIONS = ("relabel", "drop", "weight")
WEIGHT_COLUMN = "label_weight"
"""The column that "weight" adds to a file or a partitioned table."""


class Cleaned(NamedTuple):
    """Training data after cleaning, in the caller's containers."""

    X: Any
    y: Any
    kept_rows: np.ndarray | None = None
    """With "drop": the positions of the rows that remain."""
    weights: np.ndarray | None = None
    """With "weight": a factor for each row's sample weight."""


def apply_action(cleaner: Any, X: Any, y: Any) -> Cleaned:
    """Apply `cleaner.action` to the X and y that the cleaner was fitted on."""
    if cleaner.action == "relabel":
        if cleaner.labels_.ndim == 2:
            return Cleaned(X, with_tags(y, cleaner.labels_))
        return Cleaned(X, with_labels_of(y, cleaner._source_rows))

    flagged, score = cleaner.noise_mask_, cleaner.noise_score_
    if flagged.ndim == 2:
        flagged, score = _flag_whole_rows(flagged, score, read_tags(y, len(flagged)).present)
    if cleaner.action == "weight":
        return Cleaned(X, y, weights=np.where(flagged, 1.0 - score, 1.0))
    kept_rows = np.flatnonzero(~flagged)
    return Cleaned(take_rows(X, kept_rows), take_rows(y, kept_rows), kept_rows=kept_rows)


def spare_each_value(
    flagged: np.ndarray, score: np.ndarray, present: np.ndarray
) -> list[tuple[int, int]]:
    """Return the (row, column) cells to unflag so that no column loses all its ones or zeros."""
    spared = []
    for holders in (present, ~present):
        for column in np.flatnonzero(holders.any(axis=0) & ~(holders & ~flagged).any(axis=0)):
            rows = np.flatnonzero(holders[:, column])
            spared.append((int(rows[score[rows, column].argmin()]), int(column)))
    return spared


def _flag_whole_rows(
    cell_flagged: np.ndarray, cell_score: np.ndarray, present: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Judge a row by its most suspect flagged cell."""
    flagged = np.count_nonzero(cell_flagged, axis=1) > 0
    score = np.where(cell_flagged, cell_score, 0.0).max(axis=1)
    across_columns = np.broadcast_to(score[:, None], present.shape)
    for row, _ in spare_each_value(flagged[:, None], across_columns, present):
        flagged[row] = False
    return flagged, score
