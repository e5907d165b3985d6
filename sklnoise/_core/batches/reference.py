"""A fitted cleaner's check, in the form of a cleaner, for the reports and the commands."""

import warnings
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from sklnoise._core.base import BaseCleaner, forget_fit
from sklnoise._core.batches.checking import BatchCleaner
from sklnoise._core.containers import take_rows
from sklnoise._core.data import LabelledTable, Result, Target, TargetOptions, read_rows
from sklnoise._core.data.features import ReadingWarning, count_table_rows
from sklnoise._core.errors import InputError

_DIAGNOSIS = "The rows were judged by what the reference table shows."


class ReferenceCleaner(BaseCleaner):
    """Judges a table by a cleaner `fitted` on another. Answers stand, but teach nothing."""

    def __init__(self, fitted: BatchCleaner) -> None:
        self.fitted = fitted

    @classmethod
    def learn(cls, cleaner: Any, X: Any, target: Target, **facts: Any) -> Self:
        """Fit a clone of `cleaner` on the reference table."""
        if not isinstance(cleaner, BatchCleaner):
            raise InputError(
                f"{type(cleaner).__name__} cannot judge one table by another. Use the default "
                "cleaner with a reference."
            )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ReadingWarning)
            return cls(clone(cleaner)._fit(X, target, **facts))

    def read_target(self, y: Any, X: Any, options: TargetOptions) -> Target:
        """Read the new table's labels as the kind, and in the codes, of the reference's."""
        return self.fitted.target_.read_batch(y, count_table_rows(X), options)

    def __getattr__(self, name: str) -> Any:
        if name in ("action", "threshold", "trust", "trusted_classes", "candidates"):
            return getattr(self.fitted, name)
        raise AttributeError(name)

    def __sklearn_clone__(self) -> Self:
        forget_fit(fresh := copy(self))
        return fresh

    def __sklearn_tags__(self) -> Any:
        return self.fitted.__sklearn_tags__()

    @property
    def _kinds(self) -> tuple[str, ...]:  # type: ignore[override]
        return (self.fitted.target_.kind,)

    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Judge the labels. No row vouches for another, so `groups` change nothing."""
        return self._fit(X, y)

    def _fit(self, X: Any, y: Any, **facts: Any) -> Self:
        batch = y if isinstance(y, Target) else self.read_target(y, X, TargetOptions())
        if not len(batch.codes):
            raise InputError("No row has a label to judge.")
        batch, rows = read_rows(batch, X, y, **facts)
        X = take_rows(self.fitted._match_columns(X), batch.rows)
        table = LabelledTable(self.fitted._read_batch_features(X), batch, rows)
        result = self._clean(table)
        batch = replace(batch, notes=(*batch.notes, *self._notes))
        return self._store(table._replace(target=batch), result)

    def _clean(self, table: LabelledTable) -> Result:
        result, self._notes = self.fitted._check(table.features.given, table.target, adapt=True)
        is_sound = not result.changed_columns or bool(result.flagged.any())
        rate = float(np.mean(result.score))
        return replace(result, rate=rate, interval=None, conclusive=is_sound, diagnosis=_DIAGNOSIS)
