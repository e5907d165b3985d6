"""What a cleaner needs in order to judge rows that it was not fitted on."""

import warnings
from abc import abstractmethod
from dataclasses import fields, replace
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from sklnoise._core.base import BaseCleaner
from sklnoise._core.batches.drift import Profile
from sklnoise._core.containers import take_rows
from sklnoise._core.data import Features, Result, Target, TargetOptions
from sklnoise._core.data.features import (
    ReadingWarning,
    count_table_rows,
    read_new_features,
)
from sklnoise._core.encoding import Table, is_table
from sklnoise._core.errors import InputError, checking_input
from sklnoise._core.labels import require_target
from sklnoise._core.names import find_column, matching, suggest
from sklnoise._core.wording import listed


class BatchCleaner(BaseCleaner):
    """Base class of the cleaners that have `check`. A subclass supplies `_judge_batch`."""

    @abstractmethod
    def _judge_batch(self, features: Features, batch: Target, adapt: bool) -> Result:
        """Judge and decide on labels that are all among the fitted ones."""

    @abstractmethod
    def _batch_details(self, result: Result, batch: Target) -> dict[str, Any]:
        """Return what `check` gives besides labels, flags and scores."""

    def check(self, X: Any, y: Any, *, adapt: bool = True) -> Bunch:
        """Judge a new labelled batch with the fitted models.

        A label that the fit never saw is left alone. Where features have shifted, gone missing,
        changed units or been joined to the wrong rows, a label is flagged only if the others show
        it wrong. Both give a warning.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (n_samples, n_features)
            The new rows. A frame's columns are matched by name, and extra ones are passed over. A
            row that repeats a fitted one exactly is not vouched for by it.
        y : array-like of shape (n_samples,) or (n_samples, n_tags)
            Their labels.
        adapt : bool, default=True
            Whether to look at the batch as a whole, for more noise than the fitted table had and
            for changed features. If False, a row's result does not depend on the rest.

        Returns
        -------
        result : sklearn.utils.Bunch
            `labels`, `noise_mask`, `noise_score`, and `label_proba` or, for numbers, `causes`,
            `expected` and `expected_range`, each like the fitted attribute of that name. Also
            `new_labels`, a list, and `changed_columns`, which says by name how each has changed.
        """
        check_is_fitted(self, "labels_")
        require_target(y)
        batch = self.target_.read_batch(y, count_table_rows(X), TargetOptions())
        result, notes = self._check(self._match_columns(X), batch, adapt)
        for note in notes:
            warnings.warn(note, ReadingWarning, stacklevel=2)
        return Bunch(
            labels=batch.decode(result.codes),
            noise_mask=result.flagged,
            noise_score=result.score,
            **self._batch_details(result, batch),
            new_labels=batch.titles[len(self.target_.names) :],
            changed_columns=result.changed_columns,
        )

    def _fit(self, X: Any, y: Any, **facts: Any) -> Self:
        super()._fit(X, y, **facts)
        self._columns = _names_of(X) if is_table(X) else None
        self._profile = Profile(self._features_, self.target_)
        return self

    def _read_batch_features(self, X: Any) -> Features:
        return read_new_features(self, X)

    def _match_columns(self, X: Any) -> Any:
        """Return the fitted columns of a table, in their order and under their names."""
        if self._columns is None or not is_table(X):
            return X
        names = _names_of(X)
        if names == self._columns:
            return X
        exact = {name: at for at, name in enumerate(names)}
        for name in self._columns:
            if name not in exact and not matching(names, name):
                raise InputError(
                    f"The new rows lack the column {name!r}, which the fitted table had. Add it, "
                    f"or fit without it. {suggest(name, names)}"
                )
        positions = [exact[n] if n in exact else find_column(names, n) for n in self._columns]
        if isinstance(X, Table):
            return replace(X.select(positions), names=self._columns)
        frame = nw.from_native(X, eager_only=True)[:, positions]
        return frame.rename(dict(zip(frame.columns, self._columns, strict=True))).to_native()

    def _check(self, X: Any, batch: Target, adapt: bool) -> tuple[Result, list[str]]:
        """Return the result, in the batch's codes, and notes. X has the fitted columns."""
        rows, known = self.target_.known_part(batch)
        notes = []
        if new := batch.titles[len(self.target_.names) :]:
            labels = listed(list(map(repr, new)))
            notes.append(f"Labels that the fitted table never had are left alone: {labels}.")
        if not len(rows):  # any row will do, to get a result of the right form
            known = replace(known, codes=self.target_.codes[:1])
        if len(rows) < len(batch.codes):
            X = take_rows(X, rows if len(rows) else np.arange(1))
        features = self._read_batch_features(X)
        result = self._judge_batch(features, known, adapt)
        drift = self._profile.compare(features, known.codes, as_a_whole=adapt)
        if drift is None:
            return _padded(result, rows, batch), notes
        for mended in self._profile.stand_ins(features, known.codes, drift):
            result = _milder(result, self._judge_batch(mended, known, adapt), known.codes)
        result = replace(result, changed_columns=drift.columns)
        return _padded(result, rows, batch), notes + drift.notes()


@checking_input()
def _names_of(table: Any) -> list[Any]:
    return list(table.names if isinstance(table, Table) else nw.from_native(table).columns)


def _by_row(result: Result) -> dict[str, np.ndarray]:
    values = {field.name: getattr(result, field.name) for field in fields(result)}
    values.pop("transition")
    return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}


def _milder(one: Result, other: Result, given: np.ndarray) -> Result:
    """Take each row from the result that doubts it less. A flag must be in both."""
    doubts = [each.score.reshape(len(given), -1).sum(axis=1) for each in (one, other)]
    merged: dict[str, Any] = {
        name: np.where(doubts[0] <= doubts[1], values.T, getattr(other, name).T).T
        for name, values in _by_row(one).items()
    }
    merged["flagged"] = one.flagged & other.flagged
    merged["codes"] = np.where(merged["flagged"], merged["codes"], given)
    return replace(one, **merged)


def _padded(result: Result, rows: np.ndarray, batch: Target) -> Result:
    """Extend a result to the rows and tags that it left out, whose labels stand."""
    if len(rows) == len(batch.codes) and len(batch.names) == batch.n_fitted_names:
        return result
    certain, nothing = batch.indicators(batch.codes).toarray(), np.zeros(batch.codes.shape)
    blanks = {"codes": batch.codes, "flagged": nothing, "score": nothing}
    blanks |= {"proba": certain, "held_out": certain}
    padded: dict[str, Any] = {}
    for name, values in _by_row(result).items():
        if (blank := blanks.get(name)) is None:  # in the labels' codes, as an expected grade is
            blank = np.multiply.outer(batch.codes, np.ones(values.shape[1:], int))
        padded[name] = blank.astype(values.dtype)
        padded[name][(rows, *map(slice, values.shape[1:]))] = values[: len(rows)]
    return replace(result, **padded)
