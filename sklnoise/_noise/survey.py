"""Fit each shape of noise to a table's held-out scores, and describe the table in a few numbers."""

from typing import NamedTuple

import numpy as np
from scipy.special import entr, expit, ndtri, softmax

from sklnoise._models.stack import Sample, Stack, StackFit, fit_stack
from sklnoise._noise import transitions
from sklnoise._noise.anchors import Anchors, chance_labels
from sklnoise._noise.verified import Contrast, contrast_verified

# Evidence is counted as if there were no more rows than this, or on a long table any slight misfit
# of the learners would pass for noise.
_MAX_EVIDENCE_ROWS = 3000
_PULL_TO_ANCHORS = 3
_TEMPERING = 0.3  # the shapes were read off the same rows, so their likelihoods overstate
_N_BINS = 20
_USUAL_SURPRISE = 2.5
MIN_SKILL = 0.02
_MIN_SIGNAL = np.arcsinh(4)


class Statistics(NamedTuple):
    """Each is bounded. Evidence is a log-likelihood ratio, compressed by arcsinh."""

    rows: float
    classes: float
    doubted_share: float
    """Log of the share of rows whose label may be wrong."""
    coarseness: float
    """The share of the signal in few-valued columns, on which confidence levels off by itself."""
    signal: float
    """Evidence that the features say anything about the labels."""
    skill: float
    """The share of the labels' entropy that the scores explain."""
    variety: float
    """The entropy of the predicted classes, over that of the labels."""
    gap: float
    """The lower quartile of the rows' lead over the runner-up, as a share of the top decile."""
    surprise: float
    """The mean -log P(label) of contradicted rows if there were no noise, beyond overlap's."""
    contradictions: float
    """Log of the number of anchors that carry another label."""
    persistence: float
    """The rate of contradictions in the surer three quarters of rows, over that in all."""
    deep_persistence: float
    """Log of the same for the surest quarter."""
    plateau: float
    """Evidence that contradictions level off as confidence grows."""
    skilled_plateau: float
    purest_class: float
    """Log of the lowest rate of contradictions among a class's anchors, over the mean rate."""
    foulest_class: float
    symmetry: float
    """The share of the anchors' contradictions that is matched by others the opposite way."""
    scattered_evidence: float
    """Evidence for scattered noise, against none."""
    scattered_deficit: float
    """Evidence against scattered noise, and for the shape that fits best."""
    one_way_deficit: float
    scattered_share: float
    """Log of the share of the anchors' contradictions that scattered noise explains."""
    overlap: float
    """Log of the share of rows that would be misclassified even without noise."""
    noise_share: float
    """The fitted noise over the sum of noise and overlap."""
    resolution: float
    """The mean chance of being wrong that a wrong label would get under the fitted noise."""


class Survey(NamedTuple):
    statistics: Statistics
    shapes: np.ndarray
    """The scattered, one-way and confused transition matrices."""
    assumed: np.ndarray
    """Their mean, each weighted by how well it fits."""
    stack: Stack
    """Gives P(true class | x) under that noise."""
    proba: np.ndarray
    """What it gives for the sample."""
    anchors: Anchors
    chance: np.ndarray
    """True for each label that may be a chance outcome."""
    verified: Contrast

    @property
    def informative(self) -> bool:
        """Whether the features say anything. If not, any label could pass for an error."""
        return bool(self.statistics.skill > MIN_SKILL and self.statistics.signal > _MIN_SIGNAL)


def survey(
    sample: Sample, label_counts: np.ndarray, doubted: np.ndarray, coarseness: float
) -> Survey:
    """Examine a sample; `label_counts` is over all rows, and `doubted` marks labels."""
    n_classes, total = len(label_counts), float(sample.weights.sum())
    discount = min(1, _MAX_EVIDENCE_ROWS / total)
    clean = fit_stack(sample)
    if_clean = clean.stack.proba(sample.opinions)
    anchors = Anchors.of(if_clean, sample, doubted)
    scattered, one_way, confused = fits = _fit_shapes(
        sample, clean.stack, anchors, label_counts, doubted
    )
    softened = transitions.soften(confused.transition)
    softened = transitions.within_supply(softened, label_counts, doubted)
    shapes = np.array([scattered.transition, one_way.transition, softened])
    likelihoods = np.array([fit.log_likelihood for fit in fits])
    assumed = np.tensordot(softmax(_TEMPERING * discount * likelihoods), shapes, 1)
    stack = fit_stack(sample, assumed, final=True, start=fits[likelihoods.argmax()].stack).stack
    proba = stack.proba(sample.opinions)

    def mean(values: np.ndarray) -> float:
        return float(sample.weights @ values / total)

    def evidence(log_ratio: float) -> float:
        return float(np.arcsinh(log_ratio * discount))

    def entropy(codes: np.ndarray) -> float:
        return max(entr(np.bincount(codes, sample.weights) / total).sum(), 1e-9)

    def persistence(share: float) -> float:
        return (anchors.contradictions(share) + 0.5) / (share * anchors.contradictions(1) + 2)

    counts, best = anchors.counts(), likelihoods.max()
    errors, rate = counts - np.diag(counts.diagonal()), transitions.error_rate(counts)
    class_rates = (errors.sum(axis=1) / rate + 10) / (counts.sum(axis=1) + 10)
    explained = clean.log_likelihood + total * entropy(sample.codes)
    skill = max(explained / total / entropy(sample.codes), 0.005)
    plateau, overlap = evidence(_plateau(anchors)), mean(1 - proba.max(axis=0))
    even, noise = (mean((1 - fit.transition.diagonal()) @ proba) for fit in (scattered, confused))
    joint = proba * assumed[:, sample.codes]
    given = sample.codes, np.arange(len(sample.codes))
    wrong, against = 1 - joint[given] / joint.sum(axis=0), anchors.weights * anchors.contradicted
    surprise = against @ -np.log(if_clean[given]) / (against.sum() + 0.5)
    gain = max(scattered.log_likelihood - clean.log_likelihood, 0)
    statistics = Statistics(
        rows=np.log(np.clip(total, 30, _MAX_EVIDENCE_ROWS)),
        classes=np.log(min(n_classes, 15)),
        doubted_share=np.log(mean(doubted[sample.codes]) + 0.002),
        coarseness=coarseness,
        signal=evidence(explained),
        skill=skill,
        variety=min(entropy(anchors.predicted) / entropy(sample.codes), 1.2),
        gap=_gap(sample),
        surprise=np.clip(surprise, _USUAL_SURPRISE, 8) - _USUAL_SURPRISE,
        contradictions=np.log1p(errors.sum() * discount),
        persistence=min(persistence(0.75), 1.2),
        deep_persistence=np.log(np.clip(persistence(0.25), 0.002, 1.2)),
        plateau=plateau,
        skilled_plateau=plateau * skill,
        purest_class=np.log(class_rates.min() + 0.02),
        foulest_class=np.log(min(class_rates.max(), 20)),
        symmetry=(np.minimum(errors, errors.T).sum() + 2) / (errors.sum() + 4),
        scattered_evidence=evidence(gain),
        scattered_deficit=evidence(best - scattered.log_likelihood),
        one_way_deficit=evidence(best - one_way.log_likelihood),
        scattered_share=np.log(min(even / rate, 1.2) + 0.03),
        overlap=np.log(overlap + 0.01),
        noise_share=noise / (noise + overlap + 1e-3),
        resolution=(mean(wrong**2) + 1e-4) / (mean(wrong) + 1e-3),
    )
    chance, verified = chance_labels(counts, label_counts), contrast_verified(sample, anchors)
    return Survey(statistics, shapes, assumed, stack, proba, anchors, chance, verified)


def _fit_shapes(
    sample: Sample, clean: Stack, anchors: Anchors, label_counts: np.ndarray, doubted: np.ndarray
) -> list[StackFit]:
    """Take each shape from the anchors, and fit its scale along with the stack."""

    def fit(noise: np.ndarray, start: Stack = clean) -> StackFit:
        noise = transitions.within_supply(noise, label_counts, doubted)
        return fit_stack(sample, noise, pull=_PULL_TO_ANCHORS, start=start)

    counts, leaks = anchors.counts(), [transitions.one_way(anchors.counts(0.35))]
    if doubted.tolist() == [True, True]:  # the rarer class seems to leak whichever really does
        leaks.append(transitions.reverse(leaks[0]))
    one_way = max(map(fit, leaks), key=lambda result: result.log_likelihood)
    scattered = fit(transitions.scattered(counts))
    return [scattered, one_way, fit(transitions.confused(counts), scattered.stack)]


def _gap(sample: Sample) -> float:
    runner_up, best = np.partition(sample.opinions.mean(axis=0), -2, axis=0)[-2:]
    low, high = np.quantile(
        best - runner_up, [0.25, 0.9], weights=sample.weights, method="inverted_cdf"
    )
    return float(low / (high + 1e-3))


def _plateau(anchors: Anchors) -> float:
    """Compare a falling curve of contradictions against confidence with one that has a floor.

    Confidence is taken by rank, on a Gaussian scale: the learners' scores level off under noise.
    """
    order = np.argsort(anchors.margin, kind="stable")
    weights = anchors.weights[order]
    bins = ((weights.cumsum() - weights) / max(weights.sum(), 1e-9) * _N_BINS).astype(int)
    bins = np.minimum(bins, _N_BINS - 1)
    sizes = np.bincount(bins, weights, _N_BINS)
    misses = np.bincount(bins, weights * anchors.contradicted[order], _N_BINS)

    confidence = ndtri(0.5 + (np.arange(_N_BINS) + 0.5) / (2 * _N_BINS))
    falls = 2 * expit(-np.geomspace(0.1, 60, 30)[:, None] * confidence)
    starts = np.array([0.5] if anchors.n_classes == 2 else [0.5, 0.6, 0.7])[:, None, None]
    floors = (0.6 * np.linspace(0, 1, 30) ** 2)[:, None, None, None]
    rates = np.clip(floors + np.maximum(starts - floors, 0) * falls, 1e-5, 1)
    fits = (np.log(rates) @ misses + np.log1p(-rates) @ (sizes - misses)).max(axis=(1, 2))
    return float(fits.max() - fits[0])
