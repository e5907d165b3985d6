"""Each source's error rate: a posterior on a grid, under a prior learnt from the other sources."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri, softmax

_STEP = 0.35
_LOG_ODDS = -6.3 + _STEP * np.arange(32)
RATES = expit(_LOG_ODDS)
VAGUE = RATES**0.5 * (1 - RATES) / (RATES**0.5 @ (1 - RATES))
"""The prior before any source is seen, which counts as one source: Beta(1/2, 1)."""
_UNRELATED = 0.05
"""The share of the prior about a table's rate that is vague."""
_UNLIKE = 0.1
_SIGMAS = float(ndtri(0.95))
_N_STEPS = 8
# A source stands out if it probably errs half as often again as the typical one, and three points
# more; and if half of that excess is beyond doubt.
_RELATIVE_MARGIN, _MARGIN = 0.5, 0.03
_MIN_VOTES = 10
_FALSE_ALARMS = 0.01


class Rates(NamedTuple):
    """Both have a row for each source and a column for each of `RATES`."""

    log_likelihood: np.ndarray
    posterior: np.ndarray

    @classmethod
    def of(cls, log_likelihood: np.ndarray, prior: np.ndarray) -> Rates:
        return cls(log_likelihood, shrink(log_likelihood, prior))

    @property
    def means(self) -> np.ndarray:
        return self.posterior @ RATES

    def figures(self) -> np.ndarray:
        """Return each source's rate and the two ends of its 90% interval."""
        # However alike the others are, a source with few labels may be unlike them.
        wary = self.posterior + _UNLIKE * (_alone(self.log_likelihood) - self.posterior)
        reached = wary.cumsum(axis=1)[:, :, None] - np.array([0.05, 0.95])
        cells = 1 - np.clip(reached / (wary[:, :, None] + 1e-300), 0, 1)
        low, high = expit(_LOG_ODDS[0] + _STEP * (cells.sum(axis=1) - 0.5)).T
        low[low < RATES[1]], high[high > RATES[-2]] = 0, 1  # the grid's ends stand for all beyond
        means = self.means
        figures = np.column_stack([means, np.minimum(low, means), np.maximum(high, means)])

        # A likelihood that is narrower than the grid is read off a parabola through its peak.
        peaks = self.log_likelihood.argmax(axis=1)
        about = np.clip(peaks, 1, len(RATES) - 2)[:, None] + np.array([-1, 0, 1])
        left, top, right = np.take_along_axis(self.log_likelihood, about, axis=1).T
        narrow = (about[:, 1] == peaks) & (2 * top - left - right > 1)
        curvature = (2 * top - left - right)[narrow]
        centres = _LOG_ODDS[peaks[narrow]] + _STEP * (right - left)[narrow] / (2 * curvature)
        margins = _SIGMAS * _STEP * np.sqrt(1 / curvature + 1 / 12)
        figures[narrow] = expit(np.column_stack([centres, centres - margins, centres + margins]))
        return figures

    def typical(self, sizes: np.ndarray) -> int:
        """Return the worst of the best sources that together gave a quarter of the labels."""
        order = np.argsort(self.means, kind="stable")
        return int(order[np.searchsorted(sizes[order].cumsum(), sizes.sum() / 4)])

    def standing_out(self, sizes: np.ndarray) -> np.ndarray:
        """Mark the sources that evidently err much more than the typical one."""
        alone, typical = _alone(self.log_likelihood), self.posterior[self.typical(sizes)]
        excess = (RATES[:, None] - RATES) / (_RELATIVE_MARGIN * RATES + _MARGIN)
        near, ordinary = (alone @ ((excess <= part) @ typical) for part in (0.5, 1))
        is_tested = sizes >= _MIN_VOTES
        return is_tested & (ordinary < 0.1) & (near * is_tested.sum() < _FALSE_ALARMS)


def shrink(log_likelihood: np.ndarray, vague: np.ndarray) -> np.ndarray:
    """Return each row's posterior over the columns, with the other rows' posteriors as prior."""
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
    posterior = np.zeros_like(likelihood)
    for _ in range(_N_STEPS):
        posterior = likelihood * (posterior.sum(axis=0) - posterior + vague)
        posterior /= posterior.sum(axis=1, keepdims=True)
    return posterior


def levels_through(pooled_rate: float, pooled_guessing: float, n_classes: int) -> np.ndarray:
    """Return a transition matrix for each of `RATES`, as the kernels' four parts.

    They run from no errors, through the pooled matrix, to guessing and on to always being wrong.
    """
    chance, rest = 1 - 1 / n_classes, 1 / (n_classes - 1)
    knots = [0, min(pooled_rate, 0.9 * chance), chance, 1]
    parts = [1, 0, 0, -rest], [0, 1, 0, 0], [0, pooled_guessing, 1, 0], [0, 0, 0, rest]
    return np.array([np.interp(RATES, knots, part) for part in parts])


def even_levels(n_classes: int) -> np.ndarray:
    """Return the same with errors spread evenly, which takes only the parts I and 1."""
    flips, none = RATES / (n_classes - 1), np.zeros_like(RATES)
    return np.array([1 - RATES - flips, none, none, flips])


def prior_about(rate: float) -> np.ndarray:
    """Return the prior for a source of a table whose labels are wrong about this often."""
    near = softmax(-((_LOG_ODDS - logit(np.clip(rate, RATES[0], RATES[-1]))) ** 2) / 2)
    return (1 - _UNRELATED) * near + _UNRELATED * VAGUE


def likelier_lower(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return, for each source, that of its two log likelihoods which favours lower rates."""
    first, second = (_alone(each) @ _LOG_ODDS for each in (one, other))
    return np.where((first < second)[:, None], one, other)


def _alone(log_likelihood: np.ndarray) -> np.ndarray:
    posterior = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True)) * VAGUE
    return posterior / posterior.sum(axis=1, keepdims=True)
