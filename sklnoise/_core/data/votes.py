"""Who gave which row which label."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from sklnoise._core.grouping import order_by_code


class Votes(NamedTuple):
    """An entry for each label, sorted by its source: a branch, a month or an annotator."""

    rows: np.ndarray
    labels: np.ndarray
    starts: np.ndarray
    """Where each source's votes start, and where the last one's end."""

    @classmethod
    def of(cls, rows: np.ndarray, sources: np.ndarray, labels: np.ndarray, n_sources: int) -> Self:
        """Sort three arrays of codes."""
        order, sizes = order_by_code(sources), np.bincount(sources, minlength=n_sources)
        return cls(
            rows[order].astype(np.intp), labels[order].astype(np.intp), np.r_[0, sizes.cumsum()]
        )

    @property
    def sizes(self) -> np.ndarray:
        """The number of each source's votes."""
        return np.diff(self.starts)

    @property
    def sources(self) -> np.ndarray:
        """The source of each vote."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    def on_rows(self, rows: np.ndarray) -> Self:
        """Keep the votes on these ascending rows, which are numbered anew."""
        kept = np.isin(self.rows, rows)
        starts = np.r_[0, kept.cumsum()][self.starts]
        return type(self)(np.searchsorted(rows, self.rows[kept]), self.labels[kept], starts)

    def kappa(self) -> float:
        """Return how far two votes on a row agree beyond chance, as Fleiss's; NaN if none can."""
        sizes, shares = np.bincount(self.rows), np.bincount(self.labels) / len(self.labels)
        alike = np.unique(self.rows * len(shares) + self.labels, return_counts=True)[1]
        if not (n_pairs := sizes @ (sizes - 1)):
            return np.nan
        return float(1 - (1 - alike @ (alike - 1) / n_pairs) / (1 - shares @ shares))

    def tally(self, n_classes: int) -> np.ndarray:
        """Count each row's votes for each class."""
        ones, shape = np.ones(len(self.rows), np.float32), (self.rows.max() + 1, n_classes)
        return sparse.coo_array((ones, (self.rows, self.labels)), shape=shape).toarray()
