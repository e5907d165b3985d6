"""The noise model's view of a network's table, from models that never saw the label in question."""

from dataclasses import replace
from typing import Any

import numpy as np

from sklnoise._core.data import Features, Result
from sklnoise._core.data.classes import Classes
from sklnoise._core.grouping import first_rows, one_hot
from sklnoise._core.labels import Labels
from sklnoise._models.preparation import Knowledge
from sklnoise.cleaners.default.classes import fit_classes
from sklnoise.cleaners.default.settings import Settings
from sklnoise.neural.training_set import Placement, TrainingSet

_MAX_SAMPLES = 100_000


def judge_held_out(
    data: TrainingSet, weightless: Any, given: Labels, placement: Placement, seed: int
) -> Result:
    """Fit `LabelCleaner`'s models to the training set; return posteriors for the caller's rows.

    `weightless` holds the scaled rows that are not in it. Those of a class that has no other rows
    cannot be judged, and keep their label.
    """
    numbers, codes = np.unique(data.labels, return_inverse=True)
    taught, n_rows = placement.classes.argsort()[numbers], len(codes)
    model, found = fit_classes(
        Features(data.X),
        Classes(codes, given.classes[taught], np.arange(n_rows), n_rows, first_rows(codes)),
        Knowledge(data.weights, np.zeros(n_rows, dtype=bool)),
        Settings(np.ones(len(taught), dtype=bool), False, None, _MAX_SAMPLES, seed),
    )
    proba = one_hot(given.codes, data.n_classes).astype(np.float64).toarray()
    score, held_out = np.zeros(len(proba)), proba.astype(np.float32)

    def record(rows: np.ndarray, part: Result, at: np.ndarray | slice) -> None:
        assert part.proba is not None and part.held_out is not None
        cells = np.ix_(rows, taught)
        score[rows], proba[cells], held_out[cells] = (
            part.score[at],
            part.proba[at],
            part.held_out[at],
        )

    is_trained = placement.rows >= 0
    record(np.flatnonzero(is_trained), found, placement.rows[is_trained])
    others = np.flatnonzero(~is_trained)
    if len(known := np.flatnonzero(np.isin(given.codes[others], taught))):
        labels = np.searchsorted(numbers, placement.classes[given.codes[others[known]]])
        checked = model.check(Features(weightless[known]), labels, adapt=False, n_jobs=None)
        record(others[known], checked, slice(None))
    flagged = np.zeros(len(score), dtype=bool)
    return replace(
        found, codes=given.codes, flagged=flagged, score=score, proba=proba, held_out=held_out
    )
