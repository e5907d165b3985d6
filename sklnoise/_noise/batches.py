"""Errors in a new batch beyond those that the fitted table had.

A batch may be far noisier than that table, above all if the table was clean. It may also have
another mix of classes, which is no error: the mix is fitted both with extra errors and without.
"""

from typing import NamedTuple, Self

import numpy as np

_LEAST_EVIDENCE = 5.0
"""A log-likelihood ratio, chosen on the tables of benchmarks/tables/training.py and outcomes.py."""
_EVIDENCE_A_LABEL = 1.0
"""Less will do where only a label or two are at stake."""
_MAX_RATE = 0.5
_FLOOR = 1e-6
_MAX_CELLS = 60_000
_MIN_ROWS = 500
_N_STEPS = 10


class Baseline(NamedTuple):
    """What the models expect of rows like the fitted ones."""

    shares: np.ndarray
    """The mean chance of each label, or of each tag's presence."""
    n_rows: int

    @classmethod
    def of(cls, expected: np.ndarray) -> Self:
        """Average over rows of the fitted table, which were judged as new rows would be."""
        return cls(expected.clip(_FLOOR, 1 - _FLOOR).mean(axis=0, dtype=float), len(expected))


def extra_label_errors(
    proba: np.ndarray,
    wrong: np.ndarray,
    expected: np.ndarray,
    codes: np.ndarray,
    doubted: np.ndarray,
    baseline: Baseline,
) -> bool:
    """Update the posteriors in place if there are extra errors, and tell whether there are.

    `expected` is the fitted chance of each label of each row.
    """
    ratios = np.maximum(expected, _FLOOR) / baseline.shares
    inflow = doubted[:, None] / (len(doubted) - 1)
    rivals = _extra_errors(ratios[:, :, None], codes[:, None], inflow, baseline.n_rows)[:, :, 0]
    extra = rivals.sum(axis=1)
    proba *= 1 - extra[:, None]
    proba += rivals
    wrong += extra * (1 - wrong)
    return bool(extra.any())


def extra_tag_errors(
    wrong: np.ndarray,
    expected: np.ndarray,
    present: np.ndarray,
    doubted: np.ndarray,
    baseline: Baseline,
) -> bool:
    """Update `wrong` in place, and tell whether there are extra errors.

    `expected` is the fitted chance that each tag is given, and `doubted[value, tag]` says which
    cells may be wrong.
    """
    chance, shares = expected.clip(_FLOOR, 1 - _FLOOR), baseline.shares.astype(expected.dtype)
    ratios, found = np.stack([(1 - chance) / (1 - shares), chance / shares], axis=1), False
    for kind in np.eye(2)[:, :, None]:  # missing tags, and then false ones
        extra = _extra_errors(ratios, present, kind * doubted, baseline.n_rows).sum(axis=1)
        wrong += extra * (1 - wrong)
        found |= bool(extra.any())
    return found


def _extra_errors(
    ratios: np.ndarray, codes: np.ndarray, inflow: np.ndarray, n_fitted: int
) -> np.ndarray:
    """Return the chance that a label stands in error for each class; zeros if none are shown.

    `ratios[row, class, column]` is p(row | class) / p(row) in the fitted table, for each column of
    labels. At a rate r, a row gets each label of another class with chance r inflow[label, column].
    """
    is_given = codes[:, None] == np.arange(len(inflow))[:, None]
    outflow = inflow.sum(axis=0) - inflow

    def joint(rows: slice, mix: np.ndarray, rate: float) -> np.ndarray:
        arrival = (is_given[rows] * inflow).sum(axis=1, keepdims=True)
        return ratios[rows] * mix * np.where(is_given[rows], 1 - rate * outflow, rate * arrival)

    def shares(posterior: np.ndarray) -> np.ndarray:
        return (posterior.sum(axis=0) + 0.5) / (len(posterior) + len(inflow) / 2)

    rows = slice(None, None, len(codes) // max(_MAX_CELLS // inflow.size, _MIN_ROWS) + 1)
    mix, rate = shares(is_given[rows]), _MAX_RATE / 2
    without = joint(rows, mix, 0).sum(axis=1, keepdims=True)
    for _ in range(_N_STEPS):
        posterior = joint(rows, mix, rate)
        posterior /= (likelihood := posterior.sum(axis=1, keepdims=True))
        exposure = (posterior.sum(axis=0) * outflow).sum() + 1e-9
        mix, rate = shares(posterior), min(posterior[~is_given[rows]].sum() / exposure, _MAX_RATE)
    # A long batch would show any misfit of models that learnt from a short table.
    evidence = np.log(likelihood / without).sum() * n_fitted / (n_fitted + len(without))
    errors = (posterior * ~is_given[rows]).sum(axis=1)
    stand_out = np.square(errors).sum() > errors.sum() / 2  # a wrong label's mean score
    if evidence < min(_LEAST_EVIDENCE, _EVIDENCE_A_LABEL * errors.sum()) or not stand_out:
        return np.zeros(ratios.shape)
    posterior = joint(slice(None), mix, rate)
    return posterior * ~is_given / posterior.sum(axis=1, keepdims=True)
