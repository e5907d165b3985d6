"""Test whether the columns of a batch are distributed as in the fitted table.

`new` is the batch and `old` is fitted rows, whose `weights` give them the batch's mix of labels.
Missing cells are NaN.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import xlogy

from sklnoise._core.grouping import one_hot

LEAST_GAP = 0.3
"""A column has moved if this share of the batch, or more, has crossed one of the cuts."""
_CUTS = np.linspace(0, 1, 9)
_LEAST_FACTOR = 1.5
_TAILS = 0.02, 0.98
_MOST_KEPT = 1 / 3
"""The most of its correlations that a detached column keeps."""
_MAX_PARTNERS = 256


def evidence_of_move(new: np.ndarray, old: np.ndarray, weights: np.ndarray) -> float:
    """Return the two-sample log-likelihood ratio at the cut, or for gaps, where it is greatest."""
    cuts = np.quantile(np.nan_to_num(old[weights > 0], nan=np.inf), _CUTS, method="lower")[:, None]
    now, before = (np.vstack([each < cuts, each <= cuts, np.isnan(each)]) for each in (new, old))
    shares = np.array([now.mean(axis=1), np.clip(before @ weights, 0, 1)])
    sizes = np.array([len(new), 1 / (weights @ weights)])
    pooled = np.clip(sizes @ shares / sizes.sum(), 1e-12, 1 - 1e-12)
    ratios = sizes @ (
        xlogy(shares, shares / pooled) + xlogy(1 - shares, (1 - shares) / (1 - pooled))
    )
    return float(ratios.max(where=abs(shares[0] - shares[1]) > LEAST_GAP, initial=0))


@np.errstate(over="ignore")
def describe_move(new: np.ndarray, old: np.ndarray, weights: np.ndarray) -> str:
    """Say how one column has moved."""
    known = weights * ~np.isnan(old)
    factor = np.nanmean(abs(new)) * known.sum() / (known @ np.nan_to_num(abs(old)) or np.inf)
    is_scaled = factor > 0 and max(factor, 1 / factor) > _LEAST_FACTOR
    spread_follows = is_scaled and 0.5 < np.nanstd(new) / (factor * np.nanstd(old) or np.inf) < 2
    if spread_follows and len(np.unique(old)) > 2:
        rounded = float(f"{max(factor, 1 / factor):.2g}")
        size = f"{rounded:g} times {'as large' if factor > 1 else 'smaller'}"
        return f"seems to be in other units (about {size})"
    return "has shifted"


class _Ties(NamedTuple):
    """The correlations of each column with some partners."""

    correlation: np.ndarray
    uncertainty: np.ndarray
    """The variance of each, with no assumption on the distributions."""
    spread: np.ndarray
    """The variance of each column."""

    @classmethod
    def of(cls, X: np.ndarray, weights: np.ndarray, partners: np.ndarray) -> Self:
        centred = X - weights @ X
        spread = weights @ centred**2
        scores = centred / np.sqrt(np.where(spread > 1e-12, spread, np.inf))
        correlation = (scores.T * weights) @ scores[:, partners]
        second = (scores.T**2 * weights) @ scores[:, partners] ** 2
        return cls(correlation, (second - correlation**2 + 0.1) * (weights @ weights), spread)


def detached(
    new: np.ndarray, old: np.ndarray, weights: np.ndarray, owners: np.ndarray, least: float
) -> np.ndarray:
    """Return the owners whose cells no longer go with their rows, as after a bad join.

    `owners` numbers the caller's column behind each one, and is 0 for those that hold the labels.
    Wrong labels also loosen a column from the labels, but never from the other columns.
    """
    new, old = _tamed(new, old)
    is_label = owners == 0
    strides = [
        at[:: len(at) // _MAX_PARTNERS + 1] for at in map(np.flatnonzero, (is_label, owners))
    ]
    partners = np.concatenate(strides)
    now = _Ties.of(new, np.full(len(new), 1 / len(new)), partners)
    before = _Ties.of(old, weights, partners)
    was_tied = before.correlation**2 > 2 * least * before.uncertainty
    was_tied &= owners[:, None] != owners[partners]
    had, has = (was_tied * each.correlation**2 for each in (before, now))
    loss = was_tied * (before.correlation - now.correlation) ** 2
    is_proven = (loss > 2 * least * (before.uncertainty + now.uncertainty)).any(axis=1)

    total, groups = one_hot(owners, owners.max() + 1).T, np.c_[is_label, ~is_label][partners]
    is_lost = (total @ (has - _MOST_KEPT**2 * had) @ groups <= 0).all(axis=1)
    # If rows of some class are there in name only, the spread that they explained is gone too.
    explained = had.max(axis=1, where=is_label[partners], initial=0)
    surplus = explained * (now.spread / (before.spread + 1e-12) - 1 + explained / 2)
    return np.flatnonzero(is_lost & (total @ is_proven > 0) & (total @ surplus > 0))


def _tamed(new: np.ndarray, old: np.ndarray) -> list[np.ndarray]:
    """Scale the old rows' range, less its tails, to 0..1. Gaps go to the middle."""
    ordered, n_known = np.sort(old, axis=0), (~np.isnan(old)).sum(axis=0)
    low, high = np.take_along_axis(ordered, np.outer(_TAILS, n_known).astype(int), axis=0)
    width = np.where(high > low, high - low, np.inf)
    return [np.nan_to_num((np.clip(X, low, high) - low) / width, nan=0.5) for X in (new, old)]
