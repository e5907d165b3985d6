"""Read annotators' answers from a column for each, or from a line for each answer."""

from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from sklnoise._core.data.features import count_table_rows
from sklnoise._core.encoding import Table, Text, read_column
from sklnoise._core.encoding.table import as_text
from sklnoise._core.errors import InputError
from sklnoise._core.labels import as_array, find_missing, require_target
from sklnoise._core.validation import check_choice

_LONG_NAMES = ("row", "task", "item"), ("annotator", "worker"), ("label", "answer")
_MOST_CLASSES = 20


class Entries(NamedTuple):
    """The first three have an entry for each answer. Blank texts are still among them."""

    rows: np.ndarray
    sources: np.ndarray
    labels: Any
    """An array of the caller's values, or one column of a file as a `Table`."""
    annotators: list[Any]
    n_rows: int
    row_ids: np.ndarray | None = None


def read_entries(y: Any, X: Any, form: str) -> Entries:
    """Read either form. X may be None."""
    check_choice("form", form, ("auto", "wide", "long"))
    if isinstance(y, Table):
        return _read_file_columns(y)
    names, columns = _columns(y)
    keys = [str(name).strip().lower() for name in names]
    named = [[at for at, key in enumerate(keys) if key in ways] for ways in _LONG_NAMES]
    if form != "wide" and all(len(found) == 1 for found in named):
        ids, who, given = (columns[at] for (at,) in named)
        return _read_long(ids, who, given, X)
    if form == "long":
        if len(columns) != 3:
            raise InputError(
                "The long form needs three columns, in the order row, annotator, label; or columns "
                f"of those names. The answers have {len(columns)}."
            )
        return _read_long(columns[0], columns[1], columns[2], X)

    n_rows, remedy = len(columns[0]), "If they are (row, annotator, label), pass form='long'."
    if X is not None and count_table_rows(X) != n_rows:
        raise InputError(
            f"Found inconsistent numbers of samples: X has {count_table_rows(X):,} rows and the "
            f"answers have {n_rows:,}. Give each row of X a row of answers, with NaN or None for "
            f"none. {remedy}"
        )
    if form == "auto" and len(columns) == 3 and _looks_long(columns):
        raise InputError(
            f"The first column of the answers has values that the last has not. {remedy} If each "
            "column is an annotator, pass form='wide'."
        )
    _check_index(y, X)
    rows = [np.flatnonzero(~find_missing(column)) for column in columns]
    labels = [column[own] for column, own in zip(columns, rows, strict=True) if len(own)]
    if len({part.dtype for part in labels}) > 1 and any(p.dtype.kind not in "iuf" for p in labels):
        labels = [part.astype(object) for part in labels]
    sources = np.arange(len(columns)).repeat(list(map(len, rows)))
    return Entries(np.concatenate(rows), sources, np.concatenate(labels or rows), names, n_rows)


def _columns(y: Any) -> tuple[list[Any], list[np.ndarray]]:
    require_target(y)
    if sparse.issparse(y):
        raise InputError(
            "A sparse matrix cannot tell the label 0 from no answer. Pass its entries as "
            "np.column_stack([y.row, y.col, y.data]), with form='long'."
        )
    if nw.dependencies.is_into_dataframe(y):
        frame = nw.from_native(y, eager_only=True)
        names, columns = frame.columns, [series.to_numpy() for series in frame.iter_columns()]
    else:
        if isinstance(y, list | tuple) and len({np.shape(row) for row in y}) > 1:
            raise InputError("The answers' rows differ in length. Write None for no answer.")
        cells = as_array(y, "The answers")
        if cells.ndim not in (1, 2):
            raise InputError(f"The answers need a column for each annotator; got {cells.shape}.")
        columns = [cells] if cells.ndim == 1 else list(cells.T)
        names = list(range(len(columns)))
    if not columns or not len(columns[0]):
        raise InputError("The answers are empty: they have 0 samples or no annotator.")
    return names, columns


def _read_file_columns(table: Table) -> Entries:
    rows, codes, levels = [], [], list[str]()
    for text in map(as_text, table.columns):
        is_filled = np.array([bool(level.strip()) for level in text.levels])
        rows.append(np.flatnonzero(is_filled[text.codes]))
        codes.append(text.codes[rows[-1]] + len(levels))
        levels += text.levels
    sources = np.arange(len(rows)).repeat(list(map(len, rows)))
    labels = Table(["label"], [Text(np.concatenate(codes), levels)], len(sources))
    return Entries(np.concatenate(rows), sources, labels, list(table.names), table.n_rows)


def _read_long(ids: np.ndarray, who: np.ndarray, labels: np.ndarray, X: Any) -> Entries:
    (rows, row_ids), (sources, annotators) = _number(ids, "row"), _number(who, "annotator")
    n_rows = len(row_ids)
    if X is not None:
        rows, n_rows = _positions(row_ids, X)[rows], count_table_rows(X)
    given = np.flatnonzero(~find_missing(labels))
    return Entries(
        rows[given],
        sources[given],
        labels[given],
        annotators.tolist(),
        n_rows,
        row_ids if X is None else None,
    )


def _number(values: np.ndarray, what: str) -> tuple[np.ndarray, np.ndarray]:
    """Return codes, and the sorted distinct values."""
    if values.dtype == object:
        text = Text.of(values.tolist())
        distinct = np.empty(len(text.levels), object)
        distinct[text.codes] = values
        codes = text.codes
    else:
        distinct, codes = np.unique(values, return_inverse=True)
    if find_missing(distinct).any():
        raise InputError(f"Some answers name no {what}. Fill that in, or leave them out.")
    if distinct.dtype.kind == "f" and not (distinct % 1).any():
        distinct = distinct.astype(np.int64)
    try:
        order = np.argsort(distinct)
    except TypeError as error:
        raise InputError(f"The {what}s' names mix text and numbers. Use one type.") from error
    return order.argsort()[codes], distinct[order]


def _positions(ids: np.ndarray, X: Any) -> np.ndarray:
    """Look rows up in a pandas index, and take them as positions in anything else."""
    if nw.dependencies.is_pandas_dataframe(X) or nw.dependencies.is_pandas_series(X):
        if not X.index.is_unique:
            raise InputError("The answers name rows by the index of X, which has repeats.")
        found, among = X.index.get_indexer(ids), "in the index of X"
    else:
        texts, n_rows = map(str, ids.tolist()), count_table_rows(X)
        found = np.array([int(t) if t.isdecimal() and int(t) < n_rows else -1 for t in texts])
        among = f"positions in X, from 0 to {n_rows - 1}"
    if (found < 0).any():
        raise InputError(
            f"The answers name rows that are not {among}: {ids[found < 0][:5].tolist()}. To name "
            "rows by a column, make it the index of a pandas X."
        )
    return found


def _looks_long(columns: list[np.ndarray]) -> bool:
    first, last = (set(as_text(read_column(columns[at])).levels) for at in (0, 2))
    return len(first - last) > max(_MOST_CLASSES, len(last))


def _check_index(y: Any, X: Any) -> None:
    have_indices = all(map(nw.dependencies.is_pandas_dataframe, (y, X)))
    if have_indices and not y.index.equals(X.index) and y.index.isin(X.index).all():
        raise InputError(
            "The answers have the rows of X in another order. Pass answers.reindex(X.index), or "
            "answers.to_numpy() if they are in the rows' order."
        )
