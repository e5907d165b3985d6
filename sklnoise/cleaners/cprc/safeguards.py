"""What keeps CPRC from overwriting right labels. None of this is in the paper.

The paper's loop hears only high-confidence rows, so wherever a class has none it is overwritten.
Both safeguards read the given labels of all of a row's neighbours instead.
"""

from typing import NamedTuple

import numpy as np

from sklnoise._core.grouping import rank_within
from sklnoise._core.threads import map_threads, row_blocks
from sklnoise._kernels.propagation import Links, weigh_support

_BLOCK_ROWS = 16_384
_RANK_DECAY = 8
_CLASS_ROWS_PER_DECAY = 4
_PRIOR_ROWS = 8
_LISTENERS_SHARE = 0.75
"""A row far from a tight class lists only that class, but is not listed by it: that counts more."""
_OWN_VOTE = 0.5
_LOWEST_ODDS, _HIGHEST_ODDS = 1.4, 6
_ODDS_UNDER_OVERLAP = 9.0
"""Only nearly unanimous neighbours reach these."""
_LEAST_LEAD = 0.3
_LEAST_PERSISTENCE = 0.7
_SIGMAS_UNDER_PERSISTENCE = 1.5
_CLEAREST_SHARE = 0.5
_SEEDED_SHARE = 0.25
_SIGMAS_OVER_CHANCE = 3


class Support(NamedTuple):
    """Rank-weighted votes of each row's neighbours, in both directions, for their given labels."""

    own: np.ndarray
    """The votes for the row's own label."""
    rival: np.ndarray
    """The votes for the best other label, which is `rival_labels`."""
    total: np.ndarray
    listeners: np.ndarray
    """The part of `total` that comes from rows that list this one as a neighbour."""
    rival_labels: np.ndarray

    def suspicion(self) -> np.ndarray:
        """Return the rival's share of the votes for either label."""
        return self.rival / (self.rival + self.own + _OWN_VOTE)


def measure_support(links: Links, labels: np.ndarray, n_jobs: int | None) -> Support:
    """Count the votes around every row."""
    n_classes = int(labels.max()) + 1
    # Where classes are small, only the first few neighbours can be of a row's own class.
    reach = np.clip(len(labels) / n_classes / _CLASS_ROWS_PER_DECAY, 1, _RANK_DECAY)
    decay = np.exp(-np.arange(links.neighbors.shape[1]) / reach)
    weights = np.outer([1 - _LISTENERS_SHARE, _LISTENERS_SHARE], decay)
    votes, rivals = np.empty((len(labels), 4)), np.empty_like(labels)

    def weigh(rows: slice) -> None:
        weigh_support(rows.start, rows.stop, links, labels, weights, n_classes, votes, rivals)

    map_threads(weigh, row_blocks(len(labels), _BLOCK_ROWS), n_jobs)
    own, rival, total, listeners = votes.T
    return Support(own, rival, total, listeners, rivals)


def seed_classes(anchors: np.ndarray, labels: np.ndarray, support: Support) -> np.ndarray:
    """Add to the anchors each class's purest rows, until a quarter of the class is trusted.

    A row whose own label is outvoted is never added.
    """
    sizes = np.bincount(labels)
    missing = np.ceil(_SEEDED_SHARE * sizes) - np.bincount(labels[anchors], minlength=len(sizes))
    rows = np.flatnonzero(~anchors & (support.own > support.rival) & (missing > 0)[labels])
    purity = support.own[rows] / (support.total[rows] + 1)
    seeded = anchors.copy()
    seeded[rows] = rank_within(labels[rows], purity) < missing[labels[rows]]
    return seeded


def allowed_labels(labels: np.ndarray, support: Support) -> np.ndarray:
    """Return the one label that each row may take: the rival, if it wins by enough, or its own.

    The less noise the rival class shows, the wider the margin must be. It is widest where the
    table's disagreements look like overlap.
    """
    if not _neighbours_beat_chance(labels, support):
        return labels
    outvoted = support.rival > support.own
    winners = np.where(outvoted, support.rival_labels, labels)
    clarity = np.maximum(support.own, support.rival) / (support.total + 1)
    murkiness = rank_within(winners, clarity) / np.bincount(winners)[winners]
    odds: float | np.ndarray = _ODDS_UNDER_OVERLAP
    if not _looks_like_overlap(support, outvoted, murkiness):
        rates = _noise_rates(support, outvoted, winners, murkiness)[support.rival_labels]
        one_of_two_wrong = 2 * rates * (1 - rates)
        odds = np.clip(np.sqrt(1 / one_of_two_wrong - 1), _LOWEST_ODDS, _HIGHEST_ODDS)
    wins = support.rival > odds * (support.own + _OWN_VOTE)
    return np.where(wins, support.rival_labels, labels)


def _neighbours_beat_chance(labels: np.ndarray, support: Support) -> bool:
    """Tell whether neighbours share a label more often than random pairs of rows do."""
    n_rows, sizes = len(labels), np.bincount(labels)
    by_chance = (sizes[labels] - 1) / (n_rows - 1)
    excess = support.own - by_chance * support.total
    return bool(excess.sum() > _SIGMAS_OVER_CHANCE * np.linalg.norm(excess - excess.mean()))


def _looks_like_overlap(support: Support, outvoted: np.ndarray, murkiness: np.ndarray) -> bool:
    """Tell whether winning labels barely win, or the clearest rows are seldom outvoted.

    `murkiness` is a row's rank, from 0 to 1, among the rows that the same class wins.
    """
    leads = ((support.own - support.rival) / (support.total + 1e-9))[~outvoted]
    lead = leads.sum() / max(len(leads), 1)
    clearest = murkiness < _CLEAREST_SHARE / 2
    expected = _LEAST_PERSISTENCE * outvoted.mean() * clearest.sum()
    at_least = expected - _SIGMAS_UNDER_PERSISTENCE * expected**0.5
    return bool(lead < _LEAST_LEAD or outvoted[clearest].sum() < at_least)


def _noise_rates(
    support: Support, outvoted: np.ndarray, winners: np.ndarray, murkiness: np.ndarray
) -> np.ndarray:
    """Estimate, cautiously, the share of wrong labels among the rows that each class wins.

    Noise strikes all rows alike. Overlap spares the rows that many others list and those whose
    neighbours agree, so these count more, and any gap between them and the rest is extrapolated.
    """
    n_classes = max(winners.max(), support.rival_labels.max()) + 1

    def share_outvoted(weights: np.ndarray) -> np.ndarray:
        wrong, total = (np.bincount(winners, w, n_classes) for w in (weights * outvoted, weights))
        overall = (wrong.sum() + 0.5) / (total.sum() + 1)
        return np.minimum((wrong + _PRIOR_ROWS * overall) / (total + _PRIOR_ROWS), 0.5)

    weights = support.listeners / (support.listeners.mean() or 1)
    clearest = share_outvoted(weights * (murkiness < _CLEAREST_SHARE))
    return clearest * np.minimum(clearest / share_outvoted(weights), 1.0)
