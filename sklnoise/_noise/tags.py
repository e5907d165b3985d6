"""The noise model for a matrix of tags, where each cell is a two-class problem.

Arrays of two hold the missing tags first and the false ones second, so a cell's given value is the
index of the error that it could be. Each of the two has its own model, which all tags share.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import entr
from scipy.stats import rankdata

from sklnoise._core.threads import row_blocks
from sklnoise._models.stack import Sample
from sklnoise._noise import constants
from sklnoise._noise.diagnosis import RANKED_ONLY, UNSEEN, question_belief
from sklnoise._noise.fitting import fit_noise_model
from sklnoise._noise.model import NoiseModel, infer, open_shares
from sklnoise._noise.survey import MIN_SKILL, Survey, survey
from sklnoise._noise.transitions import ROWS_PRESUMED_GENUINE
from sklnoise._noise.verified import are_handpicked

_MAX_CELLS_A_SIDE = 6000
_BLOCK_CELLS = 50_000
# Among many tags some look noisy by chance, so a model of its own takes a clearer case.
_MAX_OWN_MODELS = 8
_OVERLAP = 0.25
_SIGMAS_A_TAG, _MAX_SIGMAS = 0.5, 2.5
_ODDS_A_TAG, _MAX_ODDS = 5, 100


class TagSample(NamedTuple):
    """The rows that the noise is fitted on."""

    opinions: np.ndarray
    """Of shape (n_opinions, n_rows, n_tags)."""
    present: np.ndarray
    weights: np.ndarray
    verified: np.ndarray


class TagPosterior(NamedTuple):
    wrong: np.ndarray
    held_out: np.ndarray
    """P(the tag is truly present), without sight of the cell."""
    expected: np.ndarray
    """The chance that the tag is given."""


@dataclass(frozen=True)
class TagNoise:
    """The shared models by given value, and the models of tags that are far noisier."""

    shared: dict[int, NoiseModel]
    own: dict[int, NoiseModel]
    fallible: np.ndarray
    """Of shape (2, n_tags): how far each tag is subject to the shared noise."""
    interval: tuple[float, float] = 0.0, 1.0
    diagnosis: str = ""

    @property
    def conclusive(self) -> np.ndarray:
        """Whether each kind of error may be corrected, of shape (2, n_tags)."""
        conclusive = np.zeros(self.fallible.shape, dtype=bool)
        for value, model in self.shared.items():
            conclusive[value] = model.conclusive
        conclusive[:, list(self.own)] = True
        return conclusive

    def posterior(self, opinions: np.ndarray, present: np.ndarray) -> TagPosterior:
        """Judge each cell of `present` by its held-out scores."""
        wrong, held_out, chance = np.zeros((3, *present.shape))
        for rows in row_blocks(len(present), _BLOCK_CELLS // present.shape[1] + 1):
            cells, codes = _two_class(opinions[:, rows]), present[rows].ravel().astype(np.intp)
            for model in self.shared.values():
                one = model.posterior(cells, codes)
                wrong[rows].flat += one.wrong
                held_out[rows].flat += one.held_out[1] / len(self.shared)
                chance[rows].flat += one.expected[1] / len(self.shared)
        wrong *= np.where(present, *self.fallible[::-1])
        for tag, model in self.own.items():
            one = model.posterior(_two_class(opinions[:, :, tag]), present[:, tag].astype(np.intp))
            wrong[:, tag], held_out[:, tag] = one.wrong, one.held_out[1]
            chance[:, tag] = one.expected[1]
        return TagPosterior(wrong, held_out, chance)


def fit_tag_noise(
    rows: TagSample,
    tag_counts: np.ndarray,
    n_rows: float,
    doubted: np.ndarray,
    stated: float | None = None,
) -> TagNoise:
    """Fit on a sample of rows; `tag_counts` and `n_rows` are over all rows.

    `doubted` has shape (2, n_tags), and says which kinds of error each tag may have.
    """
    cells = pool_cells(rows)[0]
    values = (0, 1) if doubted[0].any() else (1,)
    surveys = {value: survey_cells(rows, cells, value) for value in values}
    if any(are_handpicked(cells, each.anchors) for each in surveys.values()):
        ordinary = rows._replace(verified=np.zeros_like(rows.verified))
        return fit_tag_noise(ordinary, tag_counts, n_rows, doubted, stated)

    def fit(value: int, stated: float | None) -> NoiseModel:
        return infer(surveys[value], cells, constants.TABLES["tags"], stated)

    shared = {value: fit(value, None) for value in values}
    least = sum(model.interval[0] for model in shared.values())
    disputed = sum(open_shares(cells) @ each.anchors.contradicted for each in surveys.values())
    if stated is not None:  # it is split between the two as the table suggests
        means = {value: model.levels.mean + 1e-12 for value, model in shared.items()}
        shared = {value: fit(value, stated * means[value] / sum(means.values())) for value in means}

    fallible = doubted.astype(float)
    supply = np.maximum(tag_counts - ROWS_PRESUMED_GENUINE, 0) / n_rows
    fallible[1] *= np.minimum(1, supply / max(shared[1].levels.mean, 1e-12))
    noise = TagNoise(shared, {}, fallible)
    own = _own_models(rows, noise, doubted)
    parts = [len(tag_counts) - len(own)] * len(shared) + [1] * len(own)
    low, high = parts @ np.array([m.interval for m in (*shared.values(), *own.values())])
    noise = replace(noise, own=own, interval=(low / len(tag_counts), high / len(tag_counts)))
    diagnosis = _diagnose(noise, surveys[1]) + question_belief(stated, least, disputed)
    return replace(noise, diagnosis=diagnosis)


def pool_cells(rows: TagSample) -> tuple[Sample, np.ndarray]:
    """Return some cells of each value, weighted to stand for the rest, and their flat positions."""
    codes = rows.present.ravel().astype(np.intp)
    kept_share = np.minimum(1, _MAX_CELLS_A_SIDE / np.maximum(np.bincount(codes, minlength=2), 1))
    cells = np.flatnonzero(np.random.default_rng(0).random(len(codes)) < kept_share[codes])
    owners = cells // rows.present.shape[1]
    weights = (rows.weights[owners] / kept_share[codes[cells]]).astype(np.float32)
    opinions = _two_class(rows.opinions.reshape(len(rows.opinions), -1)[:, cells])
    return Sample(opinions, codes[cells], weights, rows.verified[owners]), cells


def survey_cells(rows: TagSample, cells: Sample, value: int) -> Survey:
    """Look for errors among the pooled cells that have this value."""
    found = survey(cells, np.bincount(cells.codes, cells.weights, 2), np.arange(2) == value, 0.0)
    # Which tag a cell belongs to is a coarse column, that explains much without any feature.
    shares = np.average(rows.present, axis=0, weights=rows.weights)
    within, pooled = (np.mean(entr(each) + entr(1 - each)) for each in (shares, shares.mean()))
    coarseness = min((1 - within / max(pooled, 1e-9)) / found.statistics.skill, 1)
    # The gap between a cell's two scores mostly tells how rare its tag is.
    statistics = found.statistics._replace(coarseness=coarseness, gap=0.0)
    # Every tag is rare, so that rarity says nothing of chance outcomes here.
    return found._replace(statistics=statistics, chance=np.zeros(2, dtype=bool))


def _own_models(rows: TagSample, noise: TagNoise, doubted: np.ndarray) -> dict[int, NoiseModel]:
    """Treat as a table of its own each tag whose errors the shared models do not explain."""
    shared = noise.posterior(rows.opinions, rows.present)
    predicted, rank = shared.held_out > 0.5, rankdata(shared.held_out, axis=0)
    n_absent = (~predicted).sum(axis=0)
    sure = np.where(predicted, rank > (len(rank) + n_absent) / 2, rank <= n_absent / 2)
    # Overlap contradicts the surer half of each prediction far less than the other half.
    explained = shared.wrong * np.where(rows.present, *noise.conclusive[::-1])
    unexplained = (rows.present != predicted) * (1 - explained)
    persistent, other = (rows.weights @ (unexplained * half) for half in (sure, ~sure))
    excess = (persistent - _OVERLAP * other) / np.sqrt(persistent + _OVERLAP**2 * other + 1)
    models, n_others = {}, len(excess) - 1
    least_odds = min(_ODDS_A_TAG * n_others, _MAX_ODDS)
    n_tried = (excess > min(_SIGMAS_A_TAG * n_others, _MAX_SIGMAS)).sum()
    for tag in np.argsort(-excess)[: min(n_tried, _MAX_OWN_MODELS)]:
        codes = rows.present[:, tag].astype(np.intp)
        sample = Sample(_two_class(rows.opinions[:, :, tag]), codes, rows.weights, rows.verified)
        model = fit_noise_model(sample, np.bincount(codes, rows.weights, 2), doubted[:, tag]).model
        if model.conclusive and model.levels.presence > np.log(least_odds):
            models[int(tag)] = model
    return models


def _diagnose(noise: TagNoise, found: Survey) -> str:
    kinds = [("missing", "false")[value] for value, each in noise.shared.items() if each.conclusive]
    if kinds or noise.own:
        subject = f"{' and '.join(kinds).capitalize()} tags" if kinds else "Errors in a few tags"
        return f"{subject} stand out: they persist where the features leave least doubt. {UNSEEN}"
    reason = (
        "The features say next to nothing about the tags"
        if found.statistics.skill * (1 - found.statistics.coarseness) < MIN_SKILL
        else "Wrong tags, if there are any, cannot safely be told from overlap"
    )
    return f"{reason}. Cells are {RANKED_ONLY}. {UNSEEN}"


def _two_class(opinions: np.ndarray) -> np.ndarray:
    flat = opinions.reshape(len(opinions), -1)
    return np.stack([1 - flat, flat], axis=1)
