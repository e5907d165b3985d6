"""Turn the models' opinions into a distribution of each row's true value."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, ndtr

from sklnoise.cleaners.regression.scale import NormalScale

_TAIL_SCALE = 0.9
_LEAST_TAIL = 0.1
_GRID = np.linspace(-12, 12, 481)


class Forecast(NamedTuple):
    """On the normal scale, a row is normal about its centre, or with chance `tail` logistic."""

    scale: NormalScale
    centre: np.ndarray
    spread: np.ndarray
    tail: float
    zeros: float = 0.0
    """The chance of a zero whatever the row's centre. Only `quantiles` counts it."""

    @classmethod
    def blind(cls, scale: NormalScale, n_rows: int) -> Forecast:
        """Return the forecast that knows nothing of the rows."""
        return cls(scale, np.zeros(n_rows), np.ones(n_rows), _LEAST_TAIL)

    def take(self, rows: np.ndarray | slice) -> Forecast:
        """Return the forecast of some rows."""
        return self._replace(centre=self.centre[rows], spread=self.spread[rows])

    def usual_spread(self) -> float:
        """Return about the share of the target's scatter that the features leave unexplained."""
        return min(float(np.mean(self.spread)), 1.0)

    def misses_of(self, values: np.ndarray) -> np.ndarray:
        """Return by how many spreads each value lies above its row's centre."""
        return (np.clip(self.centre, *self.scale.cells_of(values)) - self.centre) / self.spread

    def chance_of(self, values: np.ndarray) -> np.ndarray:
        """Return the probability that each row's true value lies in the cell of its `values`."""
        low, high = (np.array(self.scale.cells_of(values)) - self.centre) / self.spread
        normal, logistic = _masses(low, high)
        return (1 - self.tail) * normal + self.tail * logistic

    def quantiles(self, levels: np.ndarray) -> np.ndarray:
        """Return (n_rows, n_levels) quantiles, in the target's units."""
        below = (1 - self.tail) * ndtr(_GRID) + self.tail * expit(_GRID / _TAIL_SCALE)

        def at(levels: np.ndarray) -> np.ndarray:
            offsets = np.interp(levels / (1 - self.zeros), below, _GRID)
            return self.scale.values_of(self.centre[:, None] + self.spread[:, None] * offsets)

        return np.clip(0, at(levels - self.zeros), at(levels)) if self.zeros else at(levels)


class Terms(NamedTuple):
    """For each row, what its centre is linear in, and what the logarithm of its spread is."""

    centre: np.ndarray
    spread: np.ndarray

    def take(self, rows: np.ndarray) -> Terms:
        return Terms(self.centre[rows], self.spread[rows])


class Blend(NamedTuple):
    """The coefficients of the terms."""

    centre: np.ndarray
    spread: np.ndarray
    tail: float

    def forecast(self, scale: NormalScale, terms: Terms) -> Forecast:
        spread = np.exp(np.clip(terms.spread @ self.spread, -7, 2))
        return Forecast(scale, terms.centre @ self.centre, spread, self.tail)


def fit_blend(
    scale: NormalScale,
    terms: Terms,
    start: Blend,
    values: np.ndarray,
    weights: np.ndarray,
    otherwise: np.ndarray,
) -> Blend:
    """Return the blend of most likelihood, drawn a little towards `start`.

    `otherwise` is the chance of each value by any other way than being true, so that wrong values
    do not widen the spread.
    """
    cells, n_centre = np.array(scale.cells_of(values)), len(start.centre)
    first = np.concatenate([start.centre, start.spread, [start.tail]])
    # Opinions nearly repeat each other. Steps in whitened terms converge many times sooner.
    steps = np.eye(len(first))
    residual = np.exp(np.median(terms.spread @ start.spread))
    for at, design in (
        (slice(n_centre), terms.centre / residual),
        (slice(n_centre, -1), terms.spread),
    ):
        curvature = (design.T * weights) @ design + 4 * np.eye(design.shape[1])
        steps[at, at] = np.linalg.inv(np.linalg.cholesky(curvature / weights.sum())).T

    def unpack(point: np.ndarray) -> Blend:
        flat = first + steps @ point
        return Blend(flat[:n_centre], flat[n_centre:-1], float(flat[-1]))

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        _, centre, spread, tail, _ = unpack(point).forecast(scale, terms)
        edges = (cells - centre) / spread
        normal, logistic = _masses(*edges)
        chance = (1 - tail) * normal + tail * logistic + otherwise
        slope = expit(-np.abs(edges) / _TAIL_SCALE)
        density = (1 - tail) * np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi)
        density += tail * slope * (1 - slope) / _TAIL_SCALE
        pull = weights / chance
        gradient = np.concatenate(
            [
                (pull * (density[1] - density[0]) / spread) @ terms.centre,
                (pull * (density[1] * edges[1] - density[0] * edges[0])) @ terms.spread,
                [pull @ (normal - logistic)],
            ]
        )
        away = steps @ point
        total = 2 * away @ away - weights @ np.log(chance)
        return total / weights.sum(), (gradient + 4 * away) @ steps / weights.sum()

    bounds = [(None, None)] * (len(first) - 1) + [(_LEAST_TAIL - start.tail, 1 - start.tail)]
    options = {"maxiter": 25, "gtol": 3e-3}
    return unpack(minimize(loss, np.zeros(len(first)), jac=True, bounds=bounds, options=options).x)


def _masses(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the normal and the logistic probability of each interval."""
    # Mirrored into the left tail, where the distribution functions keep their digits.
    low, high = np.minimum(low, -high), np.minimum(high, -low)
    return ndtr(high) - ndtr(low), expit(high / _TAIL_SCALE) - expit(low / _TAIL_SCALE)
