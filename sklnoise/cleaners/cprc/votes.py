"""What the labels around each row say of its class: the scores that the noise model weighs."""

import numpy as np

from sklnoise._core.threads import map_threads, row_blocks
from sklnoise._kernels.neighbor_votes import count_votes, measure_links, relay_votes
from sklnoise.cleaners.cprc.graph import Graph

_BLOCK_ROWS = 4096
_LONGEST_SQUARED = np.float32(20)  # keeps weights clear of subnormal numbers
# Chosen on the tables that docs/methods/cprc.md names.
_SHARPNESS = np.float32(2)
_PRIOR_WEIGHT = 0.25
_MOST_BINS, _ROWS_A_BIN = 10, 60


def neighbour_votes(
    graph: Graph, labels: np.ndarray, n_classes: int, relay: bool, n_jobs: int | None
) -> list[np.ndarray]:
    """Return each class's share of a row's neighbours and, with `relay`, of their other ones."""
    distances, neighbors = graph.distances, graph.neighbors
    weights = np.empty_like(distances)
    scores = np.zeros((1 + relay, len(labels), n_classes), dtype=np.float32)
    blocks = row_blocks(len(labels), _BLOCK_ROWS)
    # A distance counts in the voter's own units, so a tight class cannot outvote a diffuse one.
    reach = distances[:, distances.shape[1] // 2].copy()

    def count(rows: slice) -> None:
        squared = measure_links(distances[rows], neighbors[rows], reach, _LONGEST_SQUARED)
        np.exp(-_SHARPNESS * squared, out=weights[rows])
        count_votes(neighbors[rows], weights[rows], labels, scores[0, rows])

    def count_again(rows: slice) -> None:
        relay_votes(rows.start, rows.stop, neighbors, weights, labels, heard, *scores)

    map_threads(count, blocks, n_jobs)
    heard = np.einsum("ij->i", scores[0])
    if relay:
        map_threads(count_again, blocks, n_jobs)
    scores += _prior_votes(heard, labels, n_classes)
    scores /= np.einsum("sij->si", scores)[..., None]
    return list(scores)


def _prior_votes(heard: np.ndarray, labels: np.ndarray, n_classes: int) -> np.ndarray:
    """Share a small vote as the labels are shared among the other rows that hear as much.

    All the neighbours of a row in a diffuse class may be in a tight one. They are then faint, and
    this vote decides.
    """
    n_bins = np.clip(len(labels) // _ROWS_A_BIN, 1, _MOST_BINS)
    bins = np.searchsorted(np.sort(heard)[np.arange(1, n_bins) * len(labels) // n_bins], heard)
    cells = bins * n_classes + labels
    counts = np.bincount(cells, minlength=n_bins * n_classes).reshape(n_bins, n_classes)
    one_vote = _PRIOR_WEIGHT / np.maximum(counts.sum(axis=1), 1)
    votes = ((counts + 1 / n_classes) * one_vote[:, None]).astype(np.float32).take(bins, axis=0)
    votes[np.arange(len(labels)), labels] -= one_vote[bins]
    return votes
