"""Choose the scores at which to remove a candidate and to predict a tag, without true labels."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sklnoise._kernels.candidates import (
    BIN_WIDTH,
    FIRST_EDGE,
    N_BINS,
    count_scores,
    scores_to_suspicion,
)

_EDGES = FIRST_EDGE + BIN_WIDTH * np.arange(N_BINS + 1)
_SIGMAS = 2.5
"""The margin for chance, in standard errors, wherever the best of many cuts is picked."""
_MAX_INDEPENDENT_TAGS = 4
"""The tags of a row are correlated: however many, they count as at most this many trials."""


@dataclass(frozen=True)
class Tally:
    """Histograms of held-out scores. Those of partitions add up."""

    cells: np.ndarray
    """By bin: absent tags, candidates, and cells of rows with no candidate."""
    row_best: np.ndarray
    """By bin: the best candidate of each row."""
    row_sizes: np.ndarray
    """Rows by their number of candidates."""
    tag_best: np.ndarray
    """The highest score among each tag's candidates."""
    tag_counts: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, candidates: np.ndarray) -> Self:
        """Count the cells of some rows."""
        return cls(*count_scores(scores, candidates), np.einsum("ij->j", candidates, dtype=int))

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.cells + other.cells,
            self.row_best + other.row_best,
            self.row_sizes + other.row_sizes,
            np.maximum(self.tag_best, other.tag_best),
            self.tag_counts + other.tag_counts,
        )


class Cuts(NamedTuple):
    """The decisions that follow from a tally."""

    remove_below: np.ndarray
    """For each tag."""
    predict_above: float
    noise_rate: float
    every_row_is_tagged: bool


def choose_cuts(tally: Tally, noise_rate: float | str) -> Cuts:
    """Remove a given share of the candidates, or with "auto" those more likely false than true."""
    n_candidates = tally.tag_counts.sum()
    if isinstance(noise_rate, str):
        edge, noise_rate = _estimate(tally)
    else:
        removed = _below(tally.cells[1] - tally.row_best)
        edge = int(np.abs(removed - noise_rate * n_candidates).argmin())
    # Each tag keeps its best candidate, whatever rounding does when it is scored again.
    remove_below = np.clip(tally.tag_best - 1e-9, FIRST_EDGE, _EDGES[edge])
    predict_above = _prediction_threshold(tally, noise_rate)
    return Cuts(remove_below, predict_above, noise_rate, not tally.row_sizes[0])


def judge(scores: np.ndarray, candidates: np.ndarray, cuts: Cuts) -> tuple[np.ndarray, np.ndarray]:
    """Return the mask of false candidates, and noise scores written over `scores`."""
    scores_to_suspicion(scores, candidates, cuts.remove_below)
    return scores > 0.5, scores


def _prediction_threshold(tally: Tally, noise_rate: float) -> float:
    """Predict no more tags than there are true ones, and none unlikely to be even a candidate."""
    cells, candidates = _below(tally.cells.sum(axis=0)), _below(tally.cells[1])
    miscount = np.abs(cells[-1] - cells - (1 - noise_rate) * candidates[-1])
    disagreements = 2 * candidates - cells  # with the candidates, less a constant
    # The median puts a threshold in the middle of any gap in the scores.
    return max(float(np.median(_EDGES[cost == cost.min()])) for cost in (miscount, disagreements))


def _estimate(tally: Tally) -> tuple[int, float]:
    """Return the edge under which to remove, and the share of candidates that are false."""
    absent, candidates = _below(tally.cells[0]), _below(tally.cells[1])
    if not (absent[-1] and candidates[-1]):
        return 0, 0.0
    floor = _noise_floor(absent, candidates, tally.tag_counts, tally.row_sizes[1:].sum())
    false = floor / (1 - floor) * absent
    noise_rate = min(false[-1] / candidates[-1], 1 - tally.row_best.sum() / candidates[-1])

    if not (_separates(tally, noise_rate) and _outweighs_overlap(tally, noise_rate)):
        return 0, 0.0

    errors_saved = 2 * false - candidates
    removed = candidates - _below(tally.row_best)
    # The false candidates removed must outnumber the true ones by more than chance would.
    safe = removed - 2 * _true_tags_removed(tally, noise_rate) > _SIGMAS * np.sqrt(removed)
    edge = int(np.where(safe, errors_saved, 0)[: errors_saved.argmax() + 1].argmax())
    return edge, float(noise_rate) if edge else 0.0


def _noise_floor(
    absent: np.ndarray, candidates: np.ndarray, tag_counts: np.ndarray, n_rows: int
) -> float:
    """Estimate the chance that a tag which is not true is a candidate all the same.

    It is at most the share of candidates in any set of cells. The sets with the fewest true tags
    are the lowest-scoring cells and the columns of the rarest tags.
    """
    rarest = np.sort(tag_counts[tag_counts > 0]).cumsum()
    hits = np.concatenate([candidates, rarest])
    cells = np.concatenate([absent + candidates, n_rows * np.arange(1, len(rarest) + 1)])
    return float(_upper_bound(hits, cells, _SIGMAS).min())


def _separates(tally: Tally, noise_rate: float) -> bool:
    """Tell whether true tags score a standard deviation above absent ones.

    Under a weaker model even the lowest scores hold many true tags, which pass for a floor. False
    candidates score as absent tags do, and so dilute the candidates' lead by the noise rate.
    """
    absent, candidates = (np.average(_EDGES[:-1], weights=counts) for counts in tally.cells[:2])
    variance = np.average((_EDGES[:-1] - absent) ** 2, weights=tally.cells[0])
    return bool(candidates - absent > (1 - noise_rate) * np.sqrt(variance))


def _outweighs_overlap(tally: Tally, noise_rate: float) -> bool:
    """Tell whether false candidates explain most of the pairs that the scores put in wrong order.

    An absent tag outscores a false candidate half of the time. A floor that explains less than the
    model's own misses may be made of them, as where a row's main tag drowns out its others.
    """
    absent, candidates = (counts / counts.sum() for counts in tally.cells[:2])
    misordered = absent @ (candidates.cumsum() - candidates / 2)
    return bool(noise_rate > misordered)


def _true_tags_removed(tally: Tally, noise_rate: float) -> np.ndarray:
    """Estimate, for each edge, how many true tags a cut there would remove.

    A weak model also leaves a floor, made of true tags. It gives itself away by rows whose every
    candidate is under the cut, since one of them is true. A row with t true tags does that with
    chance miss ** t, where miss is the share of true tags under the cut.
    """
    n_rows = tally.row_sizes[1:]
    n_true = np.maximum((1 - noise_rate) * np.arange(1, len(n_rows) + 1), 1)
    misses = np.linspace(0, 1, 201)
    expected = misses[:, None] ** np.minimum(n_true, _MAX_INDEPENDENT_TAGS) @ n_rows / n_rows.sum()
    rows_missed = _below(tally.row_best)
    miss = np.interp(_upper_bound(rows_missed, n_rows.sum(), sigmas=1.0), expected, misses)
    return miss * (n_true @ n_rows) - rows_missed  # a row's best candidate stays


def _below(histogram: np.ndarray) -> np.ndarray:
    """Return the count under each edge."""
    return np.concatenate([[0], histogram.cumsum()])


def _upper_bound(hits: np.ndarray, trials: np.ndarray, sigmas: float) -> np.ndarray:
    """Return Wilson's upper confidence bound on a rate."""
    spread = np.sqrt(hits * (1 - hits / np.maximum(trials, 1)) + sigmas**2 / 4)
    return (hits + sigmas**2 / 2 + sigmas * spread) / (trials + sigmas**2)
