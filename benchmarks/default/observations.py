"""Score the trials as LabelCleaner would, and keep what fitting the noise model needs."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from benchmarks.tables.trials import Trial
from sklnoise._core.data import Features
from sklnoise._core.data.reading import read_target
from sklnoise._core.progress import no_progress
from sklnoise._models.preparation import Knowledge
from sklnoise._models.stack import Sample, opinions_of
from sklnoise._noise.fitting import kind_of
from sklnoise._noise.survey import Survey, survey
from sklnoise._noise.tags import pool_cells, survey_cells
from sklnoise.cleaners.cprc.graph import Search, build_graph
from sklnoise.cleaners.cprc.votes import neighbour_votes
from sklnoise.cleaners.default import classes, tags


class Observation(NamedTuple):
    kind: str
    """The table of constants that it goes to fit."""
    table: str
    noise: str
    weight: float
    survey: Survey
    sample: Sample
    true: np.ndarray
    unit: float
    """The share of the labels that counts as all of them: for tags, those present."""


def observe_classes(trial: Trial, seed: int) -> list[Observation]:
    """Survey the ensemble's scores, and one model's, as CPRC or a caller gives."""
    target = read_target(trial.given, trial.X, None, ("classes",))
    scorer, rows, sample, counts = _score(classes.score_held_out, trial, target, seed)
    scores = _one_methods_scores(trial.X, scorer.codes, rows, sample, seed)
    single = sample._replace(opinions=np.concatenate(list(map(opinions_of, scores))))
    true, doubted = scorer.rank[trial.true[rows]], np.ones(len(counts), dtype=bool)
    views = [(sample, scorer.ensemble.coarseness, False), (single, 0, True)]
    return [
        _keep(
            kind_of(len(counts), alone), trial, survey(own, counts, doubted, coarse), own, true, 1
        )
        for own, coarse, alone in views
    ]


def observe_tags(trial: Trial, seed: int) -> list[Observation]:
    """Survey the absent cells and the present ones."""
    _, rows, sample, _ = _score(tags.score_held_out, trial, trial.given > 0, seed)
    cells, positions = pool_cells(sample)
    true = trial.true[rows].ravel()[positions]
    truths = [np.where(cells.codes == value, true, cells.codes) for value in (0, 1)]
    return [
        _keep("tags", trial, survey_cells(sample, cells, value), cells, truth, trial.true.mean())
        for value, truth in enumerate(truths)
    ]


def collect(observe: Callable, trials: Iterable[Trial], n_jobs: int = -1) -> list[Observation]:
    """Observe every trial."""
    jobs = (delayed(observe)(trial, trial.seed) for trial in trials)
    return list(chain.from_iterable(Parallel(n_jobs)(jobs)))


def _one_methods_scores(
    X: np.ndarray, codes: np.ndarray, rows: np.ndarray, sample: Sample, seed: int
) -> list[np.ndarray]:
    """Return CPRC's votes, or one learner's scores as a caller's model gives them."""
    rng = np.random.default_rng(seed)
    if rng.random() < 0.6:
        graph = build_graph(X, codes, Search(min(20, len(X) - 1), "auto", True, "auto"), None)
        return [votes[rows].T for votes in neighbour_votes(graph, codes, codes.max() + 1, True, 1)]
    proba = np.maximum(sample.opinions[rng.integers(7)], 1e-4)
    return [proba / proba.sum(axis=0)]


def _score(score_held_out: Callable, trial: Trial, target: object, seed: int) -> tuple:
    n_rows = len(trial.X)
    knowledge = Knowledge(np.ones(n_rows), np.zeros(n_rows, dtype=bool))
    return score_held_out(Features(trial.X), target, knowledge, n_rows, seed, 1, no_progress)


def _keep(
    kind: str, trial: Trial, found: Survey, sample: Sample, true: np.ndarray, unit: float
) -> Observation:
    found, sample = found._replace(anchors=None), sample._replace(opinions=None)  # to save memory
    return Observation(kind, trial.table, trial.noise, trial.weight, found, sample, true, unit)
