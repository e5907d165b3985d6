"""Grow trees so that each fold has some that never saw it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sklnoise._core.threads import map_threads
from sklnoise._models.learners.training import Training

_TREES_A_ROUND = 4

Grow = Callable[[np.ndarray, np.random.Generator], tuple[np.ndarray, ...]]
"""From a mask of the rows in the bag to a tree's arrays."""


class Trees(NamedTuple):
    arrays: list[np.ndarray]
    """Those of all trees, joined: joblib stores and loads each array by itself."""
    starts: np.ndarray
    """Where each tree begins in each array. The last row holds the arrays' lengths."""
    of_fold: list[np.ndarray]
    """The trees that each fold was denied to."""


def grow_out_of_bag(
    grow: Grow,
    training: Training,
    n_rounds: int,
    max_rows: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Trees:
    """Deal the folds to four trees a round. A row's weight is its chance of being in a bag."""
    n_rows, share_allowed = len(training.folds), 1 - 1 / _TREES_A_ROUND
    chance = training.weights * min(1.0, max_rows / (share_allowed * n_rows))

    def grow_one(plan: tuple[np.ndarray, np.random.Generator]) -> tuple[np.ndarray, ...]:
        denied, rng = plan
        return grow(~denied[training.folds] & (rng.random(n_rows, np.float32) < chance), rng)

    deals = [rng.permutation(training.n_folds) % _TREES_A_ROUND for _ in range(n_rounds)]
    denials = [deal == tree for deal in deals for tree in range(_TREES_A_ROUND)]
    trees = map_threads(grow_one, zip(denials, rng.spawn(len(denials)), strict=True), n_jobs)
    return Trees(
        [np.concatenate(parts) for parts in zip(*trees, strict=True)],
        np.pad([list(map(len, tree)) for tree in trees], [(1, 0), (0, 0)]).cumsum(axis=0),
        list(map(np.flatnonzero, np.transpose(denials))),
    )
