"""Combine the learners' opinions into one distribution of the true class.

Arrays are class-major here, (n_classes, n_rows), because sums over a few classes are then fast.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sklnoise._models.newton import Derivatives, minimise

_LOG_FLOOR = 0.03
_MAX_UNMIXED_CLASSES = 100  # unmixing costs the square of this for each row
_TINY = np.float32(1e-9)
# Precisions of the Gaussian priors.
_EQUAL_WEIGHTS = 12.0
_TOTAL_WEIGHT = 0.02
_BIAS = 0.3
_TOLERANCE = 0.02
"""In log-likelihood, of which a standard error is worth a half."""


class Sample(NamedTuple):
    """The rows that the stack and the noise are fitted on."""

    opinions: np.ndarray
    """float32 of shape (n_opinions, n_classes, n_rows)."""
    codes: np.ndarray
    weights: np.ndarray
    verified: np.ndarray


def sample_size(n_classes: int) -> int:
    """Return how many rows are enough to fit on."""
    return min(max(12_000 // n_classes, 3000, 80 * n_classes), 1_200_000 // n_classes)


def opinions_of(proba: np.ndarray) -> np.ndarray:
    """Return two opinions from one model's (n_classes, n_rows) probabilities."""
    # A confident model says much in its tiny probabilities, which a root brings out.
    softened = np.cbrt(proba, dtype=np.float32) + _TINY
    return np.array([proba, softened / softened.sum(axis=0)], np.float32)


@dataclass(frozen=True)
class Stack:
    """p(class | row) = softmax(weights . features + bias); all classes share the weights."""

    weights: np.ndarray
    bias: np.ndarray
    with_logs: bool
    unmixing: np.ndarray | None

    def proba(self, opinions: np.ndarray) -> np.ndarray:
        """Return float64 probabilities of shape (n_classes, n_rows)."""
        features = _features(opinions, self.with_logs, self.unmixing)
        return _softmax(np.tensordot(self.weights, features, 1) + self.bias[:, None])


class StackFit(NamedTuple):
    stack: Stack
    transition: np.ndarray
    log_likelihood: float


def fit_stack(
    sample: Sample,
    noise: np.ndarray | None = None,
    *,
    pull: float | None = None,
    final: bool = False,
    start: Stack | None = None,
) -> StackFit:
    """Maximise the likelihood of the given labels, sum over c of p(c | row) T[c, given].

    T is the identity if `noise` is None, and always for verified rows. Otherwise it is `noise`, or
    with `pull` it is I + s (noise - I), s being fitted under the prior s ** pull.

    The `final` stack undoes the noise in the opinions and adds their logarithms. It predicts
    better, but is flexible enough to mimic noise, so it cannot be used to detect any.
    """
    _, n_classes, n_rows = sample.opinions.shape
    identity = np.eye(n_classes)
    noise = identity if noise is None else noise
    unmixing = _unmixing(noise) if final and n_classes <= _MAX_UNMIXED_CLASSES else None
    features = _features(sample.opinions, final, unmixing)
    flat, n_features = features.reshape(-1, n_classes * n_rows), len(features)
    given = identity.astype(np.float32)[:, sample.codes]
    drift = (noise - identity).astype(np.float32)[:, sample.codes] * ~sample.verified
    # A point holds the weights, the biases and log s.
    of_weights, of_classes = slice(n_features), slice(n_features, -1)
    precision = np.diag(np.repeat([_EQUAL_WEIGHTS, _BIAS, 0], [n_features, n_classes, 1]))
    precision[of_weights, of_weights] += _TOTAL_WEIGHT - _EQUAL_WEIGHTS / n_features
    reward = np.r_[np.zeros(n_features + n_classes), pull or 0]

    def means(shares: np.ndarray, last: np.ndarray) -> np.ndarray:
        """Average over each row's classes what the parameters multiply."""
        return np.concatenate([np.einsum("fkn,kn->fn", features, shares), shares, last[None]])

    def loss(point: np.ndarray) -> tuple[float, Derivatives]:
        single = point.astype(np.float32)
        logits = (single[of_weights] @ flat).reshape(n_classes, n_rows)
        proba = _softmax(logits + single[of_classes, None])
        moved = proba * drift * np.exp(single[-1])
        joint = proba * given + moved
        likelihood = joint.sum(axis=0) + _TINY

        def derivatives() -> tuple[np.ndarray, np.ndarray]:
            """The Hessian is the covariance before a row's label is seen, less that after."""
            posterior, flow = joint / likelihood, moved / likelihood
            before = means(proba, np.zeros_like(likelihood))
            after = means(posterior, flow.sum(axis=0))
            change = (before - after) * sample.weights
            hessian = -(change @ (before + after).T).astype(np.float64)
            residual, flow = (proba - posterior) * sample.weights, flow * sample.weights
            weighted, gradient = features * residual, change.sum(axis=1, dtype=np.float64)
            hessian[of_weights, of_weights] += weighted.reshape(flat.shape) @ flat.T
            hessian[of_weights, of_classes] += 2 * weighted.sum(axis=2)
            hessian[:-1, -1] -= 2 * np.concatenate([flat @ flow.ravel(), flow.sum(axis=1)])
            np.einsum("ii->i", hessian)[n_features:] += gradient[n_features:]
            return gradient + precision @ point - reward, (hessian + hessian.T) / 2 + precision

        fit = (sample.weights * np.log(likelihood)).sum(dtype=np.float64)
        return point @ (precision @ point / 2 - reward) - fit, derivatives

    bounds = np.tile([[-np.inf], [np.inf]], len(reward))
    bounds[0, of_weights] = 0
    bounds[:, -1] = 0 if pull is None else (-8, np.log(_largest_scale(noise)))
    guess = np.zeros(len(reward))
    guess[of_weights] = 2 / n_features
    if start is not None:
        guess[of_weights], guess[of_classes] = np.resize(start.weights, n_features), start.bias
        guess[of_weights] *= len(start.weights) / n_features
    point, value = minimise(loss, guess, bounds, _TOLERANCE)
    return StackFit(
        Stack(point[of_weights].astype(np.float32), point[of_classes], final, unmixing),
        identity + np.exp(point[-1]) * (noise - identity),
        -value - reward @ point,
    )


def _largest_scale(noise: np.ndarray) -> float:
    """Stop before a class's own label ceases to be its most common one."""
    flips = noise - np.diag(noise.diagonal())
    lead_lost = (flips.sum(axis=1) + flips.max(axis=1)).max()
    return float(np.clip(0.95 / max(lead_lost, 1e-9), 1, 2))


def _unmixing(noise: np.ndarray) -> np.ndarray:
    # The identity's share keeps the inverse bounded.
    return np.linalg.inv(0.8 * noise.T + 0.2 * np.eye(len(noise))).astype(np.float32)


def _features(opinions: np.ndarray, with_logs: bool, unmixing: np.ndarray | None) -> np.ndarray:
    if unmixing is not None:
        opinions = unmixing @ opinions
    features = 3 * opinions
    if with_logs:
        features = np.concatenate([features, np.log(np.maximum(opinions, 0) + _LOG_FLOOR)])
    features -= features.mean(axis=1, keepdims=True)
    return features


def _softmax(logits: np.ndarray) -> np.ndarray:
    # The floor avoids subnormal numbers, which are slow.
    odds = np.exp(np.maximum(logits - logits.max(axis=0), -40))
    odds /= odds.sum(axis=0)
    return odds
