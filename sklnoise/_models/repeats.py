"""What the labels of a row's copies are worth as evidence."""

from typing import Self

import numpy as np
from scipy import sparse

from sklnoise._core.grouping import one_hot

_MIN_CONTESTED_SETS = 3
_MIN_CONTESTED_SHARE = 0.05
_UNANIMOUS_SHARE = 0.9
_PATTERN_ROWS = 10


class Repeats:
    """The 0/1 targets within sets of rows: copies of one row, or the caller's groups."""

    def __init__(self, sets: np.ndarray, targets: sparse.csr_array, counted: np.ndarray) -> None:
        self.sets, self.targets = sets, sparse.diags_array(counted.astype(np.float32)) @ targets
        self.counted = counted
        self.counts = (one_hot(sets, sets.max() + 1).T @ self.targets).tocsr()
        self.sizes = np.bincount(sets, counted).astype(np.float32)
        owners = np.repeat(np.arange(len(self.sizes)), np.diff(self.counts.indptr))
        split = (self.counts.data > 0) & (self.counts.data < self.sizes[owners])
        self.contested = np.bincount(owners[split], minlength=len(self.sizes)) > 0

    @classmethod
    def alone(cls, n_rows: int, n_targets: int) -> Self:
        """Return the repeats of rows that are each taken by itself."""
        nothing = sparse.csr_array((n_rows, n_targets), dtype=np.float32)
        return cls(np.arange(n_rows), nothing, np.ones(n_rows, dtype=bool))

    def mostly_unanimous(self) -> bool:
        """Tell whether a set's rows nearly always have one label."""
        return bool(self.contested.sum() <= (1 - _UNANIMOUS_SHARE) * (self.sizes > 1).sum())

    def labelled_one_by_one(self, rows: np.ndarray, scores: np.ndarray) -> bool:
        """Tell whether the table shows that a copy did not inherit its label.

        Copies must often disagree, and the learners, who saw none of a set, must not side against
        its majority. `scores` are theirs for `rows`, of shape (n_rows, n_targets).
        """
        n_contested, n_sets = self.contested.sum(), (self.sizes > 1).sum()
        if n_contested < max(_MIN_CONTESTED_SETS, _MIN_CONTESTED_SHARE * n_sets):
            return False
        sets = self.sets[rows]
        shares = self.counts[sets].toarray() / np.maximum(self.sizes[sets, None], 1)
        minority, majority = (shares > 0) & (shares < 0.5), (shares > 0.5) & (shares < 1)
        if not (minority.any() and majority.any()):
            return True
        return bool(scores[majority].mean() > scores[minority].mean())

    def are_chance_outcomes(self) -> bool:
        """Tell whether the table is a few patterns, each with its own odds of each class.

        Noise would give all the patterns of one class about the same share of other labels.
        """
        large = np.flatnonzero(self.sizes >= _PATTERN_ROWS)
        sizes, counts = self.sizes[large], self.counts[large]
        if sizes.sum() < self.sizes.sum() / 2:
            return False
        winners = np.unique(counts.argmax(axis=1), return_inverse=True)[1].ravel()
        dissent = sizes - counts.max(axis=1).toarray().ravel()
        rates = (np.bincount(winners, dissent) / np.bincount(winners, sizes))[winners]
        chi_squared = (
            np.square(dissent - rates * sizes) / (sizes * rates * (1 - rates) + 0.5)
        ).sum()
        freedom = len(large) - winners.max() - 1
        return bool(chi_squared > freedom + 4 * np.sqrt(2 * freedom) + 1)

    def opinion(self, rows: np.ndarray, prior: np.ndarray | float) -> np.ndarray:
        """Return the mean target of each row's other copies, with `prior` as one more of them."""
        others = (self.counts[self.sets[rows]] - self.targets[rows]).toarray()
        n_others = self.sizes[self.sets[rows]] - self.counted[rows]
        return (others + prior) / (n_others[:, None] + 1)
