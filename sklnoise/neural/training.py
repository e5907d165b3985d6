"""The epoch loop that the three methods share."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from sklnoise._core.errors import InputError
from sklnoise._core.progress import Advance, no_progress
from sklnoise._core.threads import row_blocks
from sklnoise._kernels.losses import SparseLoss, sparse_loss
from sklnoise._kernels.optimizer import adam_step
from sklnoise.neural.network import Network
from sklnoise.neural.training_set import TrainingSet

Objective = Callable[[np.ndarray, np.ndarray, np.ndarray], float]
"""Takes a batch's logits, row numbers and weights; returns its loss and leaves the gradient in the
logits."""

_BLOCK_ROWS = 512
_HEAVY = 2.0
"""No visit to a row carries more than this many times the mean weight."""
_LEAST_VISITS = 128
"""An epoch over fewer distinct rows repeats them, or it would be too few steps to learn from."""
_LARGEST_PARAMETER = 1e3
"""Inputs are scaled, so a sound fit stays far below this."""


class Settings(NamedTuple):
    """The network and its optimiser."""

    hidden_layer_sizes: tuple[int, ...]
    dropout: float
    batch_size: int
    learning_rate: float
    weight_decay: float


class Trainer:
    """Trains a network on `data` with Adam, one epoch at a time."""

    def __init__(
        self,
        data: TrainingSet,
        settings: Settings,
        rng: np.random.Generator,
        advance: Advance = no_progress,
    ) -> None:
        self.data, self.settings, self.rng = data, settings, rng
        self.loss_curve: list[float] = []
        self._advance = advance
        self.restart()

    def restart(self) -> None:
        """Begin again with a fresh network."""
        sizes = (self.data.X.shape[1], *self.settings.hidden_layer_sizes, self.data.n_classes)
        self.network = Network(sizes, self.settings.dropout, self.rng)
        self._mean, self._square = np.zeros((2, len(self.network.parameters)), dtype=np.float32)
        self._step = 0

    def run_epoch(
        self, objective: Objective, rate_factor: float = 1.0, weights: np.ndarray | None = None
    ) -> None:
        """Pass once over the rows, under other `weights` if given; zero leaves a row out."""
        network, settings = self.network, self.settings
        rows, shares = self._shuffled_visits(self.data.weights if weights is None else weights)
        batches = row_blocks(len(rows), settings.batch_size)
        shares *= len(batches)
        seeds = self.rng.integers(2**32, size=len(batches)).tolist()
        total = 0.0
        with np.errstate(over="ignore", invalid="ignore"):  # reported below, as divergence
            for batch, seed in zip(batches, seeds, strict=True):
                logits = network.forward(self.data.X[rows[batch]], seed)
                total += objective(logits, rows[batch], shares[batch])
                network.backward(logits)
                self._step += 1
                adam_step(
                    network.parameters,
                    network.gradient,
                    self._mean,
                    self._square,
                    self._step,
                    rate_factor * settings.learning_rate,
                    settings.weight_decay,
                )
        self.loss_curve.append(total / len(batches))
        if not (math.isfinite(total) and np.abs(network.parameters).max() < _LARGEST_PARAMETER):
            raise InputError(
                f"Training diverged in epoch {len(self.loss_curve)}: the loss or the weights "
                f"exploded. Lower learning_rate (now {settings.learning_rate:g})."
            )
        self._advance()

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the current network's float32 class probabilities for scaled rows."""
        logits = np.empty((X.shape[0], self.data.n_classes), dtype=np.float32)
        for rows in row_blocks(len(logits), _BLOCK_ROWS):
            logits[rows] = self.network.forward(X[rows])
        return softmax(logits, axis=1)

    def _shuffled_visits(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return an epoch's rows and their shares of the weight, which sum to one.

        A heavy row is visited several times: Adam would damp it as a spike in a single batch.
        """
        shares = weights / weights.sum()
        least_visits = max(np.count_nonzero(shares) / _HEAVY, _LEAST_VISITS)
        n_visits = np.ceil(shares * least_visits).astype(np.intp)
        rows = self.rng.permutation(np.repeat(np.arange(len(shares)), n_visits))
        return rows, shares[rows] / n_visits[rows]


def label_objective(labels: np.ndarray, loss: SparseLoss | None = None) -> Objective:
    """Return the objective that fits class codes, by default with plain cross-entropy."""
    loss = loss or SparseLoss()
    return lambda logits, rows, weights: sparse_loss(logits, labels[rows], weights, loss)


def cosine_decay(n_epochs: int) -> np.ndarray:
    """Return a factor of the learning rate for each epoch, falling from one towards zero."""
    return (1 + np.cos(np.pi * np.arange(n_epochs) / n_epochs)) / 2
