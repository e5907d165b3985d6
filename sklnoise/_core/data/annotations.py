"""A target with any number of annotators' answers a row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np

from sklnoise._core.data.annotation_forms import Entries, read_entries
from sklnoise._core.data.classes import Classes
from sklnoise._core.data.result import Result
from sklnoise._core.data.target import Edit, TargetOptions
from sklnoise._core.data.votes import Votes
from sklnoise._core.encoding import Table
from sklnoise._core.errors import InputError
from sklnoise._core.labels import check_cells, check_n_classes
from sklnoise._core.wording import listed, plural

_MOST_NUMBERS = 20


@dataclass(frozen=True, eq=False)
class Annotations(Classes):
    """`codes` holds each row's majority vote, and a tie goes to the commoner class."""

    kind = "annotators"
    new_column = "consensus"

    votes: Votes
    annotators: list[Any]
    row_ids: np.ndarray | None = None
    """The long form's name for each of `n_rows`, if there was no X to number them."""

    @classmethod
    def read(cls, y: Any, X: Any, n_rows: int, options: TargetOptions) -> Annotations:
        return cls.of(read_entries(y, X, "auto"), options)

    @classmethod
    def of(cls, entries: Entries, options: TargetOptions) -> Annotations:
        """Read the labels as one column would be read, and collect them by row."""
        labels = _read_labels(entries, options)
        n_classes, n_annotators = len(labels.names), len(entries.annotators)
        check_n_classes(n_classes)
        check_cells(len(labels.codes), n_classes)
        rows, sources = entries.rows[labels.rows], entries.sources[labels.rows]
        from_end = np.unique((sources * entries.n_rows + rows)[::-1], return_index=True)[1]
        last = len(rows) - 1 - from_end
        notes = labels.notes
        if n_repeated := len(rows) - len(last):
            notes += (
                f"Left out {plural(n_repeated, 'answer')} that the same annotator gave again "
                "further down for the same row.",
            )
        is_answered = np.bincount(rows, minlength=entries.n_rows) > 0
        among = is_answered.cumsum()[rows[last]] - 1
        votes = Votes.of(among, sources[last], labels.codes[last], n_annotators)
        tally = votes.tally(n_classes)
        return cls(
            (tally + tally.sum(axis=0) / (2.0 * len(last))).argmax(axis=1),
            labels.names,
            np.flatnonzero(is_answered),
            entries.n_rows,
            np.full(n_classes, -1),
            votes,
            entries.annotators,
            entries.row_ids,
            spellings=labels.spellings,
            notes=notes,
        )

    def given_names(self) -> np.ndarray:
        return np.arange(len(self.names))

    def check_variety(self) -> None:
        if (self.votes.labels == self.votes.labels[:1]).all():
            found = f"only one class ({self.label_of(0)!r})" if len(self.codes) else "no labels"
            raise InputError(f"The answers have {found}. They need at least two classes.")

    def write(self, y: Any, codes: np.ndarray) -> Any:
        labels = self.decode(codes)
        if nw.dependencies.is_pandas_dataframe(y) and self.annotators == y.columns.tolist():
            return type(y.iloc[:, 0])(labels, index=y.index[self.rows], name=self.new_column)
        return labels

    def edits(self, columns: Table, codes: np.ndarray, unify_spelling: bool) -> Iterator[Edit]:
        return iter(())  # an answer stays as its annotator gave it

    def spare(self, result: Result) -> np.ndarray:
        return result.flagged

    def remark(self, cell: tuple[int, ...], result: Result) -> str:
        own = np.flatnonzero(self.votes.rows == cell[0])
        sources = np.searchsorted(self.votes.starts, own, "right") - 1
        pairs = zip(sources.tolist(), self.votes.labels[own].tolist(), strict=True)
        return listed([f"{self.annotators[at]}: {self.title(label)}" for at, label in pairs])

    def take(self, kept: np.ndarray) -> Self:
        return replace(super().take(kept), votes=self.votes.on_rows(kept))

    def _sorted(self, names: np.ndarray, examples: np.ndarray) -> Self:
        labels = np.argsort(names, kind="stable").argsort()[self.votes.labels]
        return replace(super()._sorted(names, examples), votes=self.votes._replace(labels=labels))


def read_annotations(X: Any, y: Any, form: str) -> tuple[Any, Annotations]:
    """Read an estimator's arguments. If X is None, it comes back as a table with no columns."""
    target = Annotations.of(read_entries(y, X, form), TargetOptions())
    return Table([], [], target.n_rows) if X is None else X, target


def _read_labels(entries: Entries, options: TargetOptions) -> Classes:
    values, n_values = entries.labels, len(entries.rows)
    if not n_values:
        raise InputError("No annotator has answered any row.")
    is_numeric = isinstance(values, np.ndarray) and values.dtype.kind in "biuf"
    if is_numeric and values.dtype.kind == "f" and (np.isfinite(values) & (values % 1 == 0)).all():
        values = values.astype(np.int64)  # it is the gaps that made them floats
    is_raw = not is_numeric or values.dtype.kind == "f"
    labels = Classes.read(
        values, None, n_values, TargetOptions("classes", is_raw, "", options.blank)
    )
    if not len(labels.codes):
        raise InputError("No annotator has answered any row.")
    if not isinstance(values, Table) and isinstance(labels.title(0), str):
        own = values[labels.examples]
        if not any(isinstance(value, str) for value in own):
            labels = replace(labels, names=own)

    numbers = labels.as_numbers()
    if len(numbers) > _MOST_NUMBERS and np.mean(numbers % 1 > 0) > 0.5:
        raise InputError(
            f"The answers are continuous, with {len(numbers):,} different values, and only classes "
            "can be combined. Round them or cut them into grades."
        )
    if np.array_equal(np.sort(numbers)[:2], [-1, 0]):
        advice = "If it marks a missing answer, replace it with NaN or None (--blank -1)."
        is_full = n_values == entries.n_rows * len(entries.annotators)
        if is_full and len(entries.annotators) > 2 and np.mean(numbers[labels.codes] == -1) > 0.75:
            raise InputError(f"Most answers are -1. {advice} If it is a class, rename it.")
        labels = replace(
            labels, notes=(*labels.notes, f"The answer -1 counts as a class. {advice}")
        )
    return labels
