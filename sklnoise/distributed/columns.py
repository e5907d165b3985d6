"""Which column of a partitioned table plays which part."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from sklnoise._core.encoding.parsing import fold
from sklnoise._core.errors import InputError, OptionError
from sklnoise._core.names import suggest


@dataclass(frozen=True)
class Columns:
    """The names of the features, of one target or several tags, and of the groups and answers."""

    features: list[Any]
    targets: list[Any]
    groups: Any = None
    blank: frozenset[str] = frozenset()
    """Folded texts that mean "no label", as a missing value does."""
    kind: str | None = None
    """What a single target holds, if not plain classes."""
    reviewed: tuple[Any, ...] = ()
    """For each target, the column of a reviewer's answers."""

    @classmethod
    def choose(
        cls,
        names: Sequence[Any],
        target: Any,
        features: Any,
        groups: Any,
        blank: Any,
        reviewed: Any,
    ) -> Self:
        """Check the caller's choice against the table's `names`."""
        targets, answers = _as_list(target), [] if reviewed is None else _as_list(reviewed)
        if reviewed is not None and len(answers) != len(targets):
            raise InputError(
                f"reviewed must name one column of answers for each target column: {len(targets)}, "
                f"not {len(answers):,}. Join the answers to the table, and pass the column's name."
            )
        reserved = [*targets, *answers, *([] if groups is None else [groups])]
        features = (
            [n for n in names if n not in reserved] if features is None else _as_list(features)
        )
        chosen = [*features, *reserved]
        if missing := [name for name in chosen if name not in names]:
            hint = suggest(missing[0], names)
            raise OptionError(f"The table has no column {missing[0]!r}. {hint}")
        if len(set(chosen)) < len(chosen) or len(set(names)) < len(names):
            raise InputError(
                "A column is named twice. Each must have its own name, and be only one of a "
                "feature, the target, the answers and the groups."
            )
        if not features or not targets:
            raise InputError("Cleaning needs a target and at least one feature column.")
        blanks = frozenset(map(fold, ["", *_as_list(blank)]))
        return cls(features, targets, groups, blanks, reviewed=tuple(answers))

    @property
    def is_multilabel(self) -> bool:
        """Whether the target is a matrix of tags."""
        return len(self.targets) > 1

    @property
    def used(self) -> list[Any]:
        """All the columns that the cleaner reads."""
        return [*self.features, *self.labels, *([] if self.groups is None else [self.groups])]

    @property
    def labels(self) -> list[Any]:
        """The columns that hold labels, given or answered."""
        return [*self.targets, *self.reviewed]

    def labelled(self, frame: pd.DataFrame) -> np.ndarray:
        """Tell which rows have a label, or a value for every tag. Only those are judged."""
        return np.all([self._filled(frame[name]) for name in self.targets], axis=0)

    def answered(self, frame: pd.DataFrame) -> np.ndarray:
        """Tell which labels have an answer, in the shape (n_rows, n_targets)."""
        answered = np.zeros((len(frame), len(self.targets)), bool)
        for at, name in enumerate(self.reviewed):
            answered[:, at] = self._filled(frame[name])
        return answered

    def answers(self, frame: pd.DataFrame) -> np.ndarray:
        """Return the answers in the shape of `y`, with None where nobody checked."""
        cells = frame[list(self.reviewed)].astype(object).to_numpy(copy=True)
        cells[~self.answered(frame)] = None
        return cells if self.is_multilabel else cells[:, 0]

    def X(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return the features."""
        return frame[self.features]

    def y(self, frame: pd.DataFrame) -> np.ndarray:
        """Return the labels, of shape (n_rows,) or (n_rows, n_tags)."""
        values = [frame[name].to_numpy() for name in self.targets]
        return np.column_stack(values) if self.is_multilabel else values[0]

    def _filled(self, labels: pd.Series) -> np.ndarray:
        filled = labels.notna().to_numpy(dtype=bool)
        if labels.dtype.kind in "OU":
            texts = [label for label in labels.unique() if isinstance(label, str)]
            if blanks := [text for text in texts if fold(text) in self.blank]:
                return filled & ~labels.isin(blanks).to_numpy(dtype=bool)
        return filled


def _as_list(names: Any) -> list[Any]:
    return list(names) if pd.api.types.is_list_like(names) else [names]
