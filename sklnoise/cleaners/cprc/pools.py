"""Let the noise model judge very many classes, by dealing them into a few pools.

Its cost is rows x classes, and it cannot be fitted on a sample that has a row or two of each class.
Pools are classes like any other, with votes that no row's own label has a say in.
"""

from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from sklnoise._core.data import Result
from sklnoise._core.grouping import by_first_appearance, one_hot
from sklnoise._noise.decisions import summarise_labels
from sklnoise._noise.transitions import ROWS_PRESUMED_GENUINE
from sklnoise.cleaners.cprc.graph import Graph

MAX_UNPOOLED_CLASSES = 128
N_POOLS = 32
MAX_SPREAD_CELLS = 20_000_000
"""The most rows x classes for which the pools' probabilities are shared out among their classes."""
_UNHEARD_VOTE = np.float32(1e-3)


class Pools(NamedTuple):
    """The pool of each class, and what is needed to tell a pool's classes apart again."""

    of_class: np.ndarray
    labels: np.ndarray
    heard: sparse.csr_array
    """How many of each row's neighbours carry each class; the nearer count a little more."""

    @classmethod
    def deal(cls, graph: Graph, labels: np.ndarray, n_classes: int) -> Self:
        """Deal the classes in turn, each followed by the one that it is most often labelled as.

        Errors from each class into one other then show as errors from each pool into the next.
        """
        n_rows, width = graph.neighbors.shape
        votes = np.linspace(1, 0.5, width, dtype=np.float32) * np.isfinite(graph.distances)
        links = votes.ravel(), graph.neighbors.ravel(), np.arange(n_rows + 1) * width
        heard = sparse.csr_array(links, (n_rows, n_rows)) @ one_hot(labels, n_classes)
        turns = _turns(_loudest(heard.tocoo(), labels), labels, n_classes)
        return cls((turns % N_POOLS).astype(np.int32), labels, heard)

    def names(self, classes: np.ndarray) -> list[str]:
        """Return what a diagnosis calls each pool."""
        members = (classes[self.of_class == pool] for pool in range(N_POOLS))
        return [f"{each[0]} or one of {len(each) - 1} other classes" for each in members]

    def given(self) -> np.ndarray:
        """Return the pool under which each row's label is judged.

        A label that no neighbour carries must not borrow the votes of a class in its pool, so it
        counts as one of the next pool that has none.
        """
        rows, pools = np.arange(len(self.labels)), self.of_class[self.labels]
        is_heard = self._totals(self.heard).toarray() > 0
        moved = np.flatnonzero(is_heard[rows, pools] & (self.heard[rows, self.labels] == 0))
        onwards = (pools[moved, None] + np.arange(1, N_POOLS)) % N_POOLS
        steps = is_heard[moved[:, None], onwards].argmin(axis=1)
        pools[moved] = onwards[np.arange(len(moved)), steps]
        return pools

    def spare_rare(self, pooled: Result) -> Result:
        """Presume a few rows of each class to be genuine, as the noise model does of each pool."""
        assert pooled.proba is not None
        room = np.maximum(np.bincount(self.labels) - ROWS_PRESUMED_GENUINE, 0)
        errors = np.bincount(self.labels, pooled.score)
        kept = np.minimum(room / np.maximum(errors, 1e-9), 1)[self.labels]
        score, proba = pooled.score * kept, pooled.proba * kept[:, None]
        proba[np.arange(len(score)), pooled.codes] = 1 - score
        spared = replace(pooled, score=score, proba=proba)
        return summarise_labels(spared, pooled.codes, np.ones(len(score)))

    def rivals(self, pools: np.ndarray) -> np.ndarray:
        """Return the class that each row hears most of in one of `pools`; its own if none."""
        cells = self.heard.tocoo()
        cells.data = cells.data * (self.of_class[cells.col] == pools[cells.row])
        return _loudest(cells, self.labels)

    def spread(self, pooled: Result, given: np.ndarray, rivals: np.ndarray) -> Result:
        """Turn a decision on the `given` pools into one on classes."""
        assert pooled.proba is not None and pooled.held_out is not None
        codes = np.where(pooled.flagged, rivals, self.labels)
        result = replace(pooled, codes=codes, proba=None, held_out=None, transition=None)
        if len(codes) * len(self.of_class) > MAX_SPREAD_CELLS:
            return result
        rows, votes = np.arange(len(codes)), self.heard.toarray() + _UNHEARD_VOTE
        held_out = votes * (pooled.held_out / self._totals(votes))[:, self.of_class]
        others = pooled.proba.copy()
        others[rows, given] = votes[rows, self.labels] = 0
        proba = votes * (others / self._totals(votes))[:, self.of_class]
        proba[rows, self.labels] = 1 - pooled.score
        result = replace(result, proba=proba, held_out=held_out)
        return summarise_labels(result, self.labels, np.ones(len(codes)))

    def _totals(self, votes: Any) -> Any:
        return votes @ one_hot(self.of_class, N_POOLS)


def _turns(predicted: np.ndarray, labels: np.ndarray, n_classes: int) -> np.ndarray:
    """Number the classes along chains of confusions, in an order that their names do not sway."""
    appearance = by_first_appearance(np.r_[labels, :n_classes])
    cells = appearance[predicted], appearance[labels]
    confusions = sparse.coo_array((1.0 * (predicted != labels), cells), (n_classes, n_classes))
    confusions.sum_duplicates()
    successors = _loudest(confusions, np.arange(n_classes)).tolist()
    turns: dict[int, int] = {}
    for code in range(n_classes):
        while code not in turns:
            turns[code] = len(turns)
            code = successors[code]
    return np.array([turns[code] for code in appearance.tolist()])


def _loudest(cells: sparse.coo_array, otherwise: np.ndarray) -> np.ndarray:
    """Return the column of each row's largest entry, if it has a positive one."""
    order = np.flatnonzero(cells.data)
    order = order[cells.data[order].argsort(kind="stable")]  # the largest is written last
    columns = otherwise.copy()
    columns[cells.row[order]] = cells.col[order]
    return columns
