"""Judge numbers: forecast each without sight of it, and ask what best explains the given one."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sklnoise._core.decimals import round_to, usual_place
from sklnoise._core.threads import map_threads, row_blocks
from sklnoise._models.ensemble import blocks_of
from sklnoise._models.folds import FoldFinder
from sklnoise._models.standardiser import Standardiser
from sklnoise._models.views import Viewer, Views
from sklnoise.cleaners.regression.causes import FIRST_SLIP, NAMES, corrections
from sklnoise.cleaners.regression.forecast import Forecast
from sklnoise.cleaners.regression.forecaster import Forecaster
from sklnoise.cleaners.regression.rounds import MOST_SAMPLE_ROWS, Account
from sklnoise.cleaners.regression.units import UNITS, convert, unit_of_batch

CAUSE_NAMES = np.array([*NAMES, *(unit.name for unit in UNITS)], dtype=object)
_LOW_MIDDLE_HIGH = np.array([0.05, 0.5, 0.95])
_UNIT_SCORE = 0.99
_BLOCK_ROWS = 2048


class Verdict(NamedTuple):
    """One entry a row."""

    score: np.ndarray
    suggested: np.ndarray
    """The best guess of the true value, if the given one is wrong."""
    cause: np.ndarray
    expected: np.ndarray
    range: np.ndarray


class Sight(NamedTuple):
    """Shows any rows to the models, and knows in which fold each training row lies."""

    standardiser: Standardiser
    viewer: Viewer
    finder: FoldFinder

    def forecast(
        self, forecaster: Forecaster, X: Any, folds: np.ndarray, n_jobs: int | None
    ) -> Forecast:
        """Forecast each row by the models that never saw its fold."""
        centre, spread = self.map(lambda v, f: forecaster.forecast(v, f)[1:3], X, folds, n_jobs)
        return Forecast(forecaster.scale, centre, spread, forecaster.blend.tail)

    def map(
        self,
        task: Callable[[Views, int], Sequence[np.ndarray]],
        X: Any,
        folds: np.ndarray,
        n_jobs: int | None,
    ) -> list[np.ndarray]:
        """Call `task(views, fold)` on blocks, and join its results in the order of X."""
        blocks = blocks_of(np.arange(len(folds)), folds, 1)

        def run(block: Any) -> Sequence[np.ndarray]:
            return task(
                self.viewer.transform(self.standardiser.transform(X[block.rows])), block.fold
            )

        places = np.empty(len(folds), np.intp)
        places[np.concatenate([block.rows for block in blocks])] = np.arange(len(folds))
        parts = zip(*map_threads(run, blocks, n_jobs), strict=True)
        return [np.concatenate(part)[places] for part in parts]


class Style(NamedTuple):
    """How the table's right values are written, so that new ones look like them."""

    low: float
    high: float
    usual_place: int
    finest_place: int
    heaps: np.ndarray
    """The values that many rows hold, such as zero."""
    step: float

    @classmethod
    def of(cls, values: np.ndarray, step: float) -> Style:
        distinct, counts = np.unique(values, return_counts=True)
        places = usual_place(values, 0.9), usual_place(values, 1)
        return cls(distinct[0], distinct[-1], *places, distinct[counts > len(values) / 100], step)

    def estimate(self, values: np.ndarray) -> np.ndarray:
        """Return estimates within the range of the right values, and with their usual digits."""
        estimates = round_to(values, self.usual_place)
        if len(self.heaps):
            nearest = self.heaps[np.searchsorted((self.heaps[1:] + self.heaps[:-1]) / 2, values)]
            estimates = np.where(np.abs(values - nearest) <= self.step / 2, nearest, estimates)
        return np.clip(estimates, self.low, self.high)


class Judge(NamedTuple):
    """All that is learned from a table."""

    sight: Sight
    account: Account
    style: Style
    limit: float
    """Larger values are as wild as this one, and would overflow."""

    def check(self, X: Any, values: np.ndarray, adapt: bool, n_jobs: int | None) -> Verdict:
        """Judge new rows; with `adapt`, at the batch's own rates and in its own units."""
        folds = self.sight.finder.folds_of(X, n_jobs)
        values = values.clip(-self.limit, self.limit)
        forecaster, causes, mixture, _ = self.account
        units = np.full(len(values), -1)
        if adapt:
            rows = np.arange(0, len(values), -(-len(values) // MOST_SAMPLE_ROWS))
            forecast = self.sight.forecast(forecaster, X[rows], folds[rows], n_jobs)
            place = self.style.usual_place
            if not causes.graded:
                units[:] = unit_of_batch(forecast, values[rows], place)
            chances = causes.chances(forecast, convert(values, units, place)[rows])
            mixture = mixture.adapted(chances, forecast)
        judge = self._replace(account=self.account._replace(mixture=mixture))
        return judge.judge(X, values, units, folds, n_jobs)

    def judge(
        self, X: Any, given: np.ndarray, units: np.ndarray, folds: np.ndarray, n_jobs: int | None
    ) -> Verdict:
        """Judge each row by the models that never saw its fold, once its unit is undone."""
        forecaster, causes, mixture, peers = self.account
        values, estimate = convert(given, units, self.style.usual_place), self.style.estimate

        def consult(views: Views, fold: int) -> Sequence[np.ndarray]:
            return *forecaster.forecast(views, fold)[1:3], peers.sides(views, fold)

        centre, spread, sides = self.sight.map(consult, X, folds, n_jobs)
        forecasts = Forecast(forecaster.scale, centre, spread, forecaster.blend.tail)

        def judge_block(rows: slice) -> Verdict:
            forecast, own = forecasts.take(rows), values[rows]
            shares = mixture.shares(causes.chances(forecast, own))
            forecast = forecast._replace(zeros=mixture.zeros() * causes.zeros_are_common)
            guess, cause = corrections(forecast, own, shares)
            quantiles = forecast.quantiles(_LOW_MIDDLE_HIGH)
            score = peers.wrong(sides[rows], shares, forecast.misses_of(own))
            exact = round_to(guess, self.style.finest_place)
            suggested = np.where(cause >= FIRST_SLIP, exact, estimate(guess))
            expected, bounds = estimate(quantiles[:, 1]), estimate(quantiles[:, ::2])
            return Verdict(score, suggested, cause, expected, bounds)

        parts = map_threads(judge_block, row_blocks(len(values), _BLOCK_ROWS), n_jobs)
        verdict = Verdict(*map(np.concatenate, zip(*parts, strict=True)))
        only_unit = (values != given) & (verdict.score < 0.5)
        verdict.suggested[only_unit] = round_to(values[only_unit], self.style.finest_place)
        verdict.cause[only_unit] = len(NAMES) + units[only_unit]
        verdict.score[values != given] = _UNIT_SCORE
        return verdict
