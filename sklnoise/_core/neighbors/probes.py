"""Approximate search of dense rows: a query meets only the rows of the cells nearest to it."""

import numpy as np

from sklnoise._core.neighbors.cells import assign, centres_of, nearest_centres, partition
from sklnoise._core.neighbors.inversion import invert
from sklnoise._core.neighbors.keys import Neighbors, restore_order, unpack
from sklnoise._core.neighbors.tiles import TileSearch, cut_tiles
from sklnoise._core.threads import map_threads, row_blocks

_CELL_ROWS = 256
_PROBES = 32
_QUERY_ROWS = 4096


def rows_probed(n_neighbors: int) -> int:
    """Return about how many rows a query meets."""
    return _n_probes(n_neighbors) * _CELL_ROWS


def probe_cells(
    points: np.ndarray, queries: np.ndarray | None, n_neighbors: int, n_jobs: int | None
) -> Neighbors:
    """Partition shuffled rows into cells, and search those whose centres are nearest each query."""
    cells = partition(points, _CELL_ROWS, n_jobs)
    centres = centres_of(points, cells)
    groups = cells if queries is None else assign(queries, centres, n_jobs)
    if queries is not None:
        queries = queries.take(groups.order, axis=0)
    search = TileSearch(points.take(cells.order, axis=0), queries, n_neighbors)
    n_probes = min(_n_probes(n_neighbors), len(centres))
    probes = nearest_centres(search.queries.values, groups.edges, centres, n_probes, n_jobs)

    def search_block(block: slice) -> None:
        # The nearest cells go first: they set bounds that few later rows pass.
        for ranks in np.split(probes[block], [1, 6], axis=1):
            starts, ids, _ = invert(ranks, len(centres))
            tiles = cut_tiles(starts[:-1], starts[1:], cells.edges[:-1], cells.edges[1:])
            search.compare(block.start + ids.astype(np.int64), tiles)

    map_threads(search_block, row_blocks(len(probes), max(_QUERY_ROWS, 8 * len(centres))), n_jobs)
    return restore_order(unpack(search.keys), groups.order, cells.order, n_jobs)


def _n_probes(n_neighbors: int) -> int:
    return max(_PROBES, n_neighbors + 1)  # no cell is empty, so these hold enough rows
