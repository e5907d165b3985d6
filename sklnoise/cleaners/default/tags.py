"""The expensive stage for a matrix of tags: from a table to each cell's chance of being wrong."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from sklnoise._core.data import Features, Result, Target
from sklnoise._core.progress import Advance, no_progress
from sklnoise._core.threads import map_threads, serial_blas
from sklnoise._models.ensemble import Block, Ensemble, GivenProbabilities, blocks_of
from sklnoise._models.preparation import Knowledge, prepare
from sklnoise._models.repeats import Repeats
from sklnoise._models.tag_scores import TagContext
from sklnoise._noise.batches import Baseline, extra_tag_errors
from sklnoise._noise.decisions import decide_tags, summarise_tags
from sklnoise._noise.tags import TagNoise, TagPosterior, TagSample, fit_tag_noise
from sklnoise.cleaners.default.settings import Settings

_SAMPLE_CELLS = 1_000_000
_MAX_SAMPLE_ROWS = 10_000


@dataclass
class TagScorer:
    """An ensemble and the cells before it."""

    ensemble: Ensemble | GivenProbabilities
    context: TagContext
    features: Features
    present: np.ndarray
    folds: np.ndarray
    repeats: Repeats | None

    def opinions(self, block: Block, scores: np.ndarray | None = None) -> np.ndarray:
        """Return (n_opinions, n_rows, n_tags), from the ensemble's `scores` if they are at hand."""
        if scores is None:
            scores = np.array(self.ensemble.opinions(self.features, block))
        opinions = self.context.opinions(scores, self.present[block.rows], block.fold)
        if self.repeats is None:
            return opinions
        return np.concatenate([opinions, [self.repeats.opinion(block.rows, scores.mean(axis=0))]])

    def judge(
        self, noise: TagNoise, rows: np.ndarray, out: TagPosterior, n_jobs: int | None
    ) -> None:
        """Fill in these rows of `out`."""

        def judge_block(block: Block) -> None:
            _record(
                out, block.rows, noise.posterior(self.opinions(block), self.present[block.rows])
            )

        map_threads(judge_block, blocks_of(rows, self.folds, self.present.shape[1]), n_jobs)


@dataclass(frozen=True)
class TagModel:
    """All that is needed to judge the cells of new rows."""

    ensemble: Ensemble | GivenProbabilities
    context: TagContext
    noise: TagNoise
    uses_repeats: bool
    doubted: np.ndarray
    """Of shape (2, n_tags): whether an absent tag, and a present one, may be wrong."""
    candidates: bool
    baseline: Baseline

    def check(
        self, features: Features, present: np.ndarray, adapt: bool, n_jobs: int | None
    ) -> Result:
        """Judge each cell alone and then, with `adapt`, allow for a batch that is noisier."""
        rows, out = np.arange(len(present)), _empty(present.shape)
        alone = Repeats.alone(*present.shape) if self.uses_repeats else None
        folds = self.ensemble.folds_of(features, n_jobs)
        scorer = TagScorer(self.ensemble, self.context, features, present, folds, alone)
        scorer.judge(self.noise, rows, out, n_jobs)
        noisier = adapt and extra_tag_errors(
            out.wrong, out.expected, present, self.doubted, self.baseline
        )
        return _undecided(present, out, self.noise.conclusive.any() or noisier)

    def decide(self, result: Result, present: np.ndarray, threshold: float) -> Result:
        """Flag and flip cells. Only this step depends on `threshold`."""
        conclusive = self.noise.conclusive
        if result.answered is not None or not conclusive.any():  # later evidence covers all cells
            conclusive = conclusive | bool(result.conclusive)
        return decide_tags(result, present, threshold, conclusive, self.candidates)

    summarise = staticmethod(summarise_tags)


@serial_blas()
def fit_tags(
    features: Features,
    tags: Target,
    knowledge: Knowledge,
    settings: Settings,
    n_jobs: int | None = None,
    advance: Advance = no_progress,
) -> tuple[TagModel, Result]:
    """Fit the learners and the noise, and judge every cell by models that never saw it."""
    present = tags.codes
    scorer, rows, sample, weights = score_held_out(
        features, present, knowledge, settings.max_samples, settings.seed, n_jobs, advance
    )
    doubted = np.outer([not settings.candidates, True], settings.doubted)
    counts = np.einsum("i,ij->j", weights, present)
    noise = fit_tag_noise(sample, counts, weights.sum(), doubted, settings.noise_rate)
    advance()

    out, others = _empty(present.shape), np.delete(np.arange(len(present)), rows)
    _record(out, rows, noise.posterior(sample.opinions, sample.present))
    scorer.judge(noise, others, out, n_jobs)
    out.wrong[knowledge.verified] = 0
    advance()

    seen, uses_repeats = out, scorer.repeats is not None
    if uses_repeats:  # a new row has no copies to consult
        alone = replace(scorer, repeats=Repeats.alone(*present.shape))
        alone.judge(noise, rows, seen := _empty(present.shape), n_jobs)
    baseline = Baseline.of(seen.expected[rows])
    model = TagModel(
        scorer.ensemble, scorer.context, noise, uses_repeats, doubted, settings.candidates, baseline
    )
    open_share = np.average(~knowledge.verified, weights=knowledge.weights)
    low, high = np.multiply(noise.interval, open_share)
    result = _undecided(present, out, noise.conclusive.any())
    return model, replace(result, interval=(low, high), diagnosis=noise.diagnosis)


def score_held_out(
    features: Features,
    present: np.ndarray,
    knowledge: Knowledge,
    max_samples: int,
    seed: int | None,
    n_jobs: int | None,
    advance: Advance,
) -> tuple[TagScorer, np.ndarray, TagSample, np.ndarray]:
    """Fit the ensemble; return it with some rows, its scores for them, and every row's weight."""
    rng, n_tags = np.random.default_rng(seed), present.shape[1]
    strata = _rarest_tags(present)
    prepared = prepare(features.numbers, strata, n_tags, knowledge, max_samples, rng, n_jobs)
    folds, weights = prepared.layout.folds, prepared.discounted
    advance()

    ensemble: Ensemble | GivenProbabilities = GivenProbabilities(None)
    if not knowledge.precomputed:
        training = prepared.training(present[prepared.layout.training_rows], multilabel=True)
        ensemble = Ensemble(
            features, prepared, training, knowledge.estimators, None, rng, n_jobs, advance
        )
    size = min(_SAMPLE_CELLS // n_tags, _MAX_SAMPLE_ROWS)
    blocks = blocks_of(prepared.sample(knowledge.verified, size), folds, n_tags)
    rows = np.concatenate([block.rows for block in blocks])
    block_scores = map_threads(
        lambda block: np.array(ensemble.opinions(features, block)), blocks, n_jobs
    )
    scores = np.hstack(block_scores)
    context = TagContext(scores, present[rows], weights[rows], folds[rows])
    targets = sparse.csr_array(present).astype(np.float32)
    repeats = prepared.independent_repeats(knowledge, targets, rows, scores.mean(axis=0))
    weights = weights if repeats is None else prepared.weights
    scorer = TagScorer(ensemble, context, features, present, folds, repeats)
    opinions = np.hstack(list(map(scorer.opinions, blocks, block_scores, strict=True)))
    advance()

    sample = TagSample(opinions, present[rows], weights[rows], knowledge.verified[rows])
    return scorer, rows, sample, weights


def _empty(shape: tuple[int, ...]) -> TagPosterior:
    return TagPosterior(np.empty(shape), np.empty(shape, np.float32), np.empty(shape, np.float32))


def _record(out: TagPosterior, rows: np.ndarray, part: TagPosterior) -> None:
    for whole, values in zip(out, part, strict=True):
        whole[rows] = values


def _undecided(present: np.ndarray, out: TagPosterior, conclusive: Any) -> Result:
    flagged, proba = np.zeros_like(present), np.abs(present - out.wrong)
    return Result(present, flagged, out.wrong, proba, out.held_out, conclusive=bool(conclusive))


def _rarest_tags(present: np.ndarray) -> np.ndarray:
    """Return 0 for a row with no tag, and otherwise the rank by rarity of its rarest tag."""
    rarest_first = present[:, np.argsort(present.sum(axis=0), kind="stable")]
    return (rarest_first.argmax(axis=1) + 1) * present.any(axis=1)
