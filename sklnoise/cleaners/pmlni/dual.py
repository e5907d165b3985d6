"""Solve the problem without S through its dual, which is smooth and has the shape of Y.

For residuals E, the best W is ``svt(E' Z, beta) / alpha``, and the dual objective is
``<E, Y> - ||E||^2 / 2 - alpha ||W||^2 / 2``. Its gradient is ``Y - Z W' - E``, and half the square
of that is the duality gap. The singular values of E'Z come from E'KE, so a step costs one product
with K = ZZ' and never touches a matrix of the shape of W.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas
from scipy.optimize import brentq

from sklnoise._kernels.proximal import singular_shrinkage
from sklnoise.cleaners.pmlni.matrix_free import MatrixFree
from sklnoise.cleaners.pmlni.penalties import Penalties

_FLAT = 0.01
"""The relative precision of each line search."""


class DualSolution(NamedTuple):
    """E, the matrix that gives ``alpha * W = shrinkage @ E' Z``, and how the search ended."""

    residuals: np.ndarray
    shrinkage: np.ndarray
    gap: float
    n_steps: int
    converged: bool


def maximise_dual(
    problem: MatrixFree, penalties: Penalties, start: np.ndarray | None, tol: float, max_steps: int
) -> DualSolution:
    """Climb by Polak and Ribière's conjugate gradients, from the residuals of `start` or from 0."""
    alpha, beta, _ = penalties
    targets = np.ascontiguousarray(problem.targets.T)
    residuals = np.zeros_like(targets)
    if start is not None:
        residuals += targets - problem.rows.times(start).T
    image = np.ascontiguousarray(problem.row_gram_times(residuals))
    direction, previous = np.zeros_like(targets), targets
    for n_steps in range(max_steps + 1):
        square = residuals.T @ image
        shrinkage, trace_norm = singular_shrinkage(square, beta)
        gradient = image @ (shrinkage / -alpha)
        gradient += targets
        squared_error = np.vdot(gradient, gradient)
        gradient -= residuals
        gap = float(np.vdot(gradient, gradient)) / 2
        norms = np.vdot(shrinkage, square @ shrinkage) / 2 + beta * trace_norm
        objective = squared_error / 2 + norms / alpha
        converged = bool(gap <= max(tol * objective, 1e-14 * problem.energy))
        if converged or n_steps == max_steps:
            break
        momentum = (2 * gap - np.vdot(gradient, previous)) / np.vdot(previous, previous)
        direction *= max(momentum, 0.0)
        direction += gradient
        previous = gradient
        direction_image = problem.row_gram_times(direction)
        squares = square, direction.T @ image, direction.T @ direction_image
        rise, length = (float(np.vdot(direction, each)) for each in (gradient, direction))
        step = _best_step(penalties, rise, length, squares, shrinkage)
        blas.daxpy(direction.ravel(), residuals.ravel(), a=step)
        blas.daxpy(direction_image.ravel(), image.ravel(), a=step)
        del direction_image  # each of these is as large as Y
    return DualSolution(residuals, shrinkage, gap, n_steps, converged)


def _best_step(
    penalties: Penalties,
    rise: float,
    length: float,
    squares: tuple[np.ndarray, ...],
    shrinkage: np.ndarray,
) -> float:
    """Find the top of the dual along a direction D, from its slope `rise` and ``length = <D, D>``.

    `squares` are E'KE, D'KE and D'KD.
    """
    (alpha, beta, _), (here, mixed, ahead) = penalties, squares

    @cache
    def slope(step: float) -> float:
        if not step:
            return rise
        moved = mixed + step * ahead
        there, _ = singular_shrinkage(here + step * (moved + mixed.T), beta)
        return rise - step * length - (np.vdot(there, moved) - np.vdot(shrinkage, mixed)) / alpha

    far = rise / (length + np.vdot(shrinkage, ahead) / alpha)  # exact if the shrinkage stays
    if abs(slope(far)) <= _FLAT * abs(rise):
        return float(far)
    while slope(far) * rise > 0:
        far *= 2
    return float(brentq(slope, 0.0, far, xtol=1e-300, rtol=_FLAT, disp=False))
