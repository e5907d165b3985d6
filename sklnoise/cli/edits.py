"""From the cleaned labels to the cells to rewrite."""

from typing import Any, NamedTuple

import numpy as np

from sklnoise._core.data import Target
from sklnoise.cli.job import Job
from sklnoise.io import Changes


class Outcome(NamedTuple):
    """What becomes of each labelled row. `decided` and `score` have the shape of `codes`."""

    target: Target
    codes: np.ndarray
    dropped: np.ndarray
    decided: np.ndarray
    score: np.ndarray
    added: dict[str, np.ndarray]
    """New columns, with a number for every row of the file."""
    causes: dict[int, str]
    """What the cleaner says went wrong in some rows of the file."""

    def relabelled_in_new_column(self) -> np.ndarray:
        """Return the rows of the file whose label changes, if no cell of theirs is to show it."""
        if self.target.new_column is None:
            return self.target.rows[:0]
        return self.target.rows[(self.codes != self.target.codes) & ~self.dropped]


def plan_changes(job: Job, outcome: Outcome, *, unify_spelling: bool) -> Changes:
    """Return the changes that make the file agree with `outcome`."""
    target, columns = outcome.target, job.columns.labels
    dropped = target.spread(outcome.dropped, False)
    cells: dict[int, dict[int, Any]] = {}
    for row, column, value in target.edits(columns, outcome.codes, unify_spelling):
        at = job.columns.in_target[column]
        if isinstance(value, int | float) and outcome.decided[target.rows.searchsorted(row)].any():
            value = job.source.unrounded(at, value)
        if not dropped[row]:
            cells.setdefault(row, {})[at] = value
    added = outcome.added
    if target.new_column is not None:
        labels = np.full(target.n_rows, "", dtype=object)
        labels[target.rows] = np.array(list(map(str, target.titles)), dtype=object)[outcome.codes]
        added = {target.new_column: labels} | added
    return Changes(cells, target.rows[outcome.dropped], added)
