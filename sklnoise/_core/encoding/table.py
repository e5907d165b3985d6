"""A table as plain columns, whichever library or file it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np

from sklnoise._core.labels import is_missing

_COLLECTIONS = (list, tuple, set, frozenset, dict, np.ndarray)
_N_WRITTEN = 8


@dataclass(frozen=True, eq=False)
class Text:
    """A column of strings as `levels[codes]`, so that each distinct one is parsed once.

    A missing cell is the empty string, and levels may repeat until they are `renamed`.
    `categorical` marks declared categories, which are never read as numbers or dates.
    """

    codes: np.ndarray
    levels: Sequence[str]
    categorical: bool = False

    @classmethod
    def of(cls, cells: Sequence[Any], *, categorical: bool = False) -> Self:
        """Collect hashable cells, each written as `str` writes it."""
        seen: dict[Any, int] = {}
        first_rows = np.fromiter(map(seen.setdefault, cells, count()), np.intp, len(cells))
        code_at = np.cumsum(first_rows == np.arange(len(cells))) - 1
        return cls(code_at[first_rows], list(map(str, seen)), categorical)

    def __len__(self) -> int:
        return len(self.codes)

    def counts(self) -> np.ndarray:
        """Return the number of rows that hold each level."""
        return np.bincount(self.codes, minlength=len(self.levels))

    def cells(self) -> list[str]:
        """Return the string in each row."""
        return self._levels_at(self.codes)

    def cell(self, row: int) -> str:
        """Return the string in one row."""
        return self.levels[self.codes[row]]

    def codes_among(self, levels: Sequence[str]) -> np.ndarray:
        """Return the position of each row's string among other levels, or -1."""
        position = {level: at for at, level in enumerate(levels)}
        return np.array([position.get(level, -1) for level in self.levels])[self.codes]

    def take(self, rows: np.ndarray) -> Self:
        """Return these rows, without the levels that none of them holds."""
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return type(self)(codes, self._levels_at(used), self.categorical)

    def renamed(self, levels: Sequence[str]) -> Text:
        """Return the column with a new name for each level; equal names become one level."""
        merged = Text.of(levels)
        return Text(merged.codes[self.codes], merged.levels, self.categorical)

    def _levels_at(self, codes: np.ndarray) -> list[str]:
        if take := getattr(self.levels, "take", None):
            return take(codes.tolist())
        return [self.levels[code] for code in codes.tolist()]


Column = Text | np.ndarray
"""Strings; or an array of numbers (NaN if missing), of dates, or of lists as objects."""


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of one length."""

    names: list[Any]
    columns: list[Column]
    n_rows: int

    def take(self, rows: np.ndarray) -> Table:
        """Return the rows at these positions."""
        return Table(self.names, [column.take(rows) for column in self.columns], len(rows))

    def select(self, positions: Sequence[int]) -> Table:
        """Return the columns at these positions."""
        names = [self.names[position] for position in positions]
        return Table(names, [self.columns[position] for position in positions], self.n_rows)


def is_table(X: Any) -> bool:
    """Tell a DataFrame or `Table` from a matrix."""
    return isinstance(X, Table) or nw.dependencies.is_into_dataframe(X)


def read_table(X: Any) -> Table:
    """Return the columns of a DataFrame or a 2-D array. They may share memory with X."""
    if isinstance(X, Table):
        return X
    if not is_table(X):
        X = np.asarray(X)
        return Table(list(range(X.shape[1])), [read_column(cells) for cells in X.T], len(X))
    frame = nw.from_native(X, eager_only=True)
    return Table(
        frame.columns, [read_column(series) for series in frame.iter_columns()], len(frame)
    )


def read_column(values: Any) -> Column:
    """Read a Series or a 1-D array."""
    series = nw.from_native(values, series_only=True, pass_through=True)
    if not isinstance(series, nw.Series):
        values = np.asarray(values)
        if values.dtype.kind in "biufM":
            return values
        return _read_objects([None if is_missing(cell) else cell for cell in values.tolist()])

    if series.dtype in (nw.Int128, nw.UInt128):  # NumPy has no such type
        series = series.cast(nw.Float64)
    missing = series.is_null().to_numpy()
    if series.dtype.is_numeric() or series.dtype == nw.Boolean:
        if not missing.any() and (numbers := series.to_numpy()).dtype.kind in "biuf":
            return numbers
        numbers = np.full(len(series), np.nan, np.float32 if series.dtype == nw.Float32 else float)
        numbers[~missing] = series.drop_nulls().to_numpy()
        return numbers
    if series.dtype == nw.Duration:
        return series.to_numpy() / np.timedelta64(1, "s")
    if series.dtype == nw.Datetime:
        return series.to_numpy().astype("datetime64[s]")
    native = series.to_native()
    if nw.dependencies.is_pandas_series(native) and native.dtype.name in ("str", "string"):
        codes, levels = native.fillna("").factorize()  # makes no Python string for each cell
        return Text(codes, levels.tolist())

    # As arrays, long vectors take a fraction of the memory that lists of floats would.
    cells = list(series.to_numpy()) if series.dtype in (nw.List, nw.Array) else series.to_list()
    for row in np.flatnonzero(missing):
        cells[row] = None
    return _read_objects(cells, categorical=series.dtype in (nw.Categorical, nw.Enum))


def _read_objects(cells: list[Any], *, categorical: bool = False) -> Column:
    kinds = set(map(type, cells)) - {type(None)}
    if any(issubclass(kind, _COLLECTIONS) for kind in kinds):
        return np.fromiter(cells, object, len(cells))
    if kinds == {bool}:  # pandas boxes booleans that have gaps
        return np.array(cells, dtype=float)
    return Text.of(["" if cell is None else cell for cell in cells], categorical=categorical)


def as_text(column: Column) -> Text:
    """Return any column as strings, with whole numbers written without a point."""
    if isinstance(column, Text):
        return column
    if column.dtype == object:
        return Text.of(list(map(_write_collection, column)))
    values, codes = np.unique(column, return_inverse=True)
    suffix = "T00:00:00" if column.dtype.kind == "M" else ".0"
    return Text(codes, ["" if v != v else str(v).removesuffix(suffix) for v in values])


def _write_collection(cell: Any) -> str:
    """Write a list as text; of a long vector, only the start."""
    if isinstance(cell, np.ndarray):
        is_long = cell.dtype.kind == "f" and len(cell) > _N_WRITTEN
        return f"{cell[:_N_WRITTEN].tolist()} ..." if is_long else str(cell.tolist())
    return "" if cell is None else str(cell)
