"""The records of a report, and the counting behind them."""

from typing import Any, NamedTuple

import numpy as np

from sklnoise._core.data import Target
from sklnoise._core.grouping import first_rows


class Suspect(NamedTuple):
    """A label that may be wrong.

    Attributes
    ----------
    row : object
        The row's entry in the index of the DataFrame, or else its position.
    tag : object
        The tag in doubt, or None if each row has one class.
    given, suggested : object
        Two classes; for a tag, ``"present"`` and ``"absent"`` in either order.
    probability : float
        The cleaner's `noise_score_`. For `LabelCleaner`, the probability that `given` is wrong.
    flagged : bool
        Whether the cleaner would act on it.
    similar : tuple
        The nearest unflagged rows that have the suggested label, named as in `row`.
    position : int
        The row's position, from 0.
    similar_positions : tuple of int
        The positions of the similar rows.
    remark : str
        For a number or a grade, what was expected and how it probably slipped.
    """

    row: Any
    tag: Any
    given: Any
    suggested: Any
    probability: float
    flagged: bool
    similar: tuple[Any, ...]
    position: int
    similar_positions: tuple[int, ...]
    remark: str = ""


class ClassNoise(NamedTuple):
    """How many `rows` have a label, how many of those are `flagged`, and how many it would gain."""

    label: Any
    rows: int
    flagged: int
    gained: int


class Confusion(NamedTuple):
    """How many `rows` are `given` one label and should probably have another."""

    given: Any
    suggested: Any
    rows: int


class Conflict(NamedTuple):
    """Rows that have the same features, and their labels, which differ."""

    rows: tuple[Any, ...]
    labels: tuple[Any, ...]


def count_changes(
    target: Target, suggested: np.ndarray
) -> tuple[list[ClassNoise], list[Confusion]]:
    """Return the noise in each label and the confused pairs, both with the worst first."""
    if not (names := target.titles):
        return [], []
    changed = (suggested != target.codes).reshape(len(suggested), -1).any(axis=1)
    change = target.indicators(suggested[changed]) - target.indicators(target.codes[changed])
    lost, gained = (change < 0).astype(np.int64), (change > 0).astype(np.int64)
    sizes = np.bincount(target.indicators(target.codes).indices, minlength=len(names))
    counts = (each.tolist() for each in (sizes, lost.sum(axis=0), gained.sum(axis=0)))
    classes = list(map(ClassNoise, names, *counts, strict=True))
    pairs = (lost.T @ gained).tocoo()
    return sorted(classes, key=lambda each: -each.flagged / max(each.rows, 1)), [
        Confusion(names[pairs.row[at]], names[pairs.col[at]], int(pairs.data[at]))
        for at in np.lexsort((pairs.col, pairs.row, -pairs.data))
    ]


def conflicting_rows(twins: np.ndarray, codes: np.ndarray) -> list[np.ndarray]:
    """Return the sets of twins whose labels differ, the largest first."""
    first_twin = first_rows(twins)[twins]
    differs = (codes != codes[first_twin]).reshape(len(codes), -1).any(axis=1)
    rows = np.flatnonzero(np.isin(twins, twins[differs]))
    if not len(rows):
        return []
    rows = rows[np.argsort(first_twin[rows], kind="stable")]
    return sorted(np.split(rows, np.flatnonzero(np.diff(twins[rows])) + 1), key=len, reverse=True)
