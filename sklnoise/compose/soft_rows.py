"""Write probabilities as labels that any classifier takes: the likeliest, or weighted copies."""

from typing import NamedTuple

import numpy as np

_LIGHTEST = 1 / 6
"""The least weight of a copy, which bounds the copies of a row however many classes there are."""
_LEAST_SHARE = 1 / 4
"""No class shrinks below this share of the rows that it is expected to have."""
_TAG_COPIES = 3
_GOLDEN = (5**0.5 - 1) / 2


class Copies(NamedTuple):
    """Rows in their order, each once or more. The weights of a row's copies add up to one."""

    rows: np.ndarray
    codes: np.ndarray
    weights: np.ndarray


def likeliest(proba: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return each row's likeliest label. Ties go to `codes`, and no class of theirs vanishes."""
    if codes.ndim == 2:
        found = np.where(proba == 0.5, codes, proba > 0.5)
        return np.where(found.any(axis=0) & ~found.all(axis=0), found, codes)
    proba = _among(codes, proba)
    own = proba[np.arange(len(codes)), codes]
    found = np.where(own < proba.max(axis=1), proba.argmax(axis=1), codes)
    sizes = np.bincount(codes, minlength=proba.shape[1])
    least = np.ceil(_LEAST_SHARE * np.clip(proba.sum(axis=0), 1, sizes)).astype(int)
    while (lack := least - np.bincount(found, minlength=len(least))).max() > 0:
        left = np.flatnonzero((codes == lack.argmax()) & (found != codes))
        back = left[np.argsort(-own[left], kind="stable")[: lack.max()]]
        found[back] = codes[back]
    return found


def weighted_copies(proba: np.ndarray, codes: np.ndarray) -> Copies:
    """Return copies whose weighted labels average to `proba`, and that lack no class of `codes`."""
    if codes.ndim == 2:
        return _copies_of_tags(proba, codes)
    weights = _thin(_among(codes, proba))
    while len(lost := np.setdiff1d(codes, np.flatnonzero(weights.any(axis=0)))):
        rows = np.flatnonzero(np.isin(codes, lost))
        weights[rows] = 0
        weights[rows, codes[rows]] = 1
    rows, classes = np.nonzero(weights)
    return Copies(rows, classes, weights[rows, classes])


def _among(codes: np.ndarray, proba: np.ndarray) -> np.ndarray:
    """Leave out any class that a review has emptied."""
    proba = proba * (np.bincount(codes, minlength=proba.shape[1]) > 0)
    return proba / proba.sum(axis=1, keepdims=True)


def _thin(proba: np.ndarray) -> np.ndarray:
    """Keep the likely classes, and draw among the others by systematic sampling.

    Cutting those off instead would make models overconfident and shrink the rare classes.
    """
    best = proba.argmax(axis=1)
    kept = proba * (proba >= np.minimum(proba.max(axis=1, keepdims=True), _LIGHTEST))
    kept[np.count_nonzero(kept, axis=1) > 1 / _LIGHTEST] = 0  # a tie among many
    kept[np.arange(len(best)), best] = proba.max(axis=1)
    steps = np.cumsum(proba - kept, axis=1) / _LIGHTEST
    offsets = _even_offsets(np.lexsort((steps[:, -1], best)))
    drawn = _LIGHTEST * np.diff(np.floor(steps + offsets[:, None]), axis=1, prepend=0)
    mass = kept.sum(axis=1)
    weights = drawn + kept * np.maximum((1 - drawn.sum(axis=1)) / mass, 0.5)[:, None]
    return weights / weights.sum(axis=1, keepdims=True)


def _copies_of_tags(proba: np.ndarray, codes: np.ndarray) -> Copies:
    """Give each tag to as many of a row's copies as its probability says, and merge equal ones."""
    offsets = np.column_stack([_even_offsets(np.argsort(tag, kind="stable")) for tag in proba.T])
    counts = np.floor(_TAG_COPIES * proba + offsets).astype(np.int8)
    varies = counts.any(axis=0) & (counts < _TAG_COPIES).any(axis=0)
    counts = np.where(varies, counts, _TAG_COPIES * codes)
    # Copy k has the tags with a count above k, so it differs from the one before if a count is k.
    is_new = np.column_stack([(counts == k).any(axis=1) | (k == 0) for k in range(_TAG_COPIES)])
    rows, levels = np.nonzero(is_new)
    weights = np.diff(np.flatnonzero(is_new), append=is_new.size) / _TAG_COPIES
    return Copies(rows, counts[rows] > levels[:, None], weights)


def _even_offsets(order: np.ndarray) -> np.ndarray:
    """Return numbers in [0, 1) that are spread evenly over any run of rows in this order."""
    offsets = np.empty(len(order))
    offsets[order] = (0.5 + _GOLDEN * np.arange(len(order))) % 1
    return offsets
