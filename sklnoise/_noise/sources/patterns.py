"""Find the sources that seem to mistake one class for another.

Models trained on such a source's labels half believe them, and its rate then looks ordinary.
"""

import numpy as np
from scipy.special import bdtrc

from sklnoise._core.data.votes import Votes
from sklnoise._core.grouping import n_sharing, one_hot

_MIN_ROWS = 8
_LEAST_EXCESS = 0.1
_FALSE_ALARMS = 0.01


def with_a_pattern(votes: Votes, counted: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """Mark each source that gives one label to unusually many rows that look like one other class.

    They must be unusually many among its rows with that look, even for their held-out chances,
    and among its rows with that label. Harder rows explain only the second, and a mix the first.
    """
    rows, labels, sources = (each[counted] for each in (votes.rows, votes.labels, votes.sources))
    looks, n_classes = held_out.argmax(axis=1)[rows], held_out.shape[1]
    marked = np.zeros(len(votes.sizes), dtype=bool)
    if not len(rows):
        return marked

    count = n_sharing(sources, looks, labels)
    tested = (count >= _MIN_ROWS) & (looks != labels)
    if not tested.any():
        return marked
    elsewhere, n_tests = n_sharing(looks, labels) - count, len(marked) * n_classes * (n_classes - 1)
    sets = np.unique(sources * n_classes + looks, return_inverse=True)[1]
    chances = one_hot(sets, int(sets.max()) + 1).T @ held_out[rows] / np.bincount(sets)[:, None]
    for key, least in (looks, chances[sets, labels]), (labels, 0):
        size = n_sharing(sources, key)
        usual = np.maximum((elsewhere + 1) / (n_sharing(key) - size + 2), least)
        is_rare = bdtrc(count - 1, size, usual) * n_tests < _FALSE_ALARMS
        tested &= is_rare & (count / size > usual + _LEAST_EXCESS)
    marked[sources[tested]] = True
    return marked
