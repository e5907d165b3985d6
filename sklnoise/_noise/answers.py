"""Revise a result by a reviewer's answers: its posteriors, its rate, and whether to act on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit, logit, ndtri

from sklnoise._core.asking import were_asked
from sklnoise._core.data import Answers, Result, Target
from sklnoise._core.threads import map_threads, row_blocks
from sklnoise._core.wording import plural
from sklnoise._noise.correction import Correction, Design, fit_correction
from sklnoise._noise.omissions import fit_with_omissions, ranks_among

_BLOCK_CELLS = 400_000
_SAMPLE_ROWS = 3000
_FADING, _HALF_REACH = 3, 0.3
_SIGMAS = float(ndtri(0.95))

Coordinates = Callable[[Any], np.ndarray]
"""From some of the rows to their embedding."""


@dataclass(frozen=True)
class Lesson:
    """What the answers taught. It applies to the rows that they came from, and to new ones."""

    correction: Correction
    pairs: np.ndarray
    reach: tuple[np.ndarray, np.ndarray]
    """Ascending scores, and how much of the correction a label with each score gets."""

    def design(self, result: Result, target: Target, coordinates: Coordinates, rows: Any) -> Design:
        return _design(result, target, coordinates, rows, self.pairs)

    def apply(
        self,
        result: Result,
        target: Target,
        coordinates: Coordinates,
        movable: np.ndarray,
        n_jobs: int | None,
    ) -> Result:
        """Correct the probabilities where a label is `movable`, a mask like the codes."""
        assert result.proba is not None
        old, proba, score = result.proba, np.empty_like(result.proba), np.empty_like(result.score)
        held_out = None if result.held_out is None else np.empty_like(result.held_out)

        def correct(rows: slice) -> None:
            reach = np.interp(_as_columns(result.score[rows]), *self.reach).astype(np.float32)
            design = self.design(result, target, coordinates, rows)
            new = design.proba(self.correction.weights, reach)
            given = target.indicators(target.codes[rows]).toarray()
            proba[rows] = np.where(_as_columns(movable[rows]), new, given)
            if target.exclusive:
                proba[rows] /= proba[rows].sum(axis=1, keepdims=True)
                score[rows] = np.vecdot(proba[rows], 1 - given)
            else:
                score[rows] = abs(proba[rows] - given)
            if result.held_out is not None and held_out is not None:
                # Over the labels that a row might get, P(class | x) moves as its posterior does.
                moved = np.clip(result.held_out[rows] + proba[rows] - old[rows], 1e-6, 1)
                held_out[rows] = moved / (moved.sum(axis=1)[:, None] if target.exclusive else 1)

        map_threads(correct, row_blocks(len(old), _BLOCK_CELLS // (old.shape[1] + 100)), n_jobs)
        return replace(result, proba=proba, score=score, held_out=held_out)


def learn_from_answers(
    result: Result,
    target: Target,
    answers: Answers,
    coordinates: Coordinates,
    movable: np.ndarray,
    weights: np.ndarray,
    n_jobs: int | None = None,
) -> tuple[Lesson, Result]:
    """Return the result, still undecided, with every probability given the answers too."""
    known, corrected = _as_columns(answers.known), answers.codes != target.codes
    rows = np.flatnonzero((known & _as_columns(movable)).any(axis=1))
    pairs = np.unique(target.indicators(target.codes[rows]).indices)
    true = target.indicators(answers.codes[rows]).toarray()
    design = _design(result, target, coordinates, rows, pairs)
    sample = np.random.default_rng(0).permutation(len(known))[:_SAMPLE_ROWS]
    table = _design(result, target, coordinates, sample, pairs)
    told = (known & _as_columns(movable))[rows]
    before, asked = result.score[movable], answers.known[movable]
    if before[asked].min(initial=1) >= before[~asked].max(initial=0):  # straight down the ranking
        correction = fit_correction(design, true, told)
    else:
        ours = were_asked(target.rows[rows])
        correction = fit_with_omissions(design, true, told, table, were_asked=ours)
    lesson = Lesson(correction, pairs, _reach(before, asked))

    revised = lesson.apply(result, target, coordinates, movable, n_jobs)
    assert revised.proba is not None
    revised.score[answers.known] = corrected[answers.known]
    rows = np.flatnonzero(known.any(axis=1))
    true = target.indicators(answers.codes[rows]).toarray()
    revised.proba[rows] = np.where(known[rows], true, revised.proba[rows])

    is_open = _as_columns(movable & ~answers.known)
    unseen = _OpenLabels(
        lesson.correction,
        table,
        target.indicators(target.codes[sample]).toarray(),
        is_open[sample] * (weights[sample] / (weights[sample].sum() * is_open.shape[1]))[:, None],
    )
    score = _as_columns(revised.score)
    shares = (weights / (weights.sum() * score.shape[1]))[:, None] * np.ones_like(score)
    n_unsuspected = int((result.score[answers.known & movable] < 0.5).sum())
    conclusive = bool(result.conclusive) or unseen.changes_pay()
    diagnosis = (
        f"The review found {int(corrected.sum()):,} wrong among "
        f"{plural(int(known.sum()), target.noun)}, and every score allows for that."
    )
    if not correction.is_complete:
        diagnosis += (
            " So few answers confirm a label that they count mainly as a list of corrections: "
            "record the right labels too, and they will teach more."
        )
    if not conclusive:
        diagnosis += " It does not show that changing others would help, so by default none is."
    return lesson, replace(
        revised,
        interval=_interval(score, shares, is_open, unseen.rate_variance(), n_unsuspected),
        conclusive=conclusive,
        diagnosis=diagnosis,
        answered=answers.known,
    )


@dataclass(frozen=True)
class _OpenLabels:
    """A sample of the rows, with the share of all labels that each unanswered one stands for."""

    correction: Correction
    design: Design
    given: np.ndarray
    shares: np.ndarray

    def rate_variance(self) -> float:
        signs = -self.given if self.design.exclusive else 1 - 2 * self.given
        return self.correction.variance(self.design, signs * self.shares)

    def changes_pay(self) -> bool:
        """Tell whether taking each likeliest label would evidently leave fewer errors."""
        proba = self.design.proba(self.correction.weights)
        likeliest = proba > 0.5
        if self.design.exclusive:
            likeliest = proba == proba.max(axis=1, keepdims=True)
        gains = (likeliest - self.given) * self.shares
        gain = (gains * (proba if self.design.exclusive else 2 * proba - 1)).sum()
        slope = 1 if self.design.exclusive else 2
        return bool(gain > np.sqrt(self.correction.variance(self.design, slope * gains)))


def _reach(score: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Say how far the answers speak for each score.

    Answers on the top suspects alone say little of the labels that look right, whatever line is
    drawn through them. An answer counts in full for the labels more suspect than its own, and
    fades down the ranking.
    """
    ranked = np.sort(score[:: len(score) // 20_000 + 1])
    depths = np.geomspace(1, 1 / len(ranked), 30)
    knots = ranked[np.round((1 - depths) * len(ranked)).astype(int)]
    asked = 1 - ranks_among(ranked, score[known])
    support = (np.minimum(asked / depths[:, None], 1) ** _FADING).sum(axis=1)
    return knots, support / (support + _HALF_REACH)


def _interval(
    score: np.ndarray, shares: np.ndarray, is_open: np.ndarray, variance: float, n_unsuspected: int
) -> tuple[float, float]:
    """Bound the rate: the answered labels' errors, and the others' on the scale of log-odds."""
    certain = float(np.vecdot(score, shares * ~is_open).sum())
    score, shares = score[is_open], shares[is_open]
    if not (room := shares.sum()):
        return certain, certain
    rate = np.clip(score @ shares / room, 1e-9, 1 - 1e-9)
    deviation = np.sqrt(variance + (score * (1 - score)) @ shares**2) / room
    margin = _SIGMAS * deviation / (rate * (1 - rate))
    low, high = expit(logit(rate) + np.array([-margin, margin]))
    # However sure the model, errors this common could have missed every unsuspected row checked.
    unseen = 1 - 0.1 ** (1 / (n_unsuspected + 1))
    return float(certain + room * low), float(
        certain + room * max(high, rate + unseen * (1 - rate))
    )


def _design(
    result: Result, target: Target, coordinates: Coordinates, rows: Any, pairs: np.ndarray
) -> Design:
    assert result.proba is not None
    held_out = result.proba if result.held_out is None else result.held_out
    given = target.indicators(target.codes[rows]).toarray()
    probabilities = result.proba[rows], held_out[rows]
    return Design.of(target.exclusive, *probabilities, given, pairs, coordinates(rows))


def _as_columns(entries: np.ndarray) -> np.ndarray:
    return entries[:, None] if entries.ndim == 1 else entries
