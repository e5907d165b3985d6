"""Allow for people who write down mainly the labels that they find wrong.

Taken as a complete record, such a list would suggest that nearly all labels are wrong.
"""

import numpy as np
from scipy.special import logit, ndtri

from sklnoise._noise.correction import Correction, Design, fit_correction

_OMISSIONS = np.array([0, -1, -2, -4, -10])
"""Logs of how much less often a right label may be written down than a wrong one."""
_MOST_WRONG, _CONFIRMATIONS = 0.5, 4
"""The highest credible share of errors, and how many confirmed labels it takes to believe it."""
_LISTED_WRONG = 0.2
"""The share of errors that a list of corrections is taken to stand for."""
_SIGMAS = float(ndtri(0.95))


def fit_with_omissions(
    answered: Design, true: np.ndarray, known: np.ndarray, table: Design, *, were_asked: bool
) -> Correction:
    """Presume that right labels were omitted until the share of errors in `table` is credible.

    `table` is a sample of all the rows, and `were_asked` tells that `to_review` chose the answered.
    """
    confirmed, least = known & (answered.wrong(true) == 0), 0.0
    share = 1 - max(confirmed.sum(), 0.5) / known.sum()
    # Only someone who checks suspects finds most labels wrong, and they confirm suspects too.
    if share >= _MOST_WRONG and not (were_asked or _are_suspects(answered, confirmed, table)):
        least = logit(_LISTED_WRONG) - logit(share)
    credible = _MOST_WRONG * min(confirmed.sum() / _CONFIRMATIONS, 1)
    for log_share in least + _OMISSIONS:
        fit = fit_correction(answered.omitting(log_share), true, known)
        if table.wrong(table.proba(fit.weights)).mean() < credible:
            break
    return fit._replace(is_complete=not log_share)


def ranks_among(ranked: np.ndarray, some: np.ndarray) -> np.ndarray:
    """Return the share of the ascending scores that lie below each of `some`. Ties count half."""
    below, up_to = (np.searchsorted(ranked, some, side) for side in ("left", "right"))
    return (below + up_to) / (2 * len(ranked))


def _are_suspects(answered: Design, labels: np.ndarray, table: Design) -> bool:
    """Tell whether these labels were clearly more suspect than most, before any answer."""
    own, others = (each.wrong(each.proba(np.zeros(each.n_weights))) for each in (answered, table))
    ranks = ranks_among(np.sort(others, axis=None), own[labels])
    return bool((ranks - 0.5).sum() > _SIGMAS * np.sqrt(len(ranks) / 12))
