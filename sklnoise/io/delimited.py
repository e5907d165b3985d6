"""CSV and TSV. A copy is the input's own text, with only the changed fields written anew."""

import csv
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from sklnoise._core.encoding.table import as_text
from sklnoise._core.errors import InputError
from sklnoise._core.names import matching
from sklnoise.io.dialect import Dialect, are_rows, choose_separator, label_shape
from sklnoise.io.grid import UnevenRowError, read_grid
from sklnoise.io.numerals import write_added
from sklnoise.io.source import Changes, ReadOptions, Source
from sklnoise.io.storage import TextFile


class DelimitedFile(Source):
    """A text file whose fields are all kept as typed."""

    def _read(self, options: ReadOptions) -> None:
        self._text = TextFile(self._file, options.encoding)
        separator = choose_separator(self._text.lines(), options, self._file.suffix)
        try:
            self._read_as(Dialect(separator), options)
        except UnevenRowError as error:
            if separator != "\t":
                raise
            try:  # in plain TSV a quotation mark is a character like any other
                self._read_as(Dialect(separator, quoting=False), options)
            except UnevenRowError:
                raise error from None

    def _read_as(self, dialect: Dialect, options: ReadOptions) -> None:
        self._dialect = dialect
        self._n_lines: dict[int, int] = {}  # of the records that have several, by number
        self._grid = read_grid(self._records(), options)
        self.table, self.notes = self._grid.table, self._grid.notes
        self.row_numbers = self._grid.rows
        if self._n_lines:
            self._refuse_swallowed_rows(options.landmark)

    def _records(self) -> Iterator[list[str]]:
        reader, end = self._dialect.reader(self._text.lines()), 0
        try:
            for number, record in enumerate(reader, 1):
                start, end = end, reader.line_num
                if end > start + 1:
                    self._n_lines[number] = end - start
                yield record
        except csv.Error as error:
            raise UnevenRowError(
                f"The quotation marks from line {end + 1} on do not pair up ({error}). Close the "
                'quoted text there, and write a mark inside it as "".'
            ) from error

    def _record_texts(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the number and the lines of each record."""
        lines = self._text.lines()
        for number, line in enumerate(lines, 1):
            yield number, [line, *islice(lines, self._n_lines.get(number, 1) - 1)]

    def _refuse_swallowed_rows(self, landmark: str) -> None:
        """Catch two stray quotation marks, which make one cell of all the rows between them."""
        if not (found := matching(self.table.names, landmark)):
            return
        labels = set(map(label_shape, as_text(self.table.columns[found[0]]).levels)) - {""}
        suspects = {
            number: len(lines)
            for number, lines in self._record_texts()
            if len(lines) > 1
            and are_rows(lines, self._dialect, len(self.table.names), found[0], labels)
        }
        for number, n_lines in suspects.items():
            # Among many true line breaks, two lines may look like rows by chance.
            if n_lines > 2 or len(suspects) == len(self._n_lines):
                raise UnevenRowError(
                    f"A quotation mark in row {number} makes one cell of {n_lines} lines that each "
                    'look like a row. Remove it, or quote that cell and write the mark as "".'
                )

    def _write(self, path: Path, changes: Changes) -> None:
        numbers, width = self.row_numbers, len(self.table.names)
        dropped = {numbers[row] for row in changes.dropped.tolist()}
        edits = {
            numbers[row]: {at: self.text(at, new) for at, new in cells.items()}
            for row, cells in changes.cells.items()
        }
        added = self._added_fields(changes) if changes.added else None
        with self._text.create_copy(path) as copy:
            for number, lines in self._record_texts():
                text, fields = "".join(lines), edits.get(number, {})
                if added is not None:
                    fields = fields | dict(enumerate(next(added, ()), width))
                if number not in dropped:
                    copy.write(self._rewrite(text, fields) if fields else text)

    def _added_fields(self, changes: Changes) -> Iterator[list[str]]:
        """Yield the new fields of each record in turn."""
        beside = {number: [""] * len(changes.added) for number in self._grid.others}
        beside |= {number: list(changes.added) for number in self._grid.headers}
        decimal = "." if self._dialect.separator == "," else self._decimal
        previous = 0
        for number, *values in zip(self.row_numbers, *changes.added.values(), strict=True):
            yield from (beside.get(other, []) for other in range(previous + 1, number))
            yield [
                each if isinstance(each, str) else write_added(each).replace(".", decimal)
                for each in values
            ]
            previous = number
        yield from (beside.get(n, []) for n in range(previous + 1, max(beside, default=0) + 1))

    def _rewrite(self, record: str, new_fields: Mapping[int, str]) -> str:
        separator, quoting = self._dialect
        body = record.rstrip("\r\n")
        if quoting and '"' in body:
            mark = re.escape(separator)
            fields = re.findall(f'( *"[^"]*(?:""[^"]*)*"|[^{mark}]*){mark}', body + separator)
        else:
            fields = body.split(separator)
        if len(fields) == 1:  # a note, which a new column must not turn into a row
            return record
        fields += [""] * (max(new_fields) + 1 - len(fields))
        for column, text in new_fields.items():
            old = fields[column].lstrip(" ")
            breaks_row = separator in text or "\n" in text or "\r" in text
            if quoting and (breaks_row or old.startswith('"') or '"' in text):
                text = '"' + text.replace('"', '""') + '"'
            elif breaks_row:
                raise InputError(
                    f"{text!r} has a tab or a line break, which this file cannot hold. Remove it."
                )
            # Padding before a field is the file's style; stray spaces after it were the label's.
            fields[column] = fields[column].removesuffix(old) + text
        return separator.join(fields) + record[len(body) :]
