"""Show trees a category of few levels as one column that numbers them, not as a column a level."""

import numpy as np

from sklnoise._core.grouping import n_sharing
from sklnoise._models.standardiser import take_columns

LEAST_ROWS = 10_000
"""Trees on this many rows are deep enough to pick any levels out of a numbering."""
_MOST_LEVELS = 12
"""Among more, random cuts seldom single out one level."""


class Ordinals:
    """Levels are numbered by how common they are, so no label has a say."""

    def __init__(self, X: np.ndarray, categories: np.ndarray) -> None:
        """`categories` numbers the category that each standardised column indicates, or is -1."""
        is_few = (categories >= 0) & (n_sharing(categories + 1) <= _MOST_LEVELS)
        self.others, indicators = np.flatnonzero(~is_few), np.flatnonzero(is_few)
        indicators = indicators[np.argsort(-(X > 0).sum(axis=0)[indicators], kind="stable")]
        owners = categories[indicators]
        is_level = owners[:, None] == owners[np.sort(np.unique(owners, return_index=True)[1])]
        self.numbers = np.zeros((X.shape[1], is_level.shape[1]), np.float32)
        self.numbers[indicators] = is_level * is_level.cumsum(axis=0)

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.hstack([take_columns(X, self.others), (X > 0).astype(np.float32) @ self.numbers])
