"""Newton's method within bounds, for small problems that need not be convex."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

Derivatives = Callable[[], tuple[np.ndarray, np.ndarray]]
"""Returns the gradient and the Hessian, which a rejected step has no need of."""

_MAX_TRIALS = 60
_LEAST_DAMPING = 1e-3


def minimise(
    loss: Callable[[np.ndarray], tuple[float, Derivatives]],
    start: np.ndarray,
    bounds: np.ndarray,
    tolerance: float,
) -> tuple[np.ndarray, float]:
    """Return a point from which a step promises less than `tolerance`, and the loss there.

    `bounds` has the lowest values and the highest. Steps are damped as by Levenberg and Marquardt.
    """
    point, damping = start.clip(*bounds), 0.0
    value, derivatives = loss(point)
    gradient, hessian = derivatives()
    for _ in range(_MAX_TRIALS):
        ridge = np.diag(damping * (np.abs(hessian.diagonal()) + 1))
        trial = _step(point, gradient, hessian + ridge, bounds)
        if trial is not None:
            step = trial - point
            if abs(step @ (gradient + hessian @ step / 2)) * (1 + damping) < tolerance:
                break
            reached, derivatives = loss(trial)
            if reached < value:
                point, value, damping = trial, reached, damping / 8
                gradient, hessian = derivatives()
                continue
        damping = max(4 * damping, _LEAST_DAMPING)
    return point, value


def _step(
    point: np.ndarray, gradient: np.ndarray, hessian: np.ndarray, bounds: np.ndarray
) -> np.ndarray | None:
    """Go to the quadratic's minimum, holding each value that meets a bound; None if it has none."""
    free, target = point != np.where(gradient > 0, *bounds), point.copy()
    while free.any():
        slope = gradient + hessian @ (target - point)
        _, step, failed = lapack.dposv(hessian[free][:, free], slope[free])
        if failed:
            return None
        target[free] -= step
        inside = (bounds[0] <= target) & (target <= bounds[1])
        if inside.all():
            break
        free, target = free & inside, target.clip(*bounds)
    return target
