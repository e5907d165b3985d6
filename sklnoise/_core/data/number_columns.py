"""Read a column of numbers from any container, and write some of them back."""

from collections import Counter
from decimal import Decimal
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import is_pandas_like_series
from scipy import sparse

from sklnoise._core.decimals import round_to
from sklnoise._core.encoding import Column, Table, Text, read_column
from sklnoise._core.encoding.parsing import decimal_votes, fold, parse_numbers
from sklnoise._core.errors import InputError
from sklnoise._core.labels import as_array
from sklnoise._core.wording import plural

_N_PROBED = 2000
_INFINITIES = frozenset({"inf", "infinity", "\N{INFINITY}"})


def read_one_column(values: Any, name: str) -> Column:
    """Return a Series, a 1-D array or the only column of a table."""
    if isinstance(values, Table):
        n_columns, column = len(values.columns), values.columns[0]
    else:
        wrapped = nw.from_native(values, eager_only=True, allow_series=True, pass_through=True)
        if not isinstance(wrapped, nw.Series | nw.DataFrame):
            wrapped = np.atleast_1d(as_array(values, name))
        if sparse.issparse(values) or len(wrapped.shape) > 2:
            raise InputError(f"{name} should be a 1d array with one number a row.")
        n_columns = wrapped.shape[1] if len(wrapped.shape) == 2 else 1
        single = wrapped[:, 0] if len(wrapped.shape) == 2 else wrapped
        kind = getattr(single.dtype, "kind", "m" if single.dtype == nw.Duration else "")
        if kind == "c":
            raise InputError(f"Complex data not supported: {name} must hold real numbers.")
        if kind == "m":
            raise InputError(f"{name} must hold plain numbers. Convert its durations to seconds.")
        column = read_column(single.to_native() if isinstance(single, nw.Series) else single)
    if n_columns != 1:
        raise InputError(
            f"{name} should be a 1d array with one number a row, and has {n_columns} columns. "
            "Clean several numeric targets one at a time."
        )
    return column


def decimal_mark(column: Column, X: Any, default: str = ".") -> str:
    """Return the decimal mark that a column's text shows, or else that the features' does."""
    for columns in ([column], X.columns if isinstance(X, Table) else []):
        texts = (each.levels[:_N_PROBED] for each in columns if isinstance(each, Text))
        votes = sum(map(decimal_votes, texts), Counter())
        if votes["."] != votes[","]:
            return max(".,", key=votes.__getitem__)
    return default


def read_numbers(
    column: Column, decimal: str, blank: frozenset[str], name: str
) -> tuple[np.ndarray, Counter[str]]:
    """Return floats, NaN where there is no number, and a count of the texts that are not blank."""
    unread: Counter[str] = Counter()
    if isinstance(column, Text):
        numbers, counts = parse_numbers(column.levels, decimal), column.counts()
        for at in np.flatnonzero(np.isnan(numbers) & (counts > 0)).tolist():
            text = column.levels[at]
            if fold(text).lstrip("+-") in _INFINITIES:
                numbers[at] = np.inf
            elif fold(text) not in blank:
                unread[text] += int(counts[at])
        marks = parse_numbers(sorted(blank), decimal)
        values = np.where(np.isin(numbers, marks), np.nan, numbers)[column.codes]
    elif column.dtype.kind in "biuf":
        values = _as_written(column)
    else:
        raise InputError(f"{name} must hold one number a row, and holds dates or lists.")
    if len(rows := np.flatnonzero(np.isinf(values))):
        raise InputError(
            f"{name} is infinite in {plural(len(rows), 'row')}, first at position {rows[0]}. "
            "Correct those values, or leave their rows out."
        )
    return values, unread


def with_numbers(y: Any, rows: np.ndarray, values: np.ndarray) -> Any:
    """Return a copy of `y` with `values` at `rows`. Its type widens only if they need that."""
    wrapped = nw.from_native(y, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.DataFrame):
        column = with_numbers(wrapped[:, 0].to_native(), rows, values)
        return nw.from_native(column, series_only=True).to_frame().to_native()
    cells = np.asarray(y, dtype=object) if isinstance(y, list | tuple) else as_array(y)
    if cells.dtype.kind in "OUT":
        cells = cells.astype(object)
        cells.flat[rows] = list(map(_like, cells.flat[rows], values.tolist(), strict=True))
    else:
        cells = cells.astype(np.result_type(cells, values) if len(rows) else cells.dtype)
        cells.flat[rows] = values
    if isinstance(y, list | tuple):
        return type(y)(cells.tolist())
    keeps_type = cells.dtype.kind == "O" or cells.dtype == as_array(y).dtype
    if is_pandas_like_series(y):
        keeps_type &= wrapped.dtype != nw.Categorical
        return type(y)(cells, index=y.index, name=y.name, dtype=y.dtype if keeps_type else None)
    if isinstance(wrapped, nw.Series):
        dtype = wrapped.dtype if keeps_type else None
        series = nw.new_series(wrapped.name, cells.tolist(), dtype, backend=wrapped.implementation)
        return series.to_native()
    return cells


def _like(old: Any, new: float) -> Any:
    if isinstance(old, Decimal):
        return Decimal(str(new)).quantize(old)
    if isinstance(old, str):
        return str(new)
    return int(new) if isinstance(old, int) and new % 1 == 0 else float(new)


def _as_written(column: np.ndarray) -> np.ndarray:
    """Widen to float64, in which a narrow float's 0.1 becomes 0.1 and not 0.10000000149."""
    values = column.astype(float)
    if column.dtype.kind != "f" or column.dtype.itemsize >= 8:
        return values
    rows = np.flatnonzero(np.isfinite(values) & (values != 0))
    places = np.floor(np.log10(np.abs(values[rows]))).astype(int) - np.finfo(column.dtype).precision
    for shorter in (round_to(values[rows], places), round_to(values[rows], places + 1)):
        with np.errstate(over="ignore"):
            is_same = shorter.astype(column.dtype) == column[rows]
        values[rows[is_same]] = shorter[is_same]
    return values
