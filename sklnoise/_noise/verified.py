"""What rows known to be right say about the others."""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, chdtrc, xlogy

from sklnoise._models.stack import Sample
from sklnoise._noise.anchors import Anchors

_SIGNIFICANCE = 1e-3
_UNREPRESENTATIVE = 0.1  # verified rows are seldom quite a random sample
_HARMLESS_GAP = 0.25
"""Between the shares that are verified of two kinds of row."""
_MOST_WRONG = 0.5


class Contrast(NamedTuple):
    """How much less often verified rows contradict the models than the others do."""

    evidence: float = 0.0
    """The log-likelihood ratio that they do. It is one-sided: people tend to verify hard rows."""
    rate: float | None = None
    """The share of wrong labels that would explain the gap, if that is significant."""
    error: float = 0.0
    """Its relative standard error."""


def contrast_verified(sample: Sample, anchors: Anchors) -> Contrast:
    """Compare the two kinds of row. Verified ones contradict the models by overlap alone."""
    cells = 2 * sample.verified + anchors.contradicted
    table = np.bincount(cells, sample.weights, 4).reshape(2, 2)
    sizes = table.sum(axis=1)
    expected = _if_independent(table)
    if table[1, 1] >= expected[1, 1] - 1e-9:
        return Contrast()
    evidence = _dependence(table)
    if evidence < -np.log(_SIGNIFICANCE):
        return Contrast(evidence)
    others, overlap = shares = table[:, 1] / sizes
    rate = (others - overlap) / max(1 - overlap - overlap / (anchors.n_classes - 1), others)
    error = np.sqrt(shares @ ((1 - shares) / sizes)) / (others - overlap)
    return Contrast(evidence, rate, np.hypot(error, _UNREPRESENTATIVE))


def are_handpicked(sample: Sample, anchors: Anchors) -> bool:
    """Tell whether the verified rows differ from the others in more than their noise.

    If they are one class, the plain rows or those that some model agreed with, what is left over
    looks noisy however right it is.
    """
    if sample.verified.all() or not sample.verified.any():
        return False
    is_plain = anchors.margin > np.median(anchors.margin)
    for kinds in anchors.predicted, is_plain:
        cells = 2 * np.unique(kinds, return_inverse=True)[1] + sample.verified
        table = np.bincount(cells, sample.weights, cells.max() // 2 * 2 + 2).reshape(-1, 2)
        is_shown = chdtrc(max(len(table) - 1, 1), 2 * _dependence(table)) < _SIGNIFICANCE
        if is_shown and np.ptp(table[:, 1] / table.sum(axis=1)) > _HARMLESS_GAP:
            return True
    return _picked_for_agreeing(sample, anchors)


def _picked_for_agreeing(sample: Sample, anchors: Anchors) -> bool:
    """Tell whether the other rows' excess of contradictions is more than noise would explain.

    Noise adds at least as many to a class's sure half as to its doubtful one, and spares most rows.
    """
    could_err = np.bincount(anchors.predicted, anchors.weights)[anchors.predicted] > 0
    cells = 4 * (anchors.depth < 0.5) + 2 * sample.verified + anchors.contradicted
    table = np.bincount(cells, sample.weights * could_err, 8).reshape(2, 2, 2) + 0.5
    others, verified = (table[..., 1] / table.sum(axis=2)).T
    doubtful, sure = others - verified
    return bool(doubtful > sure or sure > _MOST_WRONG)


def before_review(sample: Sample, anchors: Anchors, proba: np.ndarray) -> Sample | None:
    """Guess the table as it was, if its verified rows were evidently the top suspects.

    With its plainest errors corrected a table looks cleaner than it is. Suspects contradicted a
    confident prediction, so they are missing from the doubtful rows, where random ones would be.
    """
    verified = sample.verified
    remaining = anchors.margin[anchors.contradicted & ~verified]
    if not (verified.any() and len(remaining)):
        return None
    doubtful = anchors.margin <= np.quantile(remaining, 0.75)
    if bdtr((doubtful & verified).sum(), int(verified.sum()), doubtful.mean()) > _SIGNIFICANCE:
        return None
    rivals = np.where(np.eye(anchors.n_classes)[:, anchors.predicted], -1, proba)
    codes = np.where(verified & ~anchors.contradicted, rivals.argmax(axis=0), sample.codes)
    return sample._replace(codes=codes, verified=np.zeros_like(verified))


def _if_independent(table: np.ndarray) -> np.ndarray:
    return np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()


def _dependence(table: np.ndarray) -> float:
    """Return the log-likelihood ratio that a table's rows and columns are related."""
    return float(xlogy(table, table / np.maximum(_if_independent(table), 1e-12)).sum())
