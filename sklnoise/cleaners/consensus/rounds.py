"""Alternate between weighing the annotators and training the held-out models on their consensus."""

from collections.abc import Callable

import numpy as np
from scipy.special import entr

from sklnoise._core.data import Answers, Result, Rows
from sklnoise._core.data.annotations import Annotations
from sklnoise._core.data.classes import Classes
from sklnoise._noise.decisions import label_transitions
from sklnoise._noise.sources.model import Fit, fit_votes, posterior, sureness
from sklnoise._noise.sources.prior import Prior
from sklnoise._noise.survey import MIN_SKILL

N_ROUNDS = 3
_EVEN_START = 5
"""The rows of each class that the first class shares count besides the reviewed ones."""
_SETTLED = 0.005
"""The share of changed labels under which the models are not worth training again."""
_BENEFIT_OF_DOUBT = 2
"""A factor on the odds of a row's only answer, where errors cannot be told from overlap."""
_PRIORS_SAY = 0.5
"""The power on a row's prior in the label that it teaches. In full it would only confirm itself."""

HeldOut = Callable[[Classes, np.ndarray], Result]
"""From labels and weights to what the default cleaner makes of them."""


def find_consensus(
    target: Annotations, rows: Rows, held_out: HeldOut | None
) -> tuple[Fit, np.ndarray | None]:
    """Return the fitted annotators, and the last held-out probabilities if they say anything."""
    votes, answers, n_classes = target.votes, rows.settled(), len(target.names)
    counted, predicted, is_noisy = rows.weights[votes.rows] > 0, None, False
    telling = answers.known
    if _mostly_corrections(target, rows.answers):  # they show nobody at their usual accuracy
        counted, telling = counted & ~rows.answers.known[votes.rows], rows.verified
    # Weak annotators fit very different class shares equally well, and a fit stays near its start.
    sizes = np.bincount(answers.codes[telling], minlength=n_classes) + _EVEN_START
    fit = fit_votes(votes, Prior.of(sizes[None] / sizes.sum(), answers), counted)
    if held_out is None:
        return fit, None
    taught = np.full(len(target.codes), -1)
    for _ in range(N_ROUNDS):
        labels, weights = _lesson(target, fit, answers)
        before, taught = taught, labels.names[labels.codes]
        if len(labels.names) < 2 or np.mean(taught != before) < _SETTLED:
            break
        weights *= rows.weights
        result = held_out(labels, weights)
        assert result.held_out is not None
        if _skill(result, labels.codes, weights) < MIN_SKILL:
            break
        predicted = np.full((len(labels.codes), n_classes), 1 / len(labels.codes), np.float32)
        predicted[:, labels.names] = result.held_out
        predicted /= predicted.sum(axis=1, keepdims=True)
        fit = fit_votes(votes, Prior.of(predicted, answers), counted, fit)
        is_noisy |= bool(result.conclusive)
    if predicted is not None and not is_noisy:
        is_lone = np.bincount(votes.rows) == 1
        fit.proba[is_lone, target.codes[is_lone]] *= _BENEFIT_OF_DOUBT
        fit.proba[is_lone] /= fit.proba[is_lone].sum(axis=1, keepdims=True)
    return fit, predicted


def _mostly_corrections(target: Annotations, answers: Answers) -> bool:
    """Tell whether the answers bear out the majority under half as often as guessing would."""
    confirms = (answers.codes == target.codes)[answers.known]
    return bool(2 * confirms.sum() < len(confirms) / len(target.names))


def _lesson(target: Annotations, fit: Fit, answers: Answers) -> tuple[Classes, np.ndarray]:
    """Return the class that each row is to teach, and how much it counts."""
    prior = Prior.of(fit.prior.predicted**_PRIORS_SAY, answers)
    proba = posterior(target.votes, prior.proba, fit.messages)
    used, codes = np.unique(proba.argmax(axis=1), return_inverse=True)
    return Classes(codes, used, target.rows, target.n_rows, np.full(len(used), -1)), sureness(proba)


def _skill(result: Result, codes: np.ndarray, weights: np.ndarray) -> float:
    """Return the share of the labels' entropy that the held-out probabilities explain."""
    assert result.proba is not None and result.held_out is not None
    # They are of the true class: the surer they are, the worse they would foretell noisy labels.
    proba = result.held_out @ label_transitions(result.proba, codes, weights)
    loss = -np.average(np.log(proba[np.arange(len(codes)), codes] + 1e-3), weights=weights)
    return float(1 - loss / max(entr(np.bincount(codes, weights) / weights.sum()).sum(), 1e-9))
