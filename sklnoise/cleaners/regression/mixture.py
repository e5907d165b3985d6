"""How common each cause is in a table, and so how likely it is for each row."""

from typing import NamedTuple

import numpy as np

from sklnoise.cleaners.regression.causes import (
    FIRST_SLIP,
    LOWERED,
    NAMES,
    RAISED,
    RARE,
    SENTINEL,
    SWAPPED,
    TRUE,
    WILD,
    ZERO,
)
from sklnoise.cleaners.regression.forecast import Forecast
from sklnoise.cleaners.regression.slips import SLIPS

_SLIP_SHARES = np.array([slip.prior for slip in SLIPS]) / sum(slip.prior for slip in SLIPS)
_PRIOR_ROWS = np.array([10, 0.1, 0, 0.3, 0.15, 0.15, 0.1, 0.05, *(0.5 * _SLIP_SHARES)])
_RARE_RATE = 0.01
_TOLL = 0.015
"""Where the rows cannot tell true values from wrong ones, this tips the balance to true."""
_ITERATIONS = 40
_SHIFTS = [RAISED, LOWERED]
_STRAYS = [SWAPPED, *_SHIFTS]
_LOOK_ALIKES = np.array([0.08, 0.015, 0.015])
"""The rates of strays that right values seldom seem to reach, if the spread is 1."""
_ONE_SIDED = 0.15
_WORST_MISFIT = 10.0
"""Right values that look like strays are at most this many times commoner than forecast."""
_KINSHIP = 0.1
"""Where there are slips of one kind, this share as many are expected of the others."""
_BLURRED = 0.25
_PRIOR_ANSWERS = 2.0
_PRIOR_BATCH = 200
_DRIFTED = 0.35
_MOST_TELLING_ROWS = 1000
_ABSORBED = 1.6
"""There may be this many times more strays than show, since a forecast widens to take in some."""


class Mixture(NamedTuple):
    rates: np.ndarray
    """The share of rows that each cause accounts for."""
    guilt: np.ndarray
    """The share of each cause's rows that are wrong. The others only look like its work."""

    def shares(self, chances: np.ndarray) -> np.ndarray:
        """Return for each row and cause the probability that it made the value wrong."""
        guilty, innocent = (chances * (self.rates * part) for part in (self.guilt, 1 - self.guilt))
        excusable = _WORST_MISFIT * self.rates[TRUE] * chances[:, [TRUE]]
        innocent[:, _STRAYS] = np.minimum(innocent[:, _STRAYS], excusable)
        return guilty / np.maximum((guilty + innocent).sum(axis=1, keepdims=True), 1e-300)

    def zeros(self) -> float:
        """Return the share of true values that are zero whatever their forecast."""
        return float(self.rates[ZERO] / self.rates[[TRUE, ZERO]].sum())

    def told(self, chances: np.ndarray, wrong: np.ndarray) -> Mixture:
        """Return the mixture once these rows have been checked, and found wrong or not."""
        posterior, guilt = _posterior(chances, self.rates), self.guilt
        for _ in range(_ITERATIONS):
            counts = _posterior(posterior, np.where(wrong[:, None], guilt, 1 - guilt))
            guilt = (_PRIOR_ANSWERS * self.guilt + wrong @ counts) / (
                _PRIOR_ANSWERS + counts.sum(0)
            )
            guilt[:SWAPPED] = 0
        return self._replace(guilt=guilt)

    def adapted(self, chances: np.ndarray, forecast: Forecast) -> Mixture:
        """Return the mixture for a new batch, which may be noisier but is never taken as cleaner.

        A batch in which most values stray has drifted, and is not mostly wrong.
        """
        own = fit_mixture(chances, np.ones(len(chances)), forecast, _PRIOR_BATCH * self.rates)
        if own.rates[_STRAYS].sum() > _DRIFTED:
            return self
        noisier = own.rates * own.guilt > self.rates * self.guilt
        return Mixture(*np.where(noisier, own, self))

    def stray_bounds(self, chances: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
        """Return how much lower and higher the rate of errors may be, for a 90% interval.

        Slips are counted almost exactly, so the doubt lies in the other causes.
        """
        others = self.rates.copy()
        others[_STRAYS] = 0
        rate = self.rates[_STRAYS].sum()
        grid = np.linspace(0, 0.7, 71) ** 2
        stray, other = chances[:, _STRAYS] @ self.rates[_STRAYS] / rate, chances @ others
        mixed = np.outer(grid, stray) + np.outer(1 - grid, other / others.sum()) + 1e-300
        evidence = np.log(mixed) @ weights * min(1, _MOST_TELLING_ROWS / weights.sum())
        below = np.cumsum(np.exp(evidence - evidence.max()))
        low, high = np.interp([0.05, 0.95], below / below[-1], grid)
        guilt = self.rates[_STRAYS] @ self.guilt[_STRAYS] / rate
        return max(rate * guilt - low * guilt**2, 0), max(_ABSORBED * high - rate * guilt, 0)


def fit_mixture(
    chances: np.ndarray, weights: np.ndarray, forecast: Forecast, prior: np.ndarray = _PRIOR_ROWS
) -> Mixture:
    """Fit the rates, and the share of each that is really errors.

    No forecast is exact, so even a clean table has a few rows that look swapped or shifted, the
    more the wider its spread. Only rates well above those count. A misfit also tends to lie on one
    side, and errors on both, so it is the lesser side's rate that counts.
    """
    rates = fit_rates(chances, weights, prior)
    posterior = _posterior(chances, rates)
    is_high = forecast.centre > np.median(forecast.centre)
    swaps = [fit_rates(chances[at], weights[at], prior)[SWAPPED] for at in (is_high, ~is_high)]
    shifts = weights @ posterior[:, _SHIFTS] + prior[_SHIFTS]
    evenness = np.array([min(swaps) / np.mean(swaps), *[shifts.min() / shifts.mean()] * 2])
    counted = rates[_STRAYS] * np.maximum(evenness**2, _ONE_SIDED)
    guilt = np.where(np.arange(len(NAMES)) < SWAPPED, 0, 1 - 1e-4)
    guilt[_STRAYS] /= 1 + (_LOOK_ALIKES * forecast.usual_spread() / counted) ** 2
    # A slip whose rows could all be right counts only beside others that are beyond doubt.
    claimed = weights @ posterior[:, WILD:] + 1e-9
    contested = (weights * posterior[:, :WILD].sum(axis=1)) @ posterior[:, WILD:]
    blur = np.minimum(contested / claimed, contested.sum() / claimed.sum())
    guilt[WILD:] /= 1 + (blur / _BLURRED) ** 4
    return Mixture(rates, guilt)


def fit_rates(
    chances: np.ndarray, weights: np.ndarray, prior: np.ndarray = _PRIOR_ROWS
) -> np.ndarray:
    """Run expectation-maximisation, as if each cause had its `prior` rows besides."""
    rates = np.full(len(NAMES), 0.005)
    rates[[TRUE, SWAPPED]] = 0.9, 0.05
    for _ in range(_ITERATIONS):
        counts = rates * ((weights / (chances @ rates + 1e-300)) @ chances) + prior
        counts[FIRST_SLIP:] += _KINSHIP * counts[SENTINEL:].sum() * _SLIP_SHARES
        counts[TRUE] += _TOLL * weights.sum()
        rates = counts / counts.sum()
        rates[RARE], rates[_SHIFTS] = _RARE_RATE, rates[_SHIFTS].mean()
    return rates


def _posterior(chances: np.ndarray, rates: np.ndarray) -> np.ndarray:
    joint = chances * rates
    return joint / np.maximum(joint.sum(axis=1, keepdims=True), 1e-300)
