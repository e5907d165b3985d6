"""What a cleaner concludes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Result:
    """The first three arrays have the shape of the target's codes. A method may omit the rest."""

    codes: np.ndarray
    """The corrected labels. They differ from the given ones only where `flagged`."""
    flagged: np.ndarray
    score: np.ndarray
    proba: np.ndarray | None = None
    """P(true class, or tag present | the row and its label), of shape (n_rows, n_names)."""
    held_out: np.ndarray | None = None
    """The same from the row's features alone, by models that never saw its label."""
    rate: float | None = None
    """The expected share of wrong labels, as they were given."""
    interval: tuple[float, float] | None = None
    transition: np.ndarray | None = None
    conclusive: bool | None = None
    diagnosis: str | None = None
    answered: np.ndarray | None = None
    """True where `codes` holds a person's word, which no action may drop or weigh down."""
    changed_columns: dict[Any, str] = field(default_factory=dict)
    """For a new batch, how each column that is not as in the fitted table has changed."""
