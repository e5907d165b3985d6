"""Learn from the values that look right, see which then look wrong, and learn again."""

from typing import NamedTuple

import numpy as np

from sklnoise._models.regressors import Lesson, tree_view
from sklnoise._models.views import Views
from sklnoise.cleaners.regression.causes import SENTINEL, SWAPPED, TRUE, Causes
from sklnoise.cleaners.regression.forecast import Forecast, fit_blend
from sklnoise.cleaners.regression.forecaster import Forecaster
from sklnoise.cleaners.regression.mixture import Mixture, fit_mixture, fit_rates
from sklnoise.cleaners.regression.scale import NormalScale, step_of

MOST_SAMPLE_ROWS = 8000
_NO_SUPPORT, _FULL_SUPPORT = 0.3, 0.6


class Peers:
    """Errors strike at random. Where rows that are alike all look wrong alike, the model is."""

    def __init__(self, lesson: Lesson, shares: np.ndarray, misses: np.ndarray) -> None:
        sides = np.sign(misses) * (shares.sum(axis=1) - shares[:, SENTINEL] > 0.5)
        self.usual = np.average(sides, weights=lesson.training.weights)
        self.forest = lesson.grow_forest(sides, effort=0.3, min_leaf=3)

    def sides(self, views: Views, fold: int) -> np.ndarray:
        """Return how much more often than usual each row's peers look too high, and not too low."""
        return self.forest.score(tree_view(views), fold)[0] - self.usual

    @staticmethod
    def wrong(sides: np.ndarray, shares: np.ndarray, misses: np.ndarray) -> np.ndarray:
        """Return each row's chance of being wrong once its peers have spoken. A code stays one."""
        vouched = np.interp(sides * np.sign(misses), [_NO_SUPPORT, _FULL_SUPPORT], [0, 0.98])
        return np.clip(shares.sum(axis=1) * (1 - vouched) + shares[:, SENTINEL] * vouched, 0, 1)


class Account(NamedTuple):
    """How the values came about: the true ones, and the wrong ones."""

    forecaster: Forecaster
    causes: Causes
    mixture: Mixture
    peers: Peers


class Rounds:
    """The training rows' values, and how far each is trusted so far."""

    def __init__(
        self,
        lesson: Lesson,
        given: np.ndarray,
        answers: np.ndarray,
        verified: np.ndarray,
        graded: bool,
    ) -> None:
        """`answers` is NaN where nobody checked."""
        self.lesson, self.given, self.graded = lesson, given, graded
        self.weights = lesson.training.weights.astype(float)
        self.reviewed = ~np.isnan(answers)
        self.settled = self.reviewed | verified
        self.values = np.where(self.reviewed, answers, given)
        self.sample = np.arange(0, len(given), -(-len(given) // MOST_SAMPLE_ROWS))
        self.step = 1.0 if graded else step_of(self.values)

        # The values alone, without the rows' features, already show the grossest errors.
        causes = Causes(given, self.weights, self.step, graded)
        self.trust = np.where(np.isin(self.values, causes.sentinels) & ~self.settled, 1e-9, 1)
        self.forecast = Forecast.blind(self._scale(), len(given))
        chances = causes.chances(self.forecast, given)
        chances[:, SWAPPED] = 0
        self._weigh(chances, self._fit_mixture(chances[self.sample]))

    def learn(self, effort: float) -> Account:
        """Fit the models on the trusted values, and then decide anew which to trust."""
        scale, sample = self._scale(), self.sample
        causes = Causes(self.given, self.weights * self.trust, self.step, self.graded)
        forecaster = Forecaster(scale)
        terms = forecaster.fit(self.lesson.weighted(self.trust), self.values, effort)
        few, start, values = terms.take(sample), forecaster.blend, self.values[sample]
        for _ in range(1 + (effort >= 1)):
            chances = causes.chances(forecaster.blend.forecast(scale, few), values)
            rates = fit_rates(chances, self.weights[sample])
            otherwise = chances[:, TRUE + 1 :] @ rates[TRUE + 1 :] / rates[TRUE] + 1e-300
            forecaster.blend = fit_blend(scale, few, start, values, self.weights[sample], otherwise)

        self.forecast = forecaster.blend.forecast(scale, terms)
        chances = causes.chances(self.forecast, self.given)
        mixture = self._fit_mixture(chances[sample])
        if self.reviewed.any():
            mixture = mixture.told(chances[self.reviewed], self._found_wrong())
        self.rate_margins = mixture.stray_bounds(chances[sample], self.weights[sample])
        return Account(forecaster, causes, mixture, self._weigh(chances, mixture))

    def _scale(self) -> NormalScale:
        return NormalScale(self.values, self.weights * self.trust, self.step)

    def _fit_mixture(self, chances: np.ndarray) -> Mixture:
        return fit_mixture(chances, self.weights[self.sample], self.forecast.take(self.sample))

    def _weigh(self, chances: np.ndarray, mixture: Mixture) -> Peers:
        shares, misses = mixture.shares(chances), self.forecast.misses_of(self.given)
        peers = Peers(self.lesson, shares, misses)
        (sides,) = self.lesson.held_out(lambda views, fold: [peers.sides(views, fold)])
        wrong = peers.wrong(sides, shares, misses)
        self.trust = np.where(self.settled, 1, np.maximum(1 - wrong, 1e-9))
        return peers

    def _found_wrong(self) -> np.ndarray:
        """Tell for each reviewed row whether the forecast was nearer its answer than its value."""
        rows = self.reviewed
        expected = self.forecast.scale.values_of(self.forecast.centre[rows])
        given, answers = self.given[rows], self.values[rows]
        return np.abs(given - answers) > np.abs(given - expected) / 2
