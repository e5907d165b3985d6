"""Excel workbooks, read with openpyxl."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from sklnoise._core.errors import InputError, OptionError, require
from sklnoise._core.names import matching, suggest
from sklnoise.io.grid import N_LEADING_ROWS, find_header, read_grid
from sklnoise.io.limits import MAX_UNPACKED_BYTES, check_bytes
from sklnoise.io.numerals import write_added
from sklnoise.io.source import Changes, ReadOptions, SameAs, Source, Value
from sklnoise.io.storage import StoredFile
from sklnoise.io.workbook_copy import SheetEdits, copy_workbook

# What openpyxl lets through from a damaged part. XML parsers' errors are SyntaxErrors.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError),
    *(SyntaxError, LookupError, ValueError, TypeError),
)


class ExcelFile(Source):
    """One worksheet of a workbook. A formula is read as the value last computed for it."""

    def _read(self, options: ReadOptions) -> None:
        with _worksheets(self._file) as sheets:
            sheet, self.notes = self._choose_sheet(sheets, options)
            self._title = sheet.title
            self._grid = read_grid(_records(self._file, sheet), options, ragged=True)
        self.table, self.row_numbers = self._grid.table, self._grid.rows
        self.notes += self._grid.notes

    def _choose_sheet(self, sheets: Sequence[Any], options: ReadOptions) -> tuple[Any, list[str]]:
        if options.worksheet is not None:
            titles = [sheet.title for sheet in sheets]
            if not (named := matching(titles, options.worksheet)):
                hint = suggest(options.worksheet, titles)
                raise OptionError(f"There is no worksheet {options.worksheet!r}. {hint}")
            return sheets[named[0]], []
        tops = {sheet: list(_records(self._file, sheet, N_LEADING_ROWS)) for sheet in sheets}
        found = [each for each in sheets if find_header(tops[each], options.landmark) is not None]
        if not (found and options.has_header):
            found = sorted(sheets, key=lambda sheet: -_area(tops[sheet]))
        if not (visible := [sheet for sheet in found if sheet.sheet_state == "visible"]):
            raise OptionError(
                f"Only the hidden worksheet {found[0].title!r} has {options.landmark!r}. If you "
                "mean that one, name it with --worksheet."
            )
        note = f"Read the worksheet {visible[0].title!r}; choose another with --worksheet."
        return visible[0], [note] * (len(found) > 1)

    def _write(self, path: Path, changes: Changes) -> None:
        numbers, width = self.row_numbers, len(self.table.names)
        cells = {
            numbers[row]: {at: self._as_cell(at, new) for at, new in edits.items()}
            for row, edits in changes.cells.items()
        }
        for at, (name, values) in enumerate(changes.added.items(), width):
            for number, value in zip(numbers, values, strict=True):
                if text := value if isinstance(value, str) else write_added(value):
                    cells.setdefault(number, {})[at] = text if text is value else float(text)
            for number in self._grid.headers:
                cells.setdefault(number, {})[at] = name
        dropped = sorted(numbers[row] for row in changes.dropped.tolist())
        header = self._grid.headers[0] if self._grid.headers else None
        edits = SheetEdits(self._title, cells, dropped, header, width, list(changes.added))
        with self._file.open() as file:
            copy_workbook(file, path, edits)

    def _as_cell(self, column: int, new: Value) -> SameAs | str | float:
        if isinstance(new, SameAs):
            return SameAs(self.row_numbers[new.row])
        return str(new) if isinstance(new, str | list) else self._notation(column).round(new)


def worksheet_records(file: StoredFile) -> dict[str, list[list[str]]]:
    """Return the rows of each worksheet as text, hidden ones too."""
    with _worksheets(file) as sheets:
        return {sheet.title: list(_records(file, sheet)) for sheet in sheets}


def _records(file: StoredFile, sheet: Any, n_rows: int | None = None) -> Iterator[list[str]]:
    """Yield each row as text, up to its last filled cell."""
    with _reporting_damage(file):
        sheet.reset_dimensions()  # some programs record them wrongly
        for row in sheet.iter_rows(min_row=1, min_col=1, max_row=n_rows, values_only=True):
            record = list(map(_as_text, row))
            while record and not record[-1]:
                record.pop()
            yield record


@contextmanager
def _worksheets(file: StoredFile) -> Iterator[list[Any]]:
    openpyxl = require("openpyxl", "excel", "Excel files")
    # openpyxl warns of features that it could not save, and saves nothing here.
    with file.open() as content, warnings.catch_warnings(action="ignore"):
        with _reporting_damage(file), zipfile.ZipFile(content) as archive:
            size = sum(part.file_size for part in archive.infolist())
        check_bytes(file.path, size, MAX_UNPACKED_BYTES)
        with _reporting_damage(file):
            book = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            if not book.worksheets:
                raise InputError(
                    f"{file.path} has no worksheet that can be read. If it is Strict Open XML, "
                    "save it again as an ordinary Excel Workbook (xlsx)."
                )
            yield book.worksheets


@contextmanager
def _reporting_damage(file: StoredFile) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(
            f"{file.path} is not a readable workbook ({error}). Remove any password and save it "
            "again as an ordinary Excel Workbook (xlsx)."
        ) from error


def _area(records: list[list[str]]) -> int:
    return sum(map(bool, records)) * max(map(len, records), default=0)


def _as_text(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)
