"""The noise model: held-out class scores and the caller's evidence in, posteriors out.

docs/methods/noise-model.md derives it. Arrays are class-major, (n_classes, n_rows).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from sklnoise._models.stack import Sample, Stack
from sklnoise._noise.rates import Levels
from sklnoise._noise.survey import Statistics, Survey

MAX_SHARPNESS = 4.0
MIN_BLUR = 0.003
FLOOR = 0.002
"""Added to shares of wrong labels before they are compared, since none left is no infinite gain."""
_FAIR_SKILL = 0.1
_HARMLESS = 3
"""Where so few labels are in doubt, a change need only be likelier right than wrong."""

Constants = Mapping[str, Sequence[float]]


class Parameters(NamedTuple):
    """What a table's statistics say of its noise. Each is linear in them."""

    scattered: float
    one_way: float
    confused: float
    """The logits of the three shapes' shares."""
    log_sharpness: float
    log_level: float
    log_spread: float
    log_blur: float
    presence: float

    @classmethod
    def of(cls, statistics: Statistics, weights: Constants) -> Self:
        terms = {"intercept": 1.0, **statistics._asdict()}
        return cls(*np.array(list(terms.values())) @ np.array([weights[name] for name in terms]))


class Posterior(NamedTuple):
    proba: np.ndarray
    """P(true class | x, given label)."""
    wrong: np.ndarray
    held_out: np.ndarray
    """P(true class | x)."""
    expected: np.ndarray
    """P(given label | x)."""


@dataclass(frozen=True)
class NoiseModel:
    """One table's noise, fitted."""

    stack: Stack
    assumed: np.ndarray
    """The transition matrix under which the stack was fitted."""
    seen: float
    """The share of that noise which the anchors showed. The rest only keeps it above zero."""
    transition: np.ndarray
    """That matrix at the median level of noise. Its rows need not sum to one."""
    sharpness: float
    """A power on the class probabilities. Above one, errors favour ambiguous rows."""
    levels: Levels
    fallible: np.ndarray
    """For each label, the chance that it is subject to the noise and no chance outcome."""
    interval: tuple[float, float]
    """For the share of wrong labels among the rows that are not verified."""
    prospect: np.ndarray
    """The terms of the decision: what changes may gain, and how far to believe it."""
    conclusive: bool
    """Whether changing labels is expected to do more good than harm."""

    def posterior(self, opinions: np.ndarray, codes: np.ndarray) -> Posterior:
        """Judge rows by their held-out scores and their given labels."""
        if_noisy = self.stack.proba(opinions)
        # With many classes this product is the main cost, and it needs no more precision.
        drift = np.matmul(self.assumed.T, if_noisy, dtype=np.float32) - if_noisy
        held_out, expected = if_noisy + self.levels.chances[0] * drift, if_noisy + self.seen * drift
        return Posterior(*self.weigh(if_noisy, codes), held_out, expected)

    def weigh(self, proba: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Turn the stack's `proba` into the posterior, and each label's chance of being wrong."""
        odds, rivals = _odds(proba, codes, self.transition, self.sharpness)
        wrong = self.levels.wrong(odds) * self.fallible[codes]
        rivals *= wrong
        rivals[codes, np.arange(len(codes))] = 1 - wrong
        return rivals, wrong


def infer(
    found: Survey, sample: Sample, constants: Constants, stated: float | None = None
) -> NoiseModel:
    """Turn a survey into a model of the sample's rows."""
    theta, shares = Parameters.of(found.statistics, constants), open_shares(sample)
    transition = np.tensordot(softmax(theta[:3]), found.shapes, 1)
    transition *= np.where(np.eye(len(transition)), 1, np.exp(theta.log_level))
    sharpness = min(np.exp(theta.log_sharpness), MAX_SHARPNESS)
    odds, rivals = _odds(found.proba, sample.codes, transition, sharpness)
    levels = Levels.log_normal(
        theta.presence + found.verified.evidence,
        np.exp(theta.log_spread),
        np.exp(theta.log_blur) + MIN_BLUR,
    ).among(odds, shares)
    levels = levels.given(stated).given(found.verified.rate, found.verified.error)

    low, high = levels.interval()
    wrong = levels.wrong(odds)
    errors = shares * wrong
    low *= 1 - errors @ found.chance[sample.codes] / max(errors.sum(), 1e-300)
    table, fallible = found.statistics, np.where(found.chance, 0.5, 1)

    wrong *= fallible[sample.codes]
    before, left = np.array([wrong, np.minimum(wrong, 1 - wrong * rivals.max(axis=0))]) @ shares
    gain = np.log((before + FLOOR) / (left + FLOOR))
    weakness = np.log(min(table.skill / _FAIR_SKILL, 1))
    prospect = np.array([1, np.arcsinh(levels.presence), gain, table.rows, weakness])
    pays = prospect @ constants["decision"] > 0 or sample.weights @ wrong < _HARMLESS
    n_errors = np.expm1(table.contradictions)
    return NoiseModel(
        stack=found.stack,
        assumed=found.assumed,
        seen=n_errors / (n_errors + 0.5),
        transition=transition,
        sharpness=sharpness,
        levels=levels,
        fallible=fallible,
        interval=(low, high),
        prospect=prospect,
        conclusive=bool(pays and gain > 1e-9 and found.informative),
    )


def open_shares(sample: Sample) -> np.ndarray:
    """Return each row's share in the weight of the rows that are not verified."""
    weights = (sample.weights * ~sample.verified).astype(np.float64)
    return weights / max(weights.sum(), 1e-300)


def _odds(
    proba: np.ndarray, codes: np.ndarray, transition: np.ndarray, sharpness: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return each label's odds of being wrong, and the chance of each other class if it is."""
    joint, given = proba**sharpness * transition[:, codes], (codes, np.arange(len(codes)))
    own, joint[given] = joint[given], 0
    others = joint.sum(axis=0)
    return others / own, joint / np.maximum(others, 1e-300)
