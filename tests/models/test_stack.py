"""The stack's fit, against a plain transcription of its objective and SciPy's optimiser."""

import numpy as np
import pytest
from scipy.optimize import minimize, rosen, rosen_der, rosen_hess
from scipy.special import softmax

from sklnoise._models.newton import minimise
from sklnoise._models.stack import Sample, fit_stack


def draw(seed):
    """Return a sample in which one opinion misleads, so that its weight meets the bound."""
    rng = np.random.default_rng(seed)
    k, n = rng.integers(2, 6), 400
    true = rng.integers(k, size=n)
    skills = np.array([2, 1, -2])[:, None, None]
    opinions = softmax(skills * np.eye(k)[:, true] + rng.normal(size=(3, k, n)), axis=1)
    verified = rng.random(n) < 0.1
    given = np.where(~verified & (rng.random(n) < 0.15), (true + 1) % k, true)
    weights = rng.uniform(0.2, 2, n).astype(np.float32)
    noise = 0.9 * np.eye(k) + 0.1 * np.roll(np.eye(k), 1, axis=1)
    return Sample(opinions.astype(np.float32), given, weights, verified), noise


@pytest.mark.parametrize("seed", range(6))
def test_the_fit_is_the_optimum_of_the_stated_objective(seed):
    sample, noise = draw(seed)
    k, rows, pull = len(noise), np.arange(len(sample.codes)), 3

    def loss(point):
        weights, bias, log_s = point[:3], point[3:-1], point[-1]
        proba = softmax(np.tensordot(3 * weights, sample.opinions, 1) + bias[:, None], axis=0)
        transition = np.eye(k) + np.exp(log_s) * (noise - np.eye(k))
        labelled = np.where(sample.verified, proba, transition.T @ proba)[sample.codes, rows]
        prior = 12 * 3 * weights.var() + 0.02 * weights.sum() ** 2 + 0.3 * bias @ bias
        return prior / 2 - sample.weights @ np.log(labelled) - pull * log_s

    bounds = [(0, None)] * 3 + [(None, None)] * k + [(-8, np.log(2))]
    best = minimize(loss, np.zeros(4 + k), bounds=bounds)
    fit = fit_stack(sample, noise, pull=pull)
    log_s = np.log((1 - fit.transition[0, 0]) / 0.1)
    assert loss(np.r_[fit.stack.weights, fit.stack.bias, log_s]) < best.fun + 0.05
    assert fit.log_likelihood == pytest.approx(-best.fun - pull * log_s, abs=0.05)
    assert fit.stack.weights[2] == 0


@pytest.mark.parametrize(("highest", "expected"), [(5, [1, 1]), (0.5, [0.5, 0.25])])
def test_newton_follows_a_curved_valley_up_to_a_bound(highest, expected):
    def loss(point):
        return rosen(point), lambda: (rosen_der(point), rosen_hess(point))

    bounds = np.array([[-5, -5], [highest, 5.0]])
    point, _ = minimise(loss, np.array([0.0, 1.0]), bounds, 1e-12)
    assert point == pytest.approx(expected, abs=1e-4)
