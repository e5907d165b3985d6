"""Turn a cleaner's result into training data: relabel, drop or weight."""

from typing import Any, NamedTuple

import numpy as np

from sklnoise._core.containers import take_rows
from sklnoise._core.data import Result, Target

HARD_ACTIONS = ("relabel", "drop", "weight")
ACTIONS = ("auto", "soft", *HARD_ACTIONS)
"""Under the first two the labels are those of "relabel", and a host also reads `soft_targets`."""
WEIGHT_COLUMN = "label_weight"
"""The column that "weight" adds to a file or a partitioned table."""


class Outcome(NamedTuple):
    """What becomes of each labelled row."""

    codes: np.ndarray
    dropped: np.ndarray
    weights: np.ndarray | None = None


class Cleaned(NamedTuple):
    """Training data after cleaning, in the caller's containers."""

    X: Any
    y: Any
    kept_rows: np.ndarray | None = None
    """If any may be left out: the positions of the rows that remain."""
    weights: np.ndarray | None = None
    """With "weight": a factor for each row's sample weight."""


def act(action: str, target: Target, result: Result) -> Outcome:
    """Apply an action. A label that a person corrected is replaced, whatever the action."""
    none = np.zeros(len(target.codes), dtype=bool)
    if action not in ("drop", "weight"):
        return Outcome(result.codes, none)
    answered = np.zeros_like(result.flagged) if result.answered is None else result.answered
    codes = np.where(answered, result.codes, target.codes)
    flagged, score = target.by_row(result.flagged & ~answered, result.score)
    if action == "weight":
        return Outcome(codes, none, np.where(flagged, 1.0 - score, 1.0))
    return Outcome(codes, flagged)


def apply_action(cleaner: Any, X: Any, y: Any) -> Cleaned:
    """Apply `cleaner.action` to the X and y that the cleaner was fitted on, with one label a row.

    Rows without a label are left out.
    """
    target, result = cleaner.target_, cleaner.result_
    codes, dropped, weights = act(cleaner.action, target, result)
    y = target.write(y, codes)
    if cleaner.action != "drop" and len(target.rows) == target.n_rows:
        return Cleaned(X, y, weights=weights)
    kept = np.flatnonzero(~dropped)
    kept_rows = target.rows[kept]
    X = None if X is None else take_rows(X, kept_rows)  # annotators need no features
    return Cleaned(X, take_rows(y, kept), kept_rows, weights)
