"""The expensive stage for one label a row: from a table to posteriors, free of any threshold."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sklnoise._core.data import Features, Result, Target
from sklnoise._core.errors import InputError
from sklnoise._core.grouping import by_first_appearance, one_hot
from sklnoise._core.progress import Advance, no_progress
from sklnoise._core.threads import map_threads, serial_blas
from sklnoise._models.ensemble import Block, Ensemble, GivenProbabilities, blocks_of
from sklnoise._models.learners.built_in import N_LEARNERS
from sklnoise._models.preparation import Knowledge, prepare
from sklnoise._models.repeats import Repeats
from sklnoise._models.stack import Sample, sample_size
from sklnoise._noise.batches import Baseline, extra_label_errors
from sklnoise._noise.decisions import decide_labels, summarise_labels
from sklnoise._noise.fitting import fit_noise_model
from sklnoise._noise.model import NoiseModel, Posterior
from sklnoise.cleaners.default.settings import Settings

N_STEPS = N_LEARNERS + 4


class Posteriors(NamedTuple):
    proba: np.ndarray
    """P(true class), of shape (n_rows, n_classes)."""
    wrong: np.ndarray
    held_out: np.ndarray
    """P(true class) from the features alone."""

    @classmethod
    def empty(cls, n_rows: int, n_classes: int) -> Posteriors:
        shape = n_rows, n_classes
        return cls(np.empty(shape), np.empty(n_rows), np.empty(shape, np.float32))

    def undecided(self, codes: np.ndarray) -> Result:
        return Result(codes, np.zeros(len(codes), bool), self.wrong, self.proba, self.held_out)


@dataclass
class Scorer:
    """An ensemble and the rows before it. Inside, class c goes by the number `rank[c]`."""

    ensemble: Ensemble | GivenProbabilities
    rank: np.ndarray
    features: Features
    codes: np.ndarray
    folds: np.ndarray
    repeats: Repeats | None = None

    def opinions(self, block: Block) -> np.ndarray:
        opinions = self.ensemble.opinions(self.features, block)
        if self.repeats is not None:
            opinions.append(self.repeats.opinion(block.rows, 1 / len(self.rank)))
        return np.stack([opinion.T for opinion in opinions], dtype=np.float32)

    def blocks(self, rows: np.ndarray) -> list[Block]:
        return blocks_of(rows, self.folds, len(self.rank))


@dataclass(frozen=True)
class ClassModel:
    """All that is needed to judge new rows."""

    ensemble: Ensemble | GivenProbabilities
    rank: np.ndarray
    noise: NoiseModel
    uses_repeats: bool
    doubted: np.ndarray
    baseline: Baseline

    def check(
        self, features: Features, given: np.ndarray, adapt: bool, n_jobs: int | None
    ) -> Result:
        """Judge each row alone and then, with `adapt`, allow for a batch that is noisier."""
        codes, rows = self.rank[given], np.arange(len(given))
        alone = Repeats.alone(len(rows), len(self.rank)) if self.uses_repeats else None
        folds = self.ensemble.folds_of(features, n_jobs)
        scorer = Scorer(self.ensemble, self.rank, features, codes, folds, alone)
        posteriors = Posteriors.empty(len(rows), len(self.rank))
        expected = np.empty_like(posteriors.proba) if adapt else None
        _judge_rows(scorer, self.noise, rows, posteriors, n_jobs, expected)
        noisier = expected is not None and extra_label_errors(
            posteriors.proba, posteriors.wrong, expected, given, self.doubted, self.baseline
        )
        return replace(posteriors.undecided(given), conclusive=self.noise.conclusive or noisier)

    decide = staticmethod(decide_labels)
    summarise = staticmethod(summarise_labels)


def fit_classes(
    features: Features,
    labels: Target,
    knowledge: Knowledge,
    settings: Settings,
    n_jobs: int | None = None,
    advance: Advance = no_progress,
) -> tuple[ClassModel, Result]:
    """Fit the learners and the noise, and judge every row by models that never saw its label."""
    if settings.candidates:
        raise InputError("candidates=True needs a 0/1 matrix Y, with a column for each tag.")
    doubted = settings.doubted
    with serial_blas():
        scorer, rows, sample, label_counts = score_held_out(
            features, labels, knowledge, settings.max_samples, settings.seed, n_jobs, advance
        )
        order, coarseness = scorer.rank.argsort(), scorer.ensemble.coarseness
        fit = fit_noise_model(
            sample,
            label_counts,
            doubted[order],
            coarseness,
            settings.noise_rate,
            knowledge.precomputed,
        )
        noise = fit.model
        advance()

        n_rows = len(labels.codes)
        posteriors = Posteriors.empty(n_rows, len(labels.names))
        judged = noise.posterior(sample.opinions, sample.codes)
        _record(posteriors, rows, scorer.rank, judged)
        _judge_rows(scorer, noise, np.delete(np.arange(n_rows), rows), posteriors, n_jobs)
        if uses_repeats := scorer.repeats is not None:  # a new row has no copies to consult
            sample.opinions[-1] = 1 / len(order)
            judged = noise.posterior(sample.opinions, sample.codes)
        advance()

    baseline = Baseline.of(judged.expected[scorer.rank].T)
    model = ClassModel(scorer.ensemble, scorer.rank, noise, uses_repeats, doubted, baseline)
    result, names = posteriors.undecided(labels.codes), labels.names[order].tolist()
    return model, fit.conclude(result, knowledge.verified, knowledge.weights, names)


def score_held_out(
    features: Features,
    labels: Target,
    knowledge: Knowledge,
    max_samples: int,
    seed: int | None,
    n_jobs: int | None,
    advance: Advance,
) -> tuple[Scorer, np.ndarray, Sample, np.ndarray]:
    """Fit the ensemble; return it with some rows, its scores for them, and the label counts."""
    rng, n_classes = np.random.default_rng(seed), len(labels.names)
    prepared = prepare(
        features.numbers, labels.codes, n_classes, knowledge, max_samples, rng, n_jobs
    )
    layout, weights = prepared.layout, prepared.discounted
    rank = by_first_appearance(labels.codes[layout.order])
    codes = rank[labels.codes]
    advance()

    ensemble: Ensemble | GivenProbabilities = GivenProbabilities(rank.argsort())
    if not knowledge.precomputed:
        targets = np.eye(n_classes, dtype=np.float32)[codes[layout.training_rows]]
        training = prepared.training(targets, multilabel=False)
        names = labels.names[rank.argsort()]
        ensemble = Ensemble(
            features, prepared, training, knowledge.estimators, names, rng, n_jobs, advance
        )
    scorer = Scorer(ensemble, rank, features, codes, layout.folds)

    sampled = prepared.sample(knowledge.verified, sample_size(n_classes), knowledge.atypical)
    blocks = scorer.blocks(sampled)
    rows = np.concatenate([block.rows for block in blocks])
    opinions = np.concatenate(map_threads(scorer.opinions, blocks, n_jobs), axis=2)
    repeats = prepared.independent_repeats(
        knowledge, one_hot(codes, n_classes), rows, opinions.mean(axis=0).T
    )
    if repeats is not None and not repeats.are_chance_outcomes():
        scorer.repeats, weights = repeats, prepared.weights
        opinions = np.concatenate([opinions, [repeats.opinion(rows, 1 / n_classes).T]])
    advance()

    sample = Sample(opinions, codes[rows], weights[rows], knowledge.verified[rows])
    return scorer, rows, sample, np.bincount(codes, weights, n_classes)


def _judge_rows(
    scorer: Scorer,
    noise: NoiseModel,
    rows: np.ndarray,
    out: Posteriors,
    n_jobs: int | None,
    expected: np.ndarray | None = None,
) -> None:
    def judge(block: Block) -> None:
        posterior = noise.posterior(scorer.opinions(block), scorer.codes[block.rows])
        _record(out, block.rows, scorer.rank, posterior)
        if expected is not None:
            expected[block.rows] = posterior.expected[scorer.rank].T

    map_threads(judge, scorer.blocks(rows), n_jobs)


def _record(out: Posteriors, rows: np.ndarray, rank: np.ndarray, posterior: Posterior) -> None:
    out.proba[rows], out.wrong[rows] = posterior.proba[rank].T, posterior.wrong
    out.held_out[rows] = posterior.held_out[rank].T
