"""The noise model's entry point for a method that has only its own class scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sklnoise._core.data import Result
from sklnoise._core.threads import row_blocks
from sklnoise._models.stack import Sample, opinions_of, sample_size
from sklnoise._noise.decisions import summarise_labels
from sklnoise._noise.fitting import fit_noise_model

_BLOCK_CELLS = 100_000


def judge_scores(
    scores: np.ndarray | Sequence[np.ndarray], codes: np.ndarray, names: Sequence[Any] | None = None
) -> Result:
    """Return posteriors that flag nothing yet; `decide_labels` acts on them.

    `scores` is an (n_rows, n_classes) matrix of probabilities or shares of votes, or several. None
    may have seen its own row's label. `names` are the classes' in the diagnosis.
    """
    matrices = [scores] if isinstance(scores, np.ndarray) and scores.ndim == 2 else list(scores)
    n_rows, n_classes = matrices[0].shape
    weights, verified = np.ones(n_rows), np.zeros(n_rows, dtype=bool)

    def opinions(rows: np.ndarray | slice) -> np.ndarray:
        return np.concatenate([opinions_of(matrix[rows].T) for matrix in matrices])

    rows = np.random.default_rng(0).permutation(n_rows)[: sample_size(n_classes)]
    sample = Sample(opinions(rows), codes[rows], weights[rows].astype(np.float32), verified[rows])
    counts, doubted = np.bincount(codes, weights, n_classes), np.ones(n_classes, dtype=bool)
    fit = fit_noise_model(sample, counts, doubted, single_model=True)

    proba, wrong = np.empty((n_rows, n_classes)), np.empty(n_rows)
    held_out = np.empty(proba.shape, np.float32)
    for block in row_blocks(n_rows, _BLOCK_CELLS // n_classes + 1):
        part = fit.model.posterior(opinions(block), codes[block])
        proba[block], wrong[block], held_out[block] = part.proba.T, part.wrong, part.held_out.T
    result = Result(codes, np.zeros(n_rows, dtype=bool), wrong, proba, held_out)
    result = fit.conclude(result, verified, weights, range(n_classes) if names is None else names)
    return summarise_labels(result, codes, weights)
