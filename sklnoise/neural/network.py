"""A float32 multilayer perceptron: ReLU layers with dropout, then a linear layer of logits."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from sklnoise._core.threads import row_blocks
from sklnoise._kernels.layers import activate, backpropagate

INPUT_ENERGY = 32.0
"""The mean squared length of an input row for which the first layer is initialised."""
_STRIP_COLUMNS = 128


class Network:
    """The parameters of a network with these layer `sizes`, and its passes over one batch.

    `coefs` and `intercepts` are views of the flat array `parameters`, and `gradient` has the same
    layout, so that the optimiser makes one pass over everything.
    """

    def __init__(self, sizes: Sequence[int], dropout: float, rng: np.random.Generator) -> None:
        self.dropout = dropout
        self.parameters = np.zeros(count_parameters(sizes), dtype=np.float32)
        self.gradient = np.zeros_like(self.parameters)
        self.coefs, self.intercepts = _layer_views(self.parameters, sizes)
        self._coef_gradients, self._intercept_gradients = _layer_views(self.gradient, sizes)
        self._layer_inputs: list[Any] = []
        # A quiet output layer lets no class start ahead.
        deviations = np.array([INPUT_ENERGY, *sizes[1:-1]]) ** -0.5
        deviations[-1] *= 0.3
        for coef, deviation in zip(self.coefs, deviations, strict=True):
            rng.standard_normal(dtype=np.float32, out=coef)
            coef *= deviation
        # Without biases every unit's kink would pass through the centre of the data.
        for intercept in self.intercepts[:-1]:
            intercept[:] = rng.uniform(-0.5, 0.5, len(intercept))

    def forward(self, X: Any, dropout_seed: int | None = None) -> np.ndarray:
        """Return the logits of a dense or CSR batch. Without a seed no unit is dropped."""
        dropout = 0.0 if dropout_seed is None else self.dropout
        self._layer_inputs = [X]
        for coef, intercept in zip(self.coefs[:-1], self.intercepts, strict=False):
            X = _multiply(X, coef)
            activate(X, intercept, dropout, dropout_seed or 0)
            self._layer_inputs.append(X)
        logits = X @ self.coefs[-1]
        logits += self.intercepts[-1]
        return logits

    def backward(self, delta: np.ndarray) -> None:
        """Fill `gradient` from the gradient `delta` of the logits of the last seeded `forward`."""
        np.einsum("ij->j", delta, out=self._intercept_gradients[-1])
        for layer in range(len(self.coefs) - 1, 0, -1):
            units = self._layer_inputs[layer]
            np.matmul(units.T, delta, out=self._coef_gradients[layer])
            delta = delta @ self.coefs[layer].T
            backpropagate(delta, units, self.dropout, self._intercept_gradients[layer - 1])
        X = self._layer_inputs[0]
        if sparse.issparse(X):
            self._coef_gradients[0][:] = X.T @ delta
        else:
            np.matmul(X.T, delta, out=self._coef_gradients[0])


def exact_logits(X: Any, coefs: list[np.ndarray], intercepts: list[np.ndarray]) -> np.ndarray:
    """Return logits in the precision of `coefs`: in float32 they vary with the size of a batch."""
    for coef, intercept in zip(coefs[:-1], intercepts, strict=False):
        X = np.maximum(X @ coef + intercept, 0.0)
    return X @ coefs[-1] + intercepts[-1]


def count_parameters(sizes: Sequence[int]) -> int:
    """Count the weights and biases of a network with these layer sizes."""
    return sum((fan_in + 1) * width for fan_in, width in pairwise(sizes))


def _multiply(X: Any, coef: np.ndarray) -> np.ndarray:
    """Return X @ coef, strip by strip: OpenBLAS is slow on a batch that is short and wide."""
    if sparse.issparse(X) or len(coef) <= _STRIP_COLUMNS:
        return X @ coef
    first, *others = row_blocks(len(coef), _STRIP_COLUMNS)
    product = X[:, first] @ coef[first]
    for strip in others:
        product += X[:, strip] @ coef[strip]
    return product


def _layer_views(
    flat: np.ndarray, sizes: Sequence[int]
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    ends = np.cumsum([count_parameters(pair) for pair in pairwise(sizes)])
    layers = [
        block.reshape(-1, width)
        for block, width in zip(np.split(flat, ends[:-1]), sizes[1:], strict=True)
    ]
    return [layer[:-1] for layer in layers], [layer[-1] for layer in layers]
