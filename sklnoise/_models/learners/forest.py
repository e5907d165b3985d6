"""Out-of-bag votes of randomised trees."""

import numpy as np
from scipy import sparse

from sklnoise._core.grouping import order_by_code
from sklnoise._kernels.trees import add_votes, grow_tree, leaf_votes
from sklnoise._models.learners.bagging import grow_out_of_bag
from sklnoise._models.learners.training import Training

_MAX_TREE_ROWS = 20_000
_TRIED_ROWS, _TRIED_A_CLASS = 500, 20


class Forest:
    """A tree votes on the folds it was denied."""

    def __init__(
        self,
        X: np.ndarray,
        training: Training,
        *,
        n_rounds: int,
        n_trials: int,
        min_leaf: int,
        rng: np.random.Generator,
        n_jobs: int | None,
    ) -> None:
        highest_cuts = np.nextafter(X.max(axis=0), np.float32(-np.inf))
        targets = sparse.csr_array(training.targets)
        self.n_classes = targets.shape[1]
        shared_classes = None if training.multilabel else _classes_to_split(targets, rng)
        n_tried = _TRIED_ROWS + _TRIED_A_CLASS * self.n_classes

        def grow(in_bag: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
            codes, by_class = shared_classes or _classes_to_split(targets, rng)
            rows = by_class[in_bag[by_class]]
            state = rng.integers(2**63, dtype=np.uint64)
            links, cuts = grow_tree(
                X, highest_cuts, codes, rows, n_trials, min_leaf, n_tried, state
            )
            votes = leaf_votes(links, rows, targets.indptr, targets.indices, self.n_classes)
            return links, cuts, *votes

        self.trees = grow_out_of_bag(grow, training, n_rounds, _MAX_TREE_ROWS, rng, n_jobs)

    def score(self, X: np.ndarray, fold: int) -> list[np.ndarray]:
        totals = np.zeros((len(X), self.n_classes), np.float32)
        arrays, starts, trees = self.trees.arrays, self.trees.starts, self.trees.of_fold[fold]
        for first, last in zip(starts[trees].tolist(), starts[trees + 1].tolist(), strict=True):
            spans = zip(arrays, first, last, strict=True)
            add_votes(totals, X, *(array[start:end] for array, start, end in spans))
        return [totals / len(trees)]


def _classes_to_split(
    targets: sparse.csr_array, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return a class for each row, and the rows in order of class.

    A row with several tags goes by the one that a random ranking of the tags puts first.
    """
    ranks = 1 + rng.permutation(targets.shape[1]).astype(np.int32)
    rows = np.repeat(np.arange(targets.shape[0]), np.diff(targets.indptr))
    codes = np.zeros(targets.shape[0], np.int32)
    np.maximum.at(codes, rows, ranks[targets.indices])
    return codes, order_by_code(codes).astype(np.uint32)
