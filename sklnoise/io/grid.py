"""Find the table among the rows of a text file or worksheet: below titles and above totals."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import mode
from typing import NamedTuple

import numpy as np

from sklnoise._core.encoding import Table, Text
from sklnoise._core.errors import InputError, OptionError
from sklnoise._core.names import matching, suggest
from sklnoise._core.wording import plural
from sklnoise.io.limits import check_shape
from sklnoise.io.packed import BLOCK, Packed
from sklnoise.io.source import ReadOptions

N_LEADING_ROWS = 50
"""How far down a header may be."""

_N_PROBED = 2000
_TOTAL = re.compile(r"\s*((grand )?totals?|sum)\W*", re.IGNORECASE)
_NO_HEADER = "If the file has no header, add --no-header and count the columns from 0."

Record = Sequence[str]


class UnevenRowError(InputError):
    """The text does not split into rows of one width."""


class Grid(NamedTuple):
    """A table, and where its parts stand among the records, which are numbered from 1."""

    table: Table
    rows: Sequence[int]
    headers: list[int]
    others: list[int]
    """The records below the first header that are neither rows nor empty."""
    notes: list[str]


def find_header(records: Sequence[Record], landmark: str) -> int | None:
    """Return the record that holds `landmark`, if nothing above it is as full as it is."""
    fills = _fills(records)
    for at, fill in enumerate(fills):
        is_fullest_yet = 2 * fill > max(fills) and fill > max(fills[:at], default=0)
        if is_fullest_yet and matching(records[at], landmark):
            return at
    return None


def read_grid(records: Iterable[Record], options: ReadOptions, *, ragged: bool = False) -> Grid:
    """Return the table. Records that are no part of it are left for a copy to keep as they are.

    `ragged` records, as a worksheet has, end at their last filled cell wherever that is.
    """
    records = iter(records)
    head = list(islice(records, N_LEADING_ROWS))
    header = _locate_header(head, options, is_all=len(head) < N_LEADING_ROWS)
    if header is None:
        # A sparse first row is data, unless it is a lone title.
        start = next(at for at, fill in enumerate(_fills(head)) if fill > 1)
        width = mode(len(record) for record in head if len(record) > 1)
        names = list(map(str, range(width)))
    else:
        start, names = header + 1, [name.strip() for name in head[header]]

    body = _Body(names, None if header is None else head[header], ragged)
    body.read(enumerate(chain(head[start:], records), start))
    columns = body.as_columns()
    names += [str(at) * (header is None) for at in range(len(names), len(columns))]
    if header is not None:
        _refuse_data_as_header(names, columns, options.landmark)
    notes = [
        f"Not part of the table, so left alone: {plural(len(body.others), 'row')} of notes, units, "
        f"totals or repeated headers, from row {min(body.others, default=0)}."
    ] * bool(body.others)
    table = Table(names, list(columns), len(body.numbers))
    headers = [] if header is None else [header + 1, *body.repeated_headers]
    return Grid(table, body.numbers, headers, body.others, notes)


def _locate_header(head: Sequence[Record], options: ReadOptions, *, is_all: bool) -> int | None:
    fills = _fills(head)
    if not any(fills):
        raise InputError("The file is empty." if is_all else "No table found.")
    if max(fills) < 2:
        raise InputError(
            "The file has one column, and needs labels and features. If its separator was missed, "
            "name it with --separator."
        )
    if not options.has_header:
        return None
    if (header := find_header(head, options.landmark)) is None:
        likeliest = next(at for at, fill in enumerate(fills) if fill >= 0.8 * max(fills))
        hints = [suggest(options.landmark, head[likeliest])]
        hints += [_NO_HEADER] * any(map(_is_number, [options.landmark, *head[likeliest]]))
        raise OptionError(f"There is no column {options.landmark!r}. {' '.join(hints)}")
    return header


def _fills(records: Sequence[Record]) -> list[int]:
    return [sum(bool(cell.strip()) for cell in record) for record in records[:N_LEADING_ROWS]]


class _Body:
    """The records below the header, packed column by column as they arrive."""

    def __init__(self, names: list[str], header: Record | None, ragged: bool) -> None:
        self._width, self._header, self._ragged = len(names), header, ragged
        self._n_named = max(at for at, name in enumerate(names) if name) + 1
        self._columns = [Packed() for _ in names]
        self._beyond: dict[int, dict[int, str]] = {}
        """Cells to the right of the header, by column and row."""
        self._kept = slice(None)
        self.numbers = array("q")
        self.others: list[int] = []
        self.repeated_headers: list[int] = []

    def read(self, records: Iterable[tuple[int, Record]]) -> None:
        rows = self._rows(records)
        while block := list(islice(rows, BLOCK)):
            check_shape(len(self.numbers), self._width + len(self._beyond))
            for column, cells in zip(self._columns, zip(*block, strict=True), strict=True):
                column.add_block(cells)
        start, stop = 0, len(self.numbers)
        if not stop:
            raise InputError("The file has a header and no rows.")
        above = islice(zip(*self._columns, strict=True), stop - 1)
        if (
            stop > 1
            and _is_total(self._slice(stop - 1, stop)[0])
            and not any(map(_is_total, above))
        ):
            stop -= 1
        first, *below = self._slice(0, min(stop, N_LEADING_ROWS))
        start += _is_units(first, below)
        self.others += [*self.numbers[:start], *self.numbers[stop:]]
        self._kept = slice(start, stop)

    def as_columns(self) -> list[Text]:
        n_read, self.numbers = len(self.numbers), self.numbers[self._kept]
        each_row = np.arange(len(self.numbers), dtype=np.int32)
        columns = []
        while self._columns:  # each is freed as soon as it has been replaced
            columns.append(_as_column(self._trim(self._columns.pop(0)), each_row))
        empty = Text(np.zeros_like(each_row), [""])
        for at in range(self._width, max(self._beyond, default=0) + 1):
            if filled := self._beyond.get(at):
                cells = Packed.of(filled.get(row, "") for row in range(n_read))
                columns.append(_as_column(self._trim(cells), each_row))
            else:
                columns.append(empty)
        return columns

    def _trim(self, cells: Packed) -> Packed:
        is_whole = len(cells) == len(self.numbers)
        return cells if is_whole else Packed.of(islice(cells, self._kept.start, self._kept.stop))

    def _slice(self, start: int, stop: int) -> list[Record]:
        return list(zip(*(column[start:stop] for column in self._columns), strict=True))

    def _rows(self, records: Iterable[tuple[int, Record]]) -> Iterator[Record]:
        for at, record in records:
            if not any(map(str.strip, record)):
                continue
            if record == self._header:
                self.repeated_headers.append(at + 1)
                self.others.append(at + 1)
            elif len(record) == 1 and not self._ragged:
                self.others.append(at + 1)
            else:
                fitted = record if len(record) == self._width else self._fit(record, at + 1)
                self.numbers.append(at + 1)
                yield fitted

    def _fit(self, record: Record, number: int) -> Record:
        width = self._width
        if self._ragged:
            for at in filter(record.__getitem__, range(width, len(record))):
                self._beyond.setdefault(at, {})[len(self.numbers)] = record[at]
        elif len(record) < self._n_named or any(map(str.strip, record[width:])):
            raise UnevenRowError(
                f"Row {number} has {len(record)} fields where the table has {self._n_named} "
                "columns. Look there for a missing field, a stray quotation mark, or a separator "
                "inside text with no quotes."
            )
        return [*record[:width], *[""] * (width - len(record))]


def _as_column(cells: Packed, each_row: np.ndarray) -> Text:
    """Collect the distinct cells, unless they are measurements, which cost less to parse again.

    Review sheets digest the levels and codes, so this rule may not change.
    """
    probed = cells[:_N_PROBED]
    if len(set(probed)) > _N_PROBED / 2 and _is_number(probed[0]):
        return Text(each_row, cells)
    text = Text.of(cells)
    codes, levels = text.codes.astype(np.int32), text.levels
    are_many_and_short = len(levels) > _N_PROBED and sum(map(len, levels)) < 50 * len(levels)
    return Text(codes, Packed.of(levels) if are_many_and_short else levels)


def _is_total(record: Record) -> bool:
    return bool(_TOTAL.fullmatch(next(filter(str.strip, record), "")))


def _is_units(record: Record, below: Sequence[Record]) -> bool:
    """Recognise a row that has text above columns of numbers, and nothing else."""
    filled = [at for at, cell in enumerate(record) if cell.strip()]
    return (
        bool(filled)
        and not any(map(_is_number, record))
        and all(
            2 * sum(_is_number(row[at]) for row in below if at < len(row)) > len(below)
            for at in filled
        )
    )


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"\s*[-+]?[.,]?\d[\d.,]*\s*", text))


def _refuse_data_as_header(names: list[str], columns: list[Text], landmark: str) -> None:
    """Catch a target that matched a value in the first row of a file with no header."""
    if names == list(map(str, range(len(names)))):
        return

    def recurs(at: int) -> bool:
        return bool(names[at]) and names[at] in map(str.strip, columns[at].levels)

    if any(map(recurs, matching(names, landmark))) and (
        _is_number(landmark) or sum(map(recurs, range(len(names)))) > len(names) / 2
    ):
        raise OptionError(f"The first row looks like data, not names. {_NO_HEADER}")
