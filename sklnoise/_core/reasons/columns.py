"""Count, for each cell of a row, the rows on two sides that have a cell like it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sklnoise._core.data import Features
from sklnoise._core.data.features import as_table_or_matrix
from sklnoise._core.encoding import Column, Table, Text, read_table
from sklnoise._core.encoding.columns import Categories, Dates, Numbers, Topics
from sklnoise._core.encoding.parsing import MISSING, category_key
from sklnoise._core.encoding.table import as_text

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"([{_UNSPACED}]|[^\W{_UNSPACED}]+)")
"""Chinese and Japanese have no spaces, so each of their characters counts as a word."""

_LONG_FRACTION = re.compile(r"-?\d*\.\d{9,}(e[-+]?\d+)?")
_MAX_CHARACTERS = 5000
_COMMON_SHARE = 1 / 3
_USUAL = (0.1, 0.9)

Sides = tuple[np.ndarray, np.ndarray]
"""Some rows with the given label, and some with the suggested one."""


class Matches(NamedTuple):
    """Candidate reasons."""

    counts: np.ndarray
    """Of shape (2, n_candidates): the rows of each side that are like the row."""
    describe: Callable[[int], tuple[Any, str, bool, Sequence[str] | None]]
    """Gives a candidate's column, value, whether that is a word, and any usual ranges."""


class NumberColumns:
    """Numbers and dates. A cell is like those within the distance that holds half of one side."""

    def __init__(
        self, matrix: Any, names: Sequence[Any], written: Sequence[Column] | None = None
    ) -> None:
        self._matrix, self._names, self._written = matrix, names, written
        self._write = cache(self._write_value)  # the usual ranges recur from row to row
        # A value that fills much of a column, as zero often does, is like no other.
        self._common = np.zeros(matrix.shape[1])
        if not sparse.issparse(matrix):
            sample = np.sort(matrix[:: -(-len(matrix) // 2000)], axis=0)
            run = int(_COMMON_SHARE * len(sample))
            starts = sample[: len(sample) - run]
            self._common = np.fmax.reduce(np.where(starts == sample[run:], starts, np.nan))

    def match(self, row: int, sides: Sides) -> Matches:
        columns = np.arange(self._matrix.shape[1])
        if sparse.issparse(self._matrix):
            columns = np.unique(self._matrix[[row]].indices)
        own, *values = (self._take(rows, columns) for rows in (np.array([row]), *sides))
        common = self._common[columns, None]
        is_apart = np.isnan(own) | (own == common)
        distances = [np.where(side == common, np.nan, np.abs(side - own)) for side in values]
        reach = np.fmin(*map(_medians, distances))
        counts = [
            np.where(is_apart, (side == own) | np.isnan(side) & np.isnan(own), far <= reach).sum(1)
            for side, far in zip(values, distances, strict=True)
        ]

        def describe(at: int) -> tuple[Any, str, bool, Sequence[str] | None]:
            column = int(columns[at])
            usual = [self._usual(column, s, v[at]) for s, v in zip(sides, values, strict=True)]
            # A share says more than ranges do, if they are the same.
            ranges = None if is_apart[at, 0] or usual[0] == usual[1] else usual
            return self._names[column], self._write(column, row), False, ranges

        return Matches(np.array(counts), describe)

    def _take(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        block = self._matrix[rows]
        return np.ascontiguousarray(
            (block[:, columns].toarray() if sparse.issparse(block) else block).T
        )

    def _usual(self, column: int, rows: np.ndarray, values: np.ndarray) -> str:
        known = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        if not len(known):
            return "always blank"
        low, high = (self._write(column, rows[known[int(q * len(known))]]) for q in _USUAL)
        return f"usually {low}" if low == high else f"usually {low} to {high}"

    def _write_value(self, column: int, row: int) -> str:
        if self._written is None:
            return _write_cell(np.array([self._matrix[row, column]]), 0)
        return _write_cell(self._written[column], row)


class TextColumn:
    """A category is like the same category, and a word like the same word."""

    def __init__(self, name: Any, column: Column, is_free_text: bool) -> None:
        self._name, self._column, self._is_free_text = name, as_text(column), is_free_text
        self._count = lru_cache(128)(self._count_terms)

    def match(self, row: int, sides: Sides) -> Matches:
        terms = sorted(self._terms(self._column.cell(row)))
        tallies = [self._count(rows.tobytes()) for rows in sides]
        counts = np.array([[tally[term] for term in terms] for tally in tallies], dtype=int)

        def describe(at: int) -> tuple[Any, str, bool, None]:
            cell = _write_cell(self._column, row)
            is_word = self._is_free_text and terms[at] != cell.casefold()
            return self._name, terms[at] if is_word else cell, is_word, None

        return Matches(counts, describe)

    def _count_terms(self, rows: bytes) -> Counter[str]:
        text, tally = self._column.take(np.frombuffer(rows, np.intp)), Counter[str]()
        for level, count in zip(text.levels, text.counts().tolist(), strict=True):
            tally.update(dict.fromkeys(self._terms(level), count))
        return tally

    def _terms(self, cell: str) -> set[str]:
        key = "" if (key := category_key(cell)) in MISSING else key
        return set(WORD.findall(key[:_MAX_CHARACTERS])) if self._is_free_text else {key}


def read_columns(features: Features) -> Iterator[NumberColumns | TextColumn]:
    """Yield the columns that the cleaner used, but for vectors, which no person reads."""
    matrix, encoder = features.numbers, features.encoder
    if encoder is None and matrix.shape[0] == matrix.shape[1]:
        return  # distances between the rows
    if isinstance(features.given, Table) and not features.given.names:
        return  # annotators' answers alone
    if encoder is None or encoder._encoders is None:
        matrix = matrix.tocsr() if sparse.issparse(matrix) else matrix
        yield NumberColumns(matrix, range(matrix.shape[1]))
        return
    table, start = read_table(as_table_or_matrix(features.given)), 0
    numbers: dict[int, np.ndarray] = {}
    for at, kind in encoder._encoders.items():
        name, column = table.names[at], table.columns[at]
        if name in encoder.ignored_columns_:
            pass
        elif isinstance(kind, Numbers | Dates):
            # Where the gaps were filled in, the matrix no longer shows them.
            numbers[at] = matrix[:, start] if encoder.allow_nan else kind.encode(column)[:, 0]
        elif isinstance(kind, Categories | Topics):
            yield TextColumn(name, column, isinstance(kind, Topics))
        start += kind.width
    if numbers:
        written = table.select(list(numbers))
        block = np.stack(list(numbers.values()), axis=1, dtype=matrix.dtype)
        yield NumberColumns(block, written.names, written.columns)


def shorten_fraction(text: str) -> str:
    """Round a number that has more decimals than anyone measures; leave other text alone."""
    if not _LONG_FRACTION.fullmatch(text):
        return text
    return f"{float(text):.4g}" if abs(float(text)) < 1 else str(round(float(text), 4))


def _write_cell(column: Column, row: int) -> str:
    if isinstance(column, Text):
        return shorten_fraction(column.cell(row).strip())
    return shorten_fraction(as_text(column[row : row + 1]).cell(0))


def _medians(values: np.ndarray) -> np.ndarray:
    """Return each row's lower median, less its NaNs. `np.nanmedian` loops over rows in Python."""
    n_known = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True)
    return np.take_along_axis(np.sort(values), np.maximum(n_known - 1, 0) // 2, axis=1)
