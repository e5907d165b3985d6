"""Dawid and Skene's model, with each source's transition matrix shrunk towards the others'.

There are three tiers: the matrix of all sources pooled; that matrix at the source's own error rate;
and the source's own counts, trusted as far as they predict its other votes. No vote vouches for
itself: its message rests on its source's other votes, and it is judged by its row's other evidence.

Each source also guesses in its own way. Otherwise one that favours a class could only be a good
source in a table of little but that class, and the other classes would be emptied to fit.
"""

from typing import NamedTuple

import numpy as np

from sklnoise._core.data.votes import Votes
from sklnoise._kernels.votes import (
    combine,
    expected_levels,
    leave_out,
    level_likelihoods,
    predict_guesses,
    send,
)
from sklnoise._noise.sources.prior import Prior
from sklnoise._noise.sources.rates import VAGUE, Rates, levels_through, prior_about, shrink

# docs/benchmarks/sources.md says what these were chosen on.
_STRENGTHS = np.array([1.5, 6.0, 30.0, 1000.0])
"""How many of a source's own votes on a class weigh as much as its level does."""
_STRENGTH_PRIOR = np.array([0.1, 0.1, 0.1, 0.7])
_FIRST_RATE = 0.25
_POOLED_STRENGTH = 20.0
_USUAL_GUESSES = 8.0
"""How many of a source's own guesses weigh as much as all sources' do."""
_EVEN_GUESSING = 0.2
"""Sources that guess less often than this show too little of what they would favour."""
_LEVEL_VOTES = 10
_USUAL_RATE = 0.1
_LEAST_WEIGHT = 0.02
_MAX_STEPS = 20
_TOLERANCE = 5e-4


class Fit(NamedTuple):
    proba: np.ndarray
    """P(true class) of each row, given its prior and its votes."""
    messages: np.ndarray
    """P(label | true class) of each vote."""
    rates: Rates
    prior: Prior
    """As the votes calibrated it."""

    def figures(self, votes: Votes, counted: np.ndarray) -> np.ndarray:
        """Return each source's error rate and the two ends of its 90% interval.

        A level misjudges a source whose errors have a pattern of their own, so they are counted.
        """
        figures, wrong = self.rates.figures(), 1 - self.proba[votes.rows, votes.labels]
        sizes, errors = (
            np.bincount(votes.sources, w, len(figures)) for w in (counted, counted * wrong)
        )
        rates = (errors + _LEVEL_VOTES * figures[:, 0]) / (sizes + _LEVEL_VOTES)
        return np.clip(figures + (rates - figures[:, 0])[:, None], 0, 1)


def fit_votes(votes: Votes, prior: Prior, counted: np.ndarray, start: Fit | None = None) -> Fit:
    """Fit the sources' noise and the rows' classes. Only `counted` votes teach of their source."""
    n_classes, (rows, labels, starts) = len(prior.bias), votes
    rate, pooled = _FIRST_RATE, _even(_FIRST_RATE, n_classes)
    messages = pooled.astype(np.float32)[labels] if start is None else start.messages.copy()
    cavities, support = np.empty_like(messages), np.empty((len(rows), 3), np.float32)
    shares = np.tile(_STRENGTH_PRIOR, (len(votes.sizes), 1))
    proba, presumed = posterior(votes, prior.proba, messages), _presumed_rates(votes, prior)
    blind = counted * pooled.min()
    for _ in range(_MAX_STEPS):
        guessed = pooled.min(axis=0)
        informed, usual = pooled - guessed, guessed + _EVEN_GUESSING / n_classes
        usual *= _USUAL_GUESSES / usual.sum()
        leave_out(proba, rows, labels, messages, informed, cavities, support)
        predict_guesses(starts, labels, cavities, messages, blind, usual, support)
        levels = levels_through(rate, guessed.sum(), n_classes)
        rates = Rates.of(level_likelihoods(starts, support, counted, levels), presumed)
        expected = expected_levels(starts, support, counted, levels, rates.posterior)
        fits, counts = send(
            starts, labels, cavities, counted, expected, informed, _STRENGTHS, shares, messages
        )
        np.multiply(counted, expected[:, 2], out=blind)
        # Predicting each vote from all the others counts every pair of votes twice.
        shares = shrink(fits / 2, _STRENGTH_PRIOR)
        rate = (counts.sum() - counts.trace() + 0.5) / (counts.sum() + 2)
        pooled = counts + _POOLED_STRENGTH * _even(rate, n_classes)
        pooled /= pooled.sum(axis=1, keepdims=True)
        prior, before = prior.refitted(proba), proba
        proba = posterior(votes, prior.proba, messages)
        before -= proba
        if np.abs(before, out=before).sum() < 2 * _TOLERANCE * len(proba):
            break
    return Fit(proba, messages, rates, prior)


def posterior(votes: Votes, prior: np.ndarray, messages: np.ndarray) -> np.ndarray:
    """Return P(true class) of each row. `prior` has a line for each row, or one for all."""
    proba = np.empty((votes.rows.max() + 1, messages.shape[1]))
    combine(prior, votes.rows, messages, proba)
    return proba


def sureness(chances: np.ndarray) -> np.ndarray:
    """Weigh each row by the lead of its likeliest class over the next."""
    second, first = np.partition(chances, -2, axis=1)[:, -2:].T
    return (first - second) / chances.sum(axis=1) + _LEAST_WEIGHT


def _presumed_rates(votes: Votes, prior: Prior) -> np.ndarray:
    """Return the prior over error rates, scaled by the number of sources that it counts as.

    Lone votes cannot tell errors from overlap, so with a prior that is free to sharpen they would
    drift to any rate. The more of them there are, the more firmly they are presumed mostly right.
    """
    if prior.is_calibrated:
        return VAGUE
    is_lone = (np.bincount(votes.rows) == 1) & ~prior.answers.known
    shares = np.bincount(votes.labels) / len(votes.labels)
    variety = (1 - shares @ shares) / (1 - 1 / len(prior.bias))  # rare labels mean rare errors
    weight = len(votes.sizes) * is_lone[votes.rows].mean()
    return VAGUE + weight * prior_about(_USUAL_RATE * float(variety))


def _even(rate: float, n_classes: int) -> np.ndarray:
    flip = rate / (n_classes - 1)
    return flip + (1 - rate - flip) * np.eye(n_classes)
