"""Which rows are most worth a person's time."""

import numpy as np

_N_EXPLORING = 25
_SHARPNESS = 12.0
_LEAST_DOUBT = 1e-3
_SEED = 2**40  # not one that a caller would draw their own rows with
_SIGMAS = 3


def review_order(doubt: np.ndarray, is_open: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return the open rows in the order in which to check them.

    `doubt` is the errors that a row is expected to hold after cleaning, which is what checking it
    removes. The first answers are drawn in proportion to it, which also reaches rows that look
    right, and later ones go almost straight down it. The choice looks at no true label, so what is
    learnt from the answers needs no reweighting. `positions` are the rows' places in the table.
    """
    rows = np.flatnonzero(is_open)
    doubt, luck = doubt[rows], _luck(positions[rows])
    keys = _SHARPNESS * np.log(doubt + 1e-12) + luck
    if (n_exploring := _N_EXPLORING - (len(is_open) - len(rows))) > 0:
        drawn = np.argsort(-np.log(doubt + _LEAST_DOUBT) - luck)[:n_exploring]
        keys[drawn] = keys.max(initial=0) + 1 + doubt[drawn]
    return rows[np.argsort(-keys, kind="stable")]


def were_asked(positions: np.ndarray) -> bool:
    """Tell whether these rows evidently came from `review_order`, which favours the lucky ones."""
    excess = (_luck(positions) - np.euler_gamma).sum()
    return bool(excess > _SIGMAS * np.pi * np.sqrt(len(positions) / 6))


def _luck(positions: np.ndarray) -> np.ndarray:
    """Return a Gumbel draw for each position. It is the same in every fit."""
    return np.random.default_rng(_SEED).gumbel(size=positions.max(initial=0) + 1)[positions]
