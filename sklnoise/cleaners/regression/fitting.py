"""From a table's features and values to a verdict on each, and the judge that gave it."""

from typing import Any, NamedTuple

import numpy as np

from sklnoise._core.decimals import quantile_bins, usual_place
from sklnoise._core.progress import Advance
from sklnoise._core.threads import serial_blas
from sklnoise._models.folds import FoldFinder, Layout, lay_out
from sklnoise._models.learners.training import Training
from sklnoise._models.regressors import Lesson, viewer_for
from sklnoise._models.standardiser import Standardiser
from sklnoise.cleaners.regression.forecast import Forecast
from sklnoise.cleaners.regression.forecaster import Forecaster
from sklnoise.cleaners.regression.judge import Judge, Sight, Style, Verdict
from sklnoise.cleaners.regression.rounds import Rounds
from sklnoise.cleaners.regression.units import (
    Suspect,
    convert,
    in_any,
    match_units,
    outlying_runs,
    outlying_sets,
)

N_STEPS = 4
_WILDEST = 1e30
_QUICK = 0.4
_FEWEST_TELLING_ROWS = 20


class Facts(NamedTuple):
    """What is known of each row, besides its features."""

    values: np.ndarray
    weights: np.ndarray
    verified: np.ndarray
    answers: np.ndarray
    """NaN where nobody checked."""
    groups: np.ndarray | None
    sources: np.ndarray | None
    graded: bool
    """Whether the values number ordered classes, which have no digits to slip."""


class Findings(NamedTuple):
    verdict: Verdict
    rate_margins: tuple[float, float]
    usual_spread: float


@serial_blas()
def judge_numbers(
    X: Any, facts: Facts, max_samples: int, seed: int, n_jobs: int | None, advance: Advance
) -> tuple[Judge, Findings]:
    """Learn from at most `max_samples` rows, and judge all of them."""
    rng = np.random.default_rng(seed)
    limit = _WILDEST * np.quantile(np.abs(facts.values[facts.values != 0]), 0.5, method="lower")
    facts = facts._replace(values=facts.values.clip(-limit, limit))
    sight, layout, lesson = _prepare(X, facts, max_samples, rng, n_jobs)
    rows, given, folds = layout.training_rows, facts.values, layout.folds
    advance()

    def first_round(lesson: Lesson, values: np.ndarray) -> tuple[Rounds, Forecaster]:
        rounds = Rounds(
            lesson, values[rows], facts.answers[rows], facts.verified[rows], facts.graded
        )
        return rounds, rounds.learn(_QUICK).forecaster

    rounds, forecaster = first_round(lesson, given)
    advance()
    if len(rows) == len(given):
        forecast = rounds.forecast.take(np.argsort(rows))
    else:
        forecast = sight.forecast(forecaster, X, folds, n_jobs)
    units = np.full(len(given), -1)
    if suspects := _suspect_sets(forecast, facts):
        others = ~in_any(suspects, len(given))
        forecaster = first_round(lesson.weighted(others[rows]), given)[1]
        place = usual_place(given[others], 0.9)
        units = match_units(suspects, sight.forecast(forecaster, X, folds, n_jobs), given, place)
        if units.max() >= 0:
            rounds = first_round(lesson, convert(given, units, place))[0]

    account = rounds.learn(1.0)
    advance()
    right = rounds.values[rounds.trust >= min(0.8, np.median(rounds.trust))]
    judge = Judge(sight, account, Style.of(right, account.forecaster.scale.step), limit)
    verdict = judge.judge(X, given, units, folds, n_jobs)
    return judge, Findings(verdict, rounds.rate_margins, rounds.forecast.usual_spread())


def _prepare(
    X: Any, facts: Facts, max_samples: int, rng: np.random.Generator, n_jobs: int | None
) -> tuple[Sight, Layout, Lesson]:
    strata, usable = quantile_bins(facts.values, 2), facts.weights > 0
    standardiser = Standardiser(X, strata)
    layout = lay_out(X, standardiser, strata, usable, facts.groups, max_samples, rng, n_jobs)
    rows = layout.training_rows
    weights = _tempered(facts.weights[rows]).astype(np.float32)
    training = Training(
        facts.values[rows, None], weights, layout.folds[rows], layout.n_folds, False
    )
    standardised = standardiser.transform(X, n_jobs, rows)
    viewer = viewer_for(standardised, training, rng)
    sight = Sight(standardiser, viewer, FoldFinder(standardiser, layout))
    lesson = Lesson(viewer.transform(standardised), viewer.stretch, training, rng, n_jobs)
    return sight, layout, lesson


def _tempered(weights: np.ndarray) -> np.ndarray:
    """Scale to a mean of one, with the heaviest capped: a few rows cannot show the scatter."""
    n_telling = min(_FEWEST_TELLING_ROWS, len(weights))
    ordered = np.sort(weights)
    # With k rows at the cap, each has its due share if the others add up to the rest.
    caps = ordered.cumsum()[-n_telling:] / np.arange(1, n_telling + 1)
    weights = np.minimum(weights, caps.min())
    return weights / weights.mean()


def _suspect_sets(forecast: Forecast, facts: Facts) -> list[Suspect]:
    """Return the sets of rows that may be in other units, unless a row of one is known right."""
    if facts.graded:
        return []
    misses = forecast.misses_of(facts.values).clip(-4, 4)
    suspects = list(outlying_runs(misses))
    for sets in (facts.sources, facts.groups):
        if sets is not None:
            # If a column names the set, the models have learned its level, and miss nothing.
            levels = forecast.scale.middles_of(facts.values).clip(-4, 4)
            suspects += [*outlying_sets(misses, sets, 2), *outlying_sets(levels, sets, 3)]
    right = facts.verified | (facts.answers == facts.values)
    suspects = [each for each in suspects if not right[each.rows].any()]
    return suspects if in_any(suspects, len(right)).mean() <= 0.5 else []
