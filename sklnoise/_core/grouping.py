"""Sort, split and rank rows by a code: a class, a fold or a set, numbered from zero."""

import numpy as np
from scipy import sparse


def first_rows(codes: np.ndarray) -> np.ndarray:
    """Return the first row of each code; `len(codes)` for a code that no row has."""
    first = np.full(codes.max() + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def by_first_appearance(codes: np.ndarray) -> np.ndarray:
    """Return `rank`, such that `rank[codes]` numbers the classes as they first appear.

    Ties and random draws made on these numbers do not depend on the names of the classes.
    `scores[:, rank]` puts columns so numbered back in the order of the sorted classes.
    """
    return first_rows(codes).argsort().argsort()


def order_by_code(codes: np.ndarray) -> np.ndarray:
    """Return a stable argsort. Sorting packed (code, row) pairs is several times faster."""
    pairs = codes.astype(np.int64) << 32 | np.arange(len(codes))
    pairs.sort()
    return pairs & 0xFFFFFFFF


def rows_by_code(codes: np.ndarray) -> list[np.ndarray]:
    """Return the ascending rows of each code."""
    return np.split(order_by_code(codes), np.bincount(codes).cumsum()[:-1])


def rank_within(codes: np.ndarray, scores: np.ndarray | None = None) -> np.ndarray:
    """Number each code's rows from zero: the highest score first, and then the earliest row."""
    order = np.arange(len(codes)) if scores is None else np.argsort(-scores, kind="stable")
    sizes, ranks = np.bincount(codes), np.empty(len(codes), dtype=np.intp)
    starts = (sizes.cumsum() - sizes).repeat(sizes)
    ranks[order[order_by_code(codes[order])]] = np.arange(len(codes)) - starts
    return ranks


def n_sharing(*keys: np.ndarray) -> np.ndarray:
    """Count, for each row, the rows that have all the same keys."""
    cells = np.ravel_multi_index(keys, [key.max() + 1 for key in keys])
    _, cells, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return counts[cells]


def one_hot(codes: np.ndarray, n_columns: int) -> sparse.csr_array:
    """Return the float32 matrix with a one in column `codes[row]` of each row."""
    ones, starts = np.ones(len(codes), np.float32), np.arange(len(codes) + 1)
    return sparse.csr_array((ones, codes, starts), shape=(len(codes), n_columns))
