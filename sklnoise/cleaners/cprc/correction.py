"""The paper's algorithm on a neighbour graph: find anchors, then correct outwards from them."""

from typing import NamedTuple

import numpy as np

from sklnoise._core.errors import InputError
from sklnoise._core.neighbors import invert
from sklnoise._core.threads import map_threads, row_blocks
from sklnoise._kernels.propagation import count_alike, propagate
from sklnoise.cleaners.cprc.curves import Curve
from sklnoise.cleaners.cprc.graph import Graph

_BLOCK_ROWS = 1024
_DENSE_ENOUGH_SHARE = 0.95


class Correction(NamedTuple):
    """The outcome of the loop for each row."""

    predicted: np.ndarray
    confidence: np.ndarray
    confident: np.ndarray
    """Membership of the high-confidence set E."""


def choose_radius(graph: Graph, alpha1: int) -> float:
    """Return the radius at which 95% of the rows pass the test of size."""
    reach = graph.distances[:, np.clip(alpha1 - 2, 0, graph.distances.shape[1] - 1)]
    radius = np.quantile(reach, _DENSE_ENOUGH_SHARE, method="higher")
    if 0 < radius < np.inf:
        return float(radius)
    # Nearly all rows are duplicates, or a precomputed graph is thin: use every link.
    return float(graph.distances.max(where=np.isfinite(graph.distances), initial=0.0))


def find_anchors(
    graph: Graph, labels: np.ndarray, radius: float, alpha1: int, alpha2: float
) -> np.ndarray:
    """Equations 2 and 3: mark the rows whose neighbourhood is large and pure enough."""
    size, alike = count_alike(graph.distances, graph.neighbors, labels, np.float32(radius))
    return (size >= alpha1) & (alike / size >= alpha2)


def link_affinity(
    distances: np.ndarray, radius: float, curve: Curve, n_jobs: int | None
) -> np.ndarray:
    """Equation 6: return one less the curve for each link, and 0 for those past the radius."""
    affinity = np.zeros_like(distances)

    def fill_block(rows: slice) -> None:
        within = distances[rows] <= radius
        if not within.any():
            return
        # Quicker than picking out the links within the radius, and the curve sees no other length.
        lengths = np.where(within, distances[rows], distances[rows].min()).ravel()
        values = np.asarray(curve(lengths))
        if values.shape != lengths.shape or not 0 <= values.min() <= values.max() <= 1:
            raise InputError("curve must return one value between 0 and 1 for each distance.")
        affinity[rows] = (1 - values).reshape(within.shape) * within

    map_threads(fill_block, row_blocks(len(affinity), _BLOCK_ROWS), n_jobs)
    return affinity


def correct(
    graph: Graph,
    labels: np.ndarray,
    anchors: np.ndarray,
    radius: float,
    curve: Curve,
    beta1: float,
    allowed: np.ndarray | None = None,
    n_jobs: int | None = None,
) -> Correction:
    """Equations 7 to 11: run the loop. `allowed` is the one label that each row may change to."""
    predicted, confidence, trust = labels.copy(), anchors.astype(float), anchors.astype(float)
    allowed = np.full_like(labels, -1) if allowed is None else allowed
    rows = np.flatnonzero(trust == 0)
    neighbors = graph.neighbors.take(rows, axis=0)
    affinity = link_affinity(graph.distances.take(rows, axis=0), radius, curve, n_jobs)
    listening = invert(neighbors, len(labels))
    propagate(
        rows, neighbors, affinity, listening, allowed, float(beta1), predicted, confidence, trust
    )
    return Correction(predicted, np.clip(confidence, 0.0, 1.0), trust > 0)
