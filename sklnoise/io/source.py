"""What the file formats have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from sklnoise._core.data.target import SameAs
from sklnoise._core.encoding import Column, Table, Text
from sklnoise._core.encoding.table import as_text
from sklnoise._core.errors import InputError
from sklnoise.io.numerals import Notation, decimal_mark
from sklnoise.io.storage import StoredFile


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. The header is the row that holds the column `landmark`."""

    landmark: str
    has_header: bool = True
    separator: str | None = None
    encoding: str = "utf-8"
    worksheet: str | None = None


Value = SameAs | str | list[str] | float
"""What a cell may become. A number is written as its column writes numbers."""


class Changes(NamedTuple):
    """What to change in a copy. Rows and columns are positions in `Source.table`."""

    cells: Mapping[int, Mapping[int, Value]]
    """For each row, the new value in each column."""
    dropped: np.ndarray
    added: Mapping[str, np.ndarray] = MappingProxyType({})
    """New last columns by name, each with a float or a text for every row; NaN or "" if empty."""


class Source(ABC):
    """A file that has been read. Only its table is kept: a copy is made from the file itself."""

    table: Table
    row_numbers: Sequence[int]
    """The number that a spreadsheet shows beside each row of the table."""
    notes: list[str]

    def __init__(self, file: StoredFile, options: ReadOptions) -> None:
        self._file = file
        self._notations: dict[int, Notation] = {}
        self._read(options)

    def write(self, path: Path, changes: Changes) -> None:
        """Write a copy with these changes and no others."""
        if taken := [name for name in changes.added if name in self.table.names]:
            raise InputError(f"The file has a column {taken[0]} already. Rename or remove it.")
        self._file.check_unchanged()
        self._write(path, changes)

    def text(self, column: int, new: Value) -> str:
        """Write a value; a number with the precision, marks and unit of its column."""
        if isinstance(new, SameAs):
            return as_text(self.table.columns[column].take(np.array([new.row]))).cell(0).strip()
        return str(new) if isinstance(new, str | list) else self._notation(column).write(new)

    def unrounded(self, column: int, number: float) -> Value:
        """Return a value that keeps all of a number's digits, even if its column has fewer."""
        notation = self._notation(column)
        if notation.round(number) == number:
            return number
        is_text = isinstance(self.table.columns[column], Text)
        return (notation if is_text else Notation()).in_full().write(number)

    def fingerprinted_columns(self) -> Iterable[Column]:
        """Return the columns in the form that review sheets digest, which may never change."""
        return self.table.columns

    def _notation(self, column: int) -> Notation:
        if column not in self._notations:
            self._notations[column] = Notation.of(self.table.columns[column], self._decimal)
        return self._notations[column]

    @cached_property
    def _decimal(self) -> str:
        return decimal_mark(self.table.columns)

    @abstractmethod
    def _read(self, options: ReadOptions) -> None:
        """Set `table`, `row_numbers` and `notes`."""

    @abstractmethod
    def _write(self, path: Path, changes: Changes) -> None: ...
