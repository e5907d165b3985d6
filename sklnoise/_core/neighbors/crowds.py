"""Crowds: sets of identical rows so large that each member's neighbours are all other members.

Left in a search, a crowd makes a tree or a partition quadratic, and all its members would listen to
the same few rows. So a search sees only enough of each crowd, and members get neighbours in a ring.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sklnoise._core.hashing import hash_rows
from sklnoise._core.neighbors.keys import Neighbors, restore_order


class Crowds(NamedTuple):
    """The rows that belong to a crowd, crowd after crowd."""

    members: np.ndarray
    rank: np.ndarray
    """Each member's place within its crowd."""
    size: np.ndarray
    """The size of each member's crowd."""

    def ring(self, n_neighbors: int) -> np.ndarray:
        """Return for each member the members that follow it in its crowd."""
        first = np.arange(len(self.members)) - self.rank
        following = np.empty((len(self.members), n_neighbors), dtype=np.int32)
        for step in range(n_neighbors):
            following[:, step] = self.members[first + (self.rank + step + 1) % self.size]
        return following


def search_around_crowds(
    search: Callable[..., Neighbors],
    points: Any,
    queries: Any,
    n_neighbors: int,
    exact: bool,
    n_jobs: int | None,
) -> Neighbors:
    """Run `search` on the points, less the surplus of each crowd."""
    crowds = _find_crowds(points, larger_than=n_neighbors + 1)
    if not len(crowds.members):
        return search(points, queries, n_neighbors, exact, n_jobs)

    kept = np.delete(np.arange(points.shape[0]), crowds.members[crowds.rank > n_neighbors])
    found = search(points[kept], queries, n_neighbors, exact, n_jobs)
    found = restore_order(found, None, kept, n_jobs)
    if queries is not None:
        return found
    squared = np.empty((points.shape[0], n_neighbors), dtype=np.float32)
    indices = np.empty(squared.shape, dtype=np.int32)
    squared[kept], indices[kept] = found
    squared[crowds.members], indices[crowds.members] = 0.0, crowds.ring(n_neighbors)
    return squared, indices


def _find_crowds(points: Any, larger_than: int) -> Crowds:
    """Find the sets of more than `larger_than` identical rows."""
    hashes = hash_rows(points)
    ascending = np.sort(hashes)
    crowded = ascending[larger_than:][ascending[larger_than:] == ascending[:-larger_than]]
    members = np.flatnonzero(np.isin(hashes, crowded))
    members = members[hashes[members].argsort(kind="stable")]
    _, first, size = np.unique(hashes[members], return_index=True, return_counts=True)
    return Crowds(members, np.arange(len(members)) - first.repeat(size), size.repeat(size))
