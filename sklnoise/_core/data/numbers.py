"""A target with one number a row."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from sklnoise._core.containers import take_rows
from sklnoise._core.data.number_columns import (
    decimal_mark,
    read_numbers,
    read_one_column,
    with_numbers,
)
from sklnoise._core.data.result import Result
from sklnoise._core.data.target import Answers, Cells, Edit, Target, TargetOptions
from sklnoise._core.encoding import Table, Text
from sklnoise._core.encoding.parsing import MISSING, parse_numbers
from sklnoise._core.errors import InputError
from sklnoise._core.labels import refuse_missing
from sklnoise._core.validation import check_one_per_row
from sklnoise._core.wording import plural

_NEAR_SHARE = 0.1


@dataclass(frozen=True, eq=False, kw_only=True)
class NumericResult(Result):
    """A result for numbers or ordered classes. Values are in the target's codes."""

    suggested: np.ndarray
    """The best guess of each true value if the given one is wrong, flagged or not."""
    cause: np.ndarray
    """In words, how each value most likely went wrong if it did."""
    expected: np.ndarray
    """The median true value for the row's features, by models that never saw its own."""
    range: np.ndarray
    """Of shape (n_rows, 2): where nine in ten such true values lie."""

    def remark(self, row: int, title: Callable[[Any], Any]) -> str:
        """Name the slip of a flagged row, and say what rows like it hold."""
        low, high = map(title, self.range[row])
        usual = f"expected {low}" if low == high else f"expected {low} to {high}"
        return f"{self.cause[row]}; {usual}" if self.flagged[row] else usual


@dataclass(frozen=True, eq=False)
class Numbers(Target):
    """`codes` holds the values as floats, and there are no `names`."""

    kind = "numbers"
    noun = "value"

    dtype: np.dtype
    decimal: str = "."
    """The decimal mark of values that came as text."""

    @classmethod
    def read(cls, y: Any, X: Any, n_rows: int, options: TargetOptions) -> Numbers:
        column = read_one_column(y, "y")
        check_one_per_row("y", column, n_rows)
        decimal = decimal_mark(column, X)
        values, unread = read_numbers(column, decimal, options.blank | MISSING, "The target")
        rows = np.flatnonzero(~np.isnan(values))
        if unread and (not options.raw or unread.total() > len(rows)):
            raise InputError(
                f"The target must hold numbers, and has text such as {next(iter(unread))!r}. "
                "Clean classes with LabelCleaner, or grades as an ordered categorical."
            )
        if not options.raw:
            refuse_missing(values)
        if not isinstance(column, Text) and column.dtype.kind in "iu" and abs(values).max() > 2**53:
            raise InputError(
                "The target has whole numbers beyond 2**53, which would lose their last digits. "
                "Subtract their least, or write them in a larger unit."
            )
        dtype = np.dtype(float) if isinstance(column, Text) else column.dtype
        if isinstance(column, Text) and _are_exact_integers(values[rows]):
            dtype = np.dtype(np.int64)
        note = f"Left out {plural(unread.total(), 'row')} whose value is no number, such as "
        notes = tuple(f"{note}{text!r}." for text, _ in unread.most_common(1))
        return cls(values[rows], np.empty(0), rows, n_rows, dtype, decimal, notes=notes)

    def read_batch(self, y: Any, n_rows: int, options: TargetOptions) -> Numbers:
        return replace(self.read(y, None, n_rows, options), n_fitted_names=0)

    def read_answers(self, reviewed: Any) -> tuple[Self, Answers]:
        column = read_one_column(reviewed, "reviewed")
        check_one_per_row("reviewed", column, self.n_rows)
        decimal = decimal_mark(column, None, self.decimal)
        values, unread = read_numbers(column, decimal, MISSING, "reviewed")
        if unread:
            raise InputError(
                f"reviewed has {next(iter(unread))!r}, which is no number. Write the right value, "
                "or None where nobody checked."
            )
        values = values[self.rows]
        known = ~np.isnan(values)
        if self.dtype.kind == "f":  # an answer that the type cannot tell from the value confirms it
            values = np.where(self.decode(values) == self.decode(self.codes), self.codes, values)
        return self, Answers(known, np.where(known, values, self.codes))

    def check_variety(self) -> None:
        if not len(self.codes) or self.codes.min() == self.codes.max():
            n_samples = plural(len(self.codes), "sample")
            found = f"is {self.label_of(0)} throughout" if len(self.codes) else "has no numbers"
            raise InputError(
                f"The target {found} ({n_samples}), so no value can be told wrong. It needs at "
                "least two different values."
            )

    def decode(self, codes: np.ndarray) -> np.ndarray:
        if self.dtype.kind == "f":
            with np.errstate(over="ignore"):
                return codes.astype(self.dtype)
        if not _are_exact_integers(codes):  # an answer may have a fraction
            return codes.copy()
        narrow = codes.astype(np.int64).astype(self.dtype)
        return narrow if np.array_equal(narrow, codes) else codes.astype(np.int64)

    def write(self, y: Any, codes: np.ndarray) -> Any:
        changed = codes != self.codes
        written = with_numbers(y, self.rows[changed], self.decode(codes[changed]))
        return written if len(self.rows) == self.n_rows else take_rows(written, self.rows)

    def edits(self, columns: Table, codes: np.ndarray, unify_spelling: bool) -> Iterator[Edit]:
        for at in np.flatnonzero(codes != self.codes).tolist():
            yield Edit(int(self.rows[at]), 0, self.title(codes[at]))

    def indicators(self, codes: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((len(codes), 0), dtype=np.float32)

    def alternatives(
        self, cells: Cells, result: Result, support: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        assert isinstance(result, NumericResult)
        return np.where(result.codes != self.codes, result.codes, result.suggested)[cells]

    def title(self, code: Any) -> Any:
        return int(code) if self.dtype.kind != "f" and _are_exact_integers(code) else float(code)

    def code_of(self, text: str) -> Any:
        mark = decimal_mark(Text.of([text]), None, self.decimal)
        number = float(parse_numbers([text], mark)[0])
        return None if np.isnan(number) else number

    def agrees(self, codes: np.ndarray, code: Any) -> np.ndarray:
        distances = np.abs(codes - code)
        return distances <= np.quantile(distances, _NEAR_SHARE, method="lower")

    def remark(self, cell: tuple[int, ...], result: Result) -> str:
        assert isinstance(result, NumericResult)
        return result.remark(cell[0], self.title)

    def key_columns(self) -> np.ndarray | None:
        return self.codes if len(self.codes) else None


def _are_exact_integers(values: Any) -> bool:
    return bool(np.all((values % 1 == 0) & (np.abs(values) < 2.0**63)))
