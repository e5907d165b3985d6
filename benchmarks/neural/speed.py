"""Time an epoch against MLPClassifier and PyTorch: same layers, batch, precision and threads."""

import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from benchmarks.harness import publish
from sklnoise import NLNLClassifier, PENCILClassifier, SparseRegularizedClassifier

N_ROWS, BATCH, N_EPOCHS, ROUNDS = 2560, 128, 40, 2
NETWORKS = [
    (10, 64, 2),
    (20, 128, 128, 2),
    (100, 128, 128, 10),
    (784, 128, 128, 10),
    (1024, 128, 10),
]
OURS = {"SR": SparseRegularizedClassifier, "NLNL": NLNLClassifier, "PENCIL": PENCILClassifier}
GUARDED = "NLNL with safeguards"


def train_torch(X: np.ndarray, y: np.ndarray, sizes: tuple[int, ...]) -> None:
    """PyTorch at its leanest: tensors in memory, no DataLoader, and the fused optimiser."""
    layers = [m for pair in pairwise(sizes) for m in (torch.nn.Linear(*pair), torch.nn.ReLU())]
    network = torch.nn.Sequential(*layers[:-1])
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    inputs, labels = torch.from_numpy(X), torch.from_numpy(y)
    for _ in range(N_EPOCHS):
        for rows in torch.randperm(len(X)).split(BATCH):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(network(inputs[rows]), labels[rows]).backward()
            optimiser.step()


def compare(sizes: tuple[int, ...]) -> dict[str, Any]:
    X, y = make_classification(
        N_ROWS, sizes[0], n_informative=8, n_classes=sizes[-1], flip_y=0.2, random_state=0
    )
    X = X.astype(np.float32)
    same = {"hidden_layer_sizes": sizes[1:-1], "batch_size": BATCH, "max_iter": N_EPOCHS}
    models = {name: method(dropout=0.0, verbose=False, **same) for name, method in OURS.items()}
    for name in ("NLNL", "PENCIL"):
        models[name].set_params(safeguards=False)
    models[GUARDED] = clone(models["NLNL"]).set_params(safeguards=True)
    runs: dict[str, Callable[[], Any]] = {
        name: partial(model.fit, X, y) for name, model in models.items()
    }
    runs["MLPClassifier"] = partial(MLPClassifier(n_iter_no_change=N_EPOCHS, **same).fit, X, y)
    runs["PyTorch"] = partial(train_torch, X, y, sizes)
    # Taking turns spreads any disturbance over all contestants.
    timers = [timeit.Timer(run, timer=time.process_time) for run in runs.values()]
    with threadpool_limits(1):
        rounds = [[timer.timeit(1) for timer in timers] for _ in range(ROUNDS)]
    ms = dict(zip(runs, 1000 * np.min(rounds, axis=0) / N_EPOCHS, strict=True))
    slowest = max(ms[name] for name in OURS)
    return {
        "Layers": "-".join(map(str, sizes)),
        **ms,
        "Over MLPClassifier": f"{ms['MLPClassifier'] / slowest:.2f}x",
        "With safeguards": f"{ms['MLPClassifier'] / ms[GUARDED]:.2f}x",
        "Over PyTorch": f"{ms['PyTorch'] / slowest:.2f}x",
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    torch.set_num_threads(1)
    publish("neural-speed", [compare(sizes) for sizes in NETWORKS])
