"""Read the lines of a sheet, however it was saved, without yet knowing its table."""

import csv
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sklnoise._core.errors import InputError
from sklnoise._core.names import bare
from sklnoise.io.dialect import Dialect, choose_separator
from sklnoise.io.excel import worksheet_records
from sklnoise.io.grid import N_LEADING_ROWS
from sklnoise.io.sheet.keys import ANY_KEY, KEY_COLUMN, parse_key
from sklnoise.io.sheet.retyping import shows
from sklnoise.io.source import ReadOptions
from sklnoise.io.storage import StoredFile, TextFile, reading

_NEEDED = (KEY_COLUMN, "row", "suggested", "decision")
_N_BYTES_PROBED = 2**22

Records = list[list[str]]


class Line(NamedTuple):
    """The cells that matter in one line. Those of a column that was deleted are empty."""

    sheet: str
    number: int
    """From 1, as a spreadsheet counts."""
    key: str
    row: str
    suggested: str
    decision: str
    tag: str
    given: str

    @property
    def place(self) -> str:
        return f"{self.sheet}, line {self.number}"


class Page(NamedTuple):
    """A text file or a worksheet, with whatever a person has added to it."""

    name: str
    records: Records
    header: int

    def column(self, name: str) -> int | None:
        """Return the position of a column, whatever its case and punctuation."""
        names = self.records[self.header]
        alike = (at for at, each in enumerate(names) if bare(each) == bare(name))
        return names.index(name) if name in names else next(alike, None)

    def lines(self) -> Iterator[Line]:
        """Yield each line that has a key or a decision."""
        columns = list(map(self.column, (*_NEEDED, "tag", "given")))
        for number, record in enumerate(self.records[self.header + 1 :], self.header + 2):
            cells = ("" if at is None or at >= len(record) else record[at] for at in columns)
            line = Line(self.name, number, *map(str.strip, cells))
            if (line.key or line.decision) and line.key != KEY_COLUMN:  # sheets pasted together
                yield line


def is_format_1(line: Line) -> bool:
    """Tell whether sklnoise 0.1 wrote a line."""
    return line.key.startswith("sklnoise-1-")


def read_lines(path: Path, encoding: str) -> list[Line]:
    """Return the lines of a sheet; of a workbook, those on all its tabs."""
    return [line for page in _read_pages(path, encoding) for line in page.lines()]


def read_text(path: Path, encoding: str) -> tuple[Page, str]:
    """Return a delimited sheet and its separator. It is UTF-8 as written, or else `encoding`."""
    with reading(path):
        file = StoredFile(path)
        for each in ("utf-8", encoding):
            with suppress(InputError):
                lines = list(TextFile(file, each).lines())
                break
        else:
            raise InputError(f"The sheet {path} is not UTF-8 text. Save it as 'CSV UTF-8' or xlsx.")
    separator = choose_separator(iter(lines), ReadOptions(KEY_COLUMN), file.suffix)
    reader = Dialect(separator).reader(lines)
    try:
        page = _find_page(str(path), list(reader))
    except csv.Error as error:
        raise InputError(
            f"In {path}, the quotation marks up to line {reader.line_num} do not pair up."
        ) from error
    if page is None:
        raise _no_sheet(path)
    return page, separator


def holds_work(path: Path, encoding: str) -> bool:
    """Tell whether a file is a sheet to which someone has added anything."""
    if not path.is_file() or not _has_keys(path):
        return False
    try:
        page, *others = _read_pages(path, encoding)
        width = max(map(len, page.records))
        has_tabs = bool(others) or (_is_workbook(path) and len(_worksheets(path)) > 1)
        for line in page.lines():
            key = parse_key(line.key)
            is_retyped = key.suggested is not None and not shows(line.suggested, key.suggested)
            if line.decision or is_retyped or width > (key.width or width):
                return True
    except InputError:
        return True
    return has_tabs


def _read_pages(path: Path, encoding: str) -> list[Page]:
    if not _is_workbook(path):
        return [read_text(path, encoding)[0]]
    found = (
        _find_page(f"{path}, tab {title!r}", each) for title, each in _worksheets(path).items()
    )
    if not (pages := [page for page in found if page is not None]):
        raise _no_sheet(path)
    return pages


def _find_page(name: str, records: Records) -> Page | None:
    """Return None for records that never were a sheet, such as a tab of notes."""
    for header, record in enumerate(records[:N_LEADING_ROWS]):
        names = list(map(bare, record))
        missing = [each for each in _NEEDED if bare(each) not in names]
        if KEY_COLUMN in missing and {"suggested", "decision"} & set(missing):
            continue
        if missing:
            raise InputError(f"The sheet {name} has no column {missing[0]}. Put that name back.")
        if names.count("decision") > 1:
            raise InputError(f"The sheet {name} has two columns named decision. Keep one.")
        return Page(name, records, header)
    if any(ANY_KEY.match(cell) for record in records for cell in record):
        raise InputError(f"The sheet {name} has lost its header. Put it back in the first line.")
    return None


def _has_keys(path: Path) -> bool:
    """Look in the bytes, where a sheet shows even if it can no longer be read."""
    with path.open("rb") as file:
        starts = [file.read(_N_BYTES_PROBED).replace(b"\0", b"")]
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as book:
        for part in filter(re.compile("xl/(worksheets|sharedS)").match, book.namelist()):
            with book.open(part) as file:
                starts.append(file.read(_N_BYTES_PROBED))
    return any(ANY_KEY.search(start.decode("latin-1")) for start in starts)


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def _worksheets(path: Path) -> dict[str, Records]:
    with reading(path):
        return worksheet_records(StoredFile(path))


def _no_sheet(path: Path) -> InputError:
    return InputError(
        f"{path} is not a review sheet in CSV, TSV or xlsx: it has no column {KEY_COLUMN}. Make "
        "one with sklnoise audit FILE --target COL --sheet SHEET, and keep that column."
    )
