"""Partition dense rows into compact cells of bounded size."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sklnoise._core.grouping import order_by_code
from sklnoise._core.neighbors.keys import unpack
from sklnoise._core.neighbors.tiles import TileSearch, cut_tiles, search_all_tiles
from sklnoise._core.threads import map_threads, row_blocks

_SAMPLE_PER_CELL = 24
_ROUNDS = 3
_CHOICES = 384
_CENTRES_PER_COARSE_CELL = 10
_GROUPS_PER_TASK = 16


class Cells(NamedTuple):
    """Cell c holds the rows `order[edges[c] : edges[c + 1]]`, and none is empty."""

    order: np.ndarray
    edges: np.ndarray


def partition(points: np.ndarray, cell_rows: int, n_jobs: int | None) -> Cells:
    """Cluster shuffled rows by a few rounds of k-means on a sample, then split oversized cells."""
    centres = points[: max(len(points) // cell_rows, 1)]
    sample = points[: max(_SAMPLE_PER_CELL * len(centres), 4096)]
    for _ in range(_ROUNDS):
        centres = centres_of(sample, assign(sample, centres, n_jobs))
    order, edges = assign(points, centres, n_jobs)

    cuts = [edges]
    for cell in np.flatnonzero(np.diff(edges) > 2 * cell_rows):
        members = order[edges[cell] : edges[cell + 1]]
        cuts.append(edges[cell] + np.array(_halve(points, members, 2 * cell_rows), dtype=np.int64))
    return Cells(order, np.sort(np.concatenate(cuts)))


def centres_of(points: np.ndarray, cells: Cells) -> np.ndarray:
    """Return the mean row of each cell."""
    sizes = np.diff(cells.edges)
    shares = (1 / sizes).astype(np.float32).repeat(sizes)
    return sparse.csr_array((shares, cells.order, cells.edges), (len(sizes), len(points))) @ points


def assign(points: np.ndarray, centres: np.ndarray, n_jobs: int | None) -> Cells:
    """Group the rows by their nearest centre; among many centres, by way of a coarser grouping."""
    if len(centres) <= 2 * _CHOICES:
        nearest = search_all_tiles(centres, points, 1, n_jobs)[1].ravel()
    else:
        order, edges = assign(points, centres[::_CENTRES_PER_COARSE_CELL].copy(), n_jobs)
        nearest = np.empty(len(points), dtype=np.int32)
        grouped = points.take(order, axis=0)
        nearest[order] = nearest_centres(grouped, edges, centres, 1, n_jobs).ravel()
    return Cells(order_by_code(nearest), np.unique([0, *np.bincount(nearest).cumsum()]))


def nearest_centres(
    rows: np.ndarray, edges: np.ndarray, centres: np.ndarray, count: int, n_jobs: int | None
) -> np.ndarray:
    """Return the `count` nearest centres of rows that lie in compact groups between `edges`.

    A row chooses among the centres nearest to its group, so more centres cost it no more.
    """
    n_choices = min(max(_CHOICES, 8 * count), len(centres))
    middles = centres_of(rows, Cells(np.arange(len(rows)), edges))
    wide_centres = centres.astype(np.float64)
    norms = np.vecdot(wide_centres, wide_centres)
    nearest = np.empty((len(rows), count), dtype=np.int32)

    def choose(groups: slice) -> None:
        members = slice(edges[groups.start], edges[groups.stop])
        offered = _smallest(norms - 2 * middles[groups] @ wide_centres.T, n_choices).ravel()
        search = TileSearch(centres[offered], rows[members], count)
        starts = edges[groups.start : groups.stop + 1] - members.start
        left = np.arange(0, len(offered), n_choices)
        tiles = cut_tiles(starts[:-1], starts[1:], left, left + n_choices)
        search.compare(np.arange(starts[-1]), tiles)
        nearest[members] = offered[unpack(search.keys)[1]]

    map_threads(choose, row_blocks(len(middles), _GROUPS_PER_TASK), n_jobs)
    return nearest


def _smallest(values: np.ndarray, count: int) -> np.ndarray:
    """Return the columns of each row's `count` smallest values, in ascending order of value."""
    columns = np.argpartition(values, count - 1)[:, :count]
    return np.take_along_axis(columns, np.take_along_axis(values, columns, 1).argsort(), 1)


def _halve(points: np.ndarray, members: np.ndarray, most_rows: int) -> list[int]:
    """Sort `members` in place along a long axis of theirs, recursively; return where to cut."""
    if len(members) <= most_rows:
        return []
    rows = points[members].astype(np.float64)
    rows -= rows.mean(axis=0)
    axis = (rows @ rows[0]) @ rows  # one step of the power method
    members[:] = members[(rows @ axis).argsort(kind="stable")]
    middle = len(members) // 2
    upper = [middle + cut for cut in _halve(points, members[middle:], most_rows)]
    return [*_halve(points, members[:middle], most_rows), middle, *upper]
