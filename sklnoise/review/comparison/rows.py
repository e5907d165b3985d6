"""The rows of a comparison, with what is known of each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_consistent_length

from sklnoise._core.containers import take_rows
from sklnoise._core.data import read_target
from sklnoise._core.data.rows import read_rows
from sklnoise._core.errors import checking_input

_ENOUGH_ANSWERS = 30


@dataclass(frozen=True)
class ComparedRows:
    """X and y as the caller passed them, cut together with the facts about rows."""

    X: Any
    y: Any
    corrected: Any
    """`y` with any answers in place: what is scored, and what a model learns without a cleaner."""
    strata: np.ndarray
    """Every fold should get its share of each of these codes."""
    right: np.ndarray | None
    """The rows that alone are scored, as their labels are known to be right."""
    facts: dict[str, Any]
    """The per-row fit parameters that the caller gave."""

    @classmethod
    def read(cls, X: Any, y: Any, kinds: tuple[str, ...], **facts: Any) -> ComparedRows:
        with checking_input():
            check_consistent_length(X, y)
        facts = {name: value for name, value in facts.items() if value is not None}
        target = read_target(y, X, kinds=kinds)
        target, rows = read_rows(target, X, y, **facts)
        read = {"sample_weight": rows.weights, "verified": rows.verified, "groups": rows.groups}
        facts = {name: read.get(name, value) for name, value in facts.items()}

        codes = rows.answers.codes
        right = np.asarray(rows.settled().known.reshape(len(codes), -1).all(axis=1))
        if "verified" not in facts and right.sum() < _ENOUGH_ANSWERS:
            right[:] = False
        has_classes = codes.ndim == 1 and len(target.names) > 0
        return cls(
            X,
            y,
            target.write(y, codes) if "reviewed" in facts else y,
            2 * (codes if has_classes else np.zeros(len(codes), np.intp)) + right,
            right if "verified" in facts or right.any() else None,
            facts,
        )

    def __len__(self) -> int:
        return len(self.strata)

    def take(self, rows: np.ndarray) -> ComparedRows:
        X, y, corrected = (take_rows(each, rows) for each in (self.X, self.y, self.corrected))
        facts = {name: take_rows(value, rows) for name, value in self.facts.items()}
        right = None if self.right is None else self.right[rows]
        return ComparedRows(X, y, corrected, self.strata[rows], right, facts)
