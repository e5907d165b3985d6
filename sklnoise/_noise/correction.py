"""A correction to the posteriors, fitted on the rows whose true label a reviewer gave.

It is a Bayesian logistic regression whose prior mean is "no correction". The derivation is in
docs/methods/answers.md. Its constants were chosen with `python -m benchmarks.review.design`.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit, logit, softmax

_FLOOR = 0.01
"""The chance of an error that the features cannot show, before any answer."""
_SLIP = 0.02
"""The chance that an answer says nothing about the row."""

# Prior deviations of the weights on the log posterior, the log held-out probability and the given
# label; on a bias for each class, and each pair of a given and a true class; and, relative to a
# slope for a class, on a slope for the given label.
_SHARED = np.array([0.3, 0.8, 1.5], np.float32)[:, None, None]
_BIAS, _PAIR, _GIVEN_SLOPE = 0.5, 0.7, 0.3

# All of them are multiplied by one of these, as the answers bear out.
_SCALES, _LOG_PRIORS = (0.25, 1.0, 2.5), (0.0, 0.0, -1.0)


@dataclass(frozen=True)
class Design:
    """The terms of the logits of some rows. Arrays have a column for each class or tag."""

    exclusive: bool
    offset: np.ndarray
    shared: np.ndarray
    """Of shape (3, n_rows, n_names): terms that have one weight for all the classes."""
    basis: np.ndarray
    """Terms of a row that have a weight for each class, and one for whichever label is given."""
    given: np.ndarray

    @classmethod
    def of(
        cls,
        exclusive: bool,
        posterior: np.ndarray,
        held_out: np.ndarray,
        given: np.ndarray,
        pairs: np.ndarray,
        coordinates: np.ndarray,
    ) -> Self:
        """`given` is 0/1, and `pairs` lists the labels that the answered rows were given."""
        chance = 1 / posterior.shape[1] if exclusive else 0.5
        to_logits = np.log if exclusive else logit
        held_out = np.clip(held_out, 0, 1, dtype=np.float32)
        offset = to_logits(
            (1 - _FLOOR) * posterior.astype(np.float32) + _FLOOR * (held_out + chance) / 2
        )
        sign = given if exclusive else 2 * given - 1
        shared = np.stack([offset, to_logits(0.94 * held_out + 0.06 * chance), sign]) * _SHARED
        bias = np.full((len(given), 1), _BIAS, np.float32)
        basis = np.hstack([bias, _PAIR * given[:, pairs], coordinates])
        return cls(exclusive, offset, shared, basis, _GIVEN_SLOPE * sign)

    @property
    def n_weights(self) -> int:
        return len(self.shared) + self.basis.shape[1] * (self.offset.shape[1] + 1)

    def omitting(self, log_share: float) -> Self:
        """Return the design for rows that are recorded less often if their label is right."""
        return replace(self, offset=self.offset + self.given * np.float32(log_share / _GIVEN_SLOPE))

    def wrong(self, proba: np.ndarray) -> np.ndarray:
        """Return the chance that each row's label is wrong as one column, or each cell for tags."""
        is_given = self.given > 0
        return np.vecdot(proba, ~is_given)[:, None] if self.exclusive else abs(is_given - proba)

    def apply(self, weights: np.ndarray) -> np.ndarray:
        """Return the change in the logits."""
        shared, slopes = np.split(weights.astype(np.float32), [len(self.shared)])
        by_class = self.basis @ slopes.reshape(self.basis.shape[1], -1)
        common = (shared @ self.shared.reshape(len(shared), -1)).reshape(self.offset.shape)
        return common + by_class[:, :-1] + self.given * by_class[:, -1:]

    def transpose(self, gradient: np.ndarray) -> np.ndarray:
        """Carry a gradient in the logits back to the weights."""
        gradient = gradient.astype(np.float32, copy=False)
        by_class = np.column_stack([gradient, np.vecdot(gradient, self.given)])
        shared = self.shared.reshape(len(self.shared), -1) @ gradient.ravel()
        return np.concatenate([shared, (self.basis.T @ by_class).ravel()], dtype=np.float64)

    def proba(self, weights: np.ndarray, reach: np.ndarray | float = 1.0) -> np.ndarray:
        logits = self.offset + self.apply(weights) * reach
        return softmax(logits, axis=1) if self.exclusive else expit(logits)

    def jacobian(self, proba: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Multiply by the derivative of the probabilities in the logits, which is symmetric."""
        if self.exclusive:
            return proba * (values - np.vecdot(proba, values)[:, None])
        return proba * (1 - proba) * values


class Correction(NamedTuple):
    """The weights' posterior: its centre, and the answered rows that give its curvature."""

    weights: np.ndarray
    scale: float
    answered: Design
    known: np.ndarray
    is_complete: bool = True
    """Whether the answers seem to record right labels as faithfully as wrong ones."""

    def variance(self, rows: Design, coefficients: np.ndarray) -> float:
        """Return the variance of a sum of the probabilities of `rows`, by Laplace's method."""
        gradient = rows.transpose(rows.jacobian(rows.proba(self.weights), coefficients))
        seen, proba = self.answered, self.answered.proba(self.weights)

        def precision(weights: np.ndarray) -> np.ndarray:
            curved = seen.jacobian(proba, seen.apply(weights)) * self.known
            return seen.transpose(curved) + weights / self.scale**2

        operator = LinearOperator((len(gradient),) * 2, precision, dtype=np.float64)
        return float(gradient @ cg(operator, gradient, rtol=0.01, maxiter=30)[0])


def fit_correction(answered: Design, true: np.ndarray, known: np.ndarray) -> Correction:
    """Average the most probable weights at each scale by the evidence for that scale.

    `true` is 0/1. `known` has one column for classes, and one for each tag.
    """
    chance = 1 / true.shape[1] if answered.exclusive else 0.5

    def loss(weights: np.ndarray, scale: float) -> tuple[float, np.ndarray]:
        proba = answered.proba(weights)
        agreement = np.vecdot(proba, true)[:, None] if answered.exclusive else abs(1 - true - proba)
        likelihood = (1 - _SLIP) * agreement + _SLIP * chance
        residual = (proba - true) * known * (1 - _SLIP * chance / likelihood)
        value = weights @ weights / (2 * scale**2) - (known * np.log(likelihood)).sum(dtype=float)
        return value, answered.transpose(residual) + weights / scale**2

    weights, fits, evidence = np.zeros(answered.n_weights), [], []
    for scale, log_prior in zip(_SCALES, _LOG_PRIORS, strict=True):
        options = {"maxiter": 40, "ftol": 1e-5}
        found = minimize(loss, weights, (scale,), "L-BFGS-B", jac=True, options=options)
        fits.append(weights := found.x)
        curvatures = _curvatures(answered, answered.proba(weights), known)
        evidence.append(log_prior - found.fun - np.log1p(scale**2 * curvatures).sum() / 2)
    shares = softmax(evidence)
    # A small scale says only that the rows asked about held no surprise; the others still may.
    scale = max(float(shares @ _SCALES), 1.0)
    return Correction(shares @ fits, scale, answered, known)


def _curvatures(answered: Design, proba: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Approximate the Hessian's eigenvalues, as a factor for rows times one for classes."""
    shared = [(answered.jacobian(proba, term) * known * term).sum() for term in answered.shared]
    variances = proba * (1 - proba) * known
    by_row, by_class = variances.sum(axis=1), variances.sum(axis=0) / (variances.sum() + 1e-12)
    if answered.exclusive:  # one direction, that of all classes alike, changes nothing
        by_class = np.sort(by_class)[1:] / (1 - by_class.min())
    basis = answered.basis * np.sqrt(by_row)[:, None]
    gram = basis.T @ basis if len(basis) > basis.shape[1] else basis @ basis.T
    return np.maximum(np.r_[shared, np.outer(np.linalg.eigvalsh(gram), by_class).ravel()], 0)
