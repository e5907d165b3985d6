"""One Parquet file, through pyarrow."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from sklnoise._core.encoding import Column, Table, Text, read_column
from sklnoise._core.errors import InputError, require
from sklnoise.io.limits import MAX_UNPACKED_BYTES, check_bytes, check_shape
from sklnoise.io.source import Changes, ReadOptions, SameAs, Source, Value

_BATCH_BYTES, _BATCH_ROWS = 64 * 2**20, 2**20
_TEXT_TYPES = {
    *("string", "large_string", "string_view"),
    *("binary", "large_binary", "binary_view"),
}


class ParquetFile(Source):
    """A file whose rows are numbered from 1."""

    def _read(self, options: ReadOptions) -> None:
        self._arrow = require("pyarrow", "parquet", "Parquet files")
        self._parquet = require("pyarrow.parquet", "parquet", "Parquet files")
        # INT96 dates such as 9999-12-31 would wrap around in nanoseconds.
        self.table = self._read_table("us")
        self.row_numbers, self.notes = range(1, self.table.n_rows + 1), []

    def fingerprinted_columns(self) -> list[Column]:
        with self._open() as file:
            has_int96 = any(leaf.physical_type == "INT96" for leaf in file.schema)
        return (self._read_table("ns") if has_int96 else self.table).columns

    @contextmanager
    def _open(self, **options: Any) -> Iterator[Any]:
        with self._file.open() as content, self._parquet.ParquetFile(content, **options) as file:
            yield file

    def _read_table(self, time_unit: str) -> Table:
        from sklnoise.io.parquet_copy import without_views

        try:
            with self._open() as file:
                schema, footer = file.schema_arrow, file.metadata
            if not footer.num_rows:
                raise InputError("The file has no rows.")
            check_shape(footer.num_rows, footer.num_columns)
            groups = list(map(footer.row_group, range(footer.num_row_groups)))
            size = sum(group.total_byte_size for group in groups)
            check_bytes(self._file.path, size, MAX_UNPACKED_BYTES)
            coded = _text_to_read_as_codes(schema, groups)
            with self._open(read_dictionary=coded, coerce_int96_timestamp_unit=time_unit) as file:
                data = file.read(use_threads=False)
        except MemoryError:
            raise
        except (self._arrow.ArrowException, OSError) as error:
            message = f"{self._file.path} is not a readable Parquet file: {error}"
            raise InputError(message) from error
        columns = [
            _as_text(column) if name in coded else read_column(without_views(column))
            for name, column in zip(data.column_names, data.columns, strict=True)
        ]
        return Table(data.column_names, columns, data.num_rows)

    def _write(self, path: Path, changes: Changes) -> None:
        from sklnoise.io.parquet_copy import Storage

        storage = Storage.of(self._open)
        with self._open(coerce_int96_timestamp_unit=storage.time_unit) as file:
            batches = self._changed_batches(file, changes)
            first = next(batches)
            with storage.writer(path, first.schema) as writer:
                for batch in chain([first], batches):
                    writer.write_table(batch)

    def _changed_batches(self, file: Any, changes: Changes) -> Iterator[Any]:
        from sklnoise.io.parquet_copy import range_index, take_rows, with_index_column

        edited = {}
        for at in {column for cells in changes.cells.values() for column in cells}:
            edits = {row: cells[at] for row, cells in changes.cells.items() if at in cells}
            column = file.read([self.table.names[at]], use_threads=False).column(0)
            edited[at] = self._edited(at, column, edits)
        kept = np.ones(self.table.n_rows, bool)
        kept[changes.dropped] = False
        index = None if kept.all() else range_index(file.schema_arrow, len(kept))
        if index and (index["name"], index["start"], index["step"]) == (None, 0, 1):
            index = None  # it only counts the rows

        start = 0
        for batch in file.iter_batches(self._batch_rows(), use_threads=False):
            data, rows = self._arrow.table(batch), slice(start, start + len(batch))
            for at, column in edited.items():
                data = data.set_column(at, data.field(at), column[rows])
            for name, values in changes.added.items():
                data = data.append_column(name, self._as_array(values[rows]))
            if index:
                data = with_index_column(data, index, start)
            yield data if kept[rows].all() else take_rows(data, np.flatnonzero(kept[rows]))
            start = rows.stop

    def _as_array(self, values: np.ndarray) -> Any:
        if values.dtype == object:
            return self._arrow.array(values, self._arrow.string(), mask=values == "")
        return self._arrow.array(values, from_pandas=True)

    def _batch_rows(self) -> int:
        """A text that is stored once takes memory in every row that holds it."""
        texts = (column for column in self.table.columns if isinstance(column, Text))
        size = sum(int(text.counts() @ list(map(len, text.levels))) for text in texts)
        row_bytes = size // self.table.n_rows + 8 * len(self.table.names)
        return min(_BATCH_BYTES // row_bytes + 1, _BATCH_ROWS)

    def _edited(self, at: int, column: Any, edits: Mapping[int, Value]) -> Any:
        from sklnoise.io.parquet_copy import with_cells

        same_as, written = {}, {}
        for row, new in edits.items():
            if isinstance(new, SameAs):
                same_as[row] = new.row
            else:
                written[row] = self._as_stored(at, column.type, new)
        try:
            return with_cells(column, list(written), list(written.values()), same_as)
        except (self._arrow.ArrowInvalid, self._arrow.ArrowNotImplementedError) as error:
            raise InputError(
                f"Column {self.table.names[at]!r} has the type {column.type}, which cannot hold "
                f"a new value ({error}). Choose another value, or change the type."
            ) from error

    def _as_stored(self, at: int, kind: Any, new: str | list[str] | float) -> Any:
        if isinstance(new, str | list):
            return new
        if isinstance(self.table.columns[at], Text):
            return self.text(at, new)
        if self._arrow.types.is_decimal(kind):
            return Decimal(f"{new:.{max(kind.scale, 0)}f}")
        return self._notation(at).round(new)


def _text_to_read_as_codes(schema: Any, groups: list[Any]) -> set[str]:
    """Return the text columns that pyarrow can read without a copy of the text in each row."""
    chunks = (group.column(at) for group in groups for at in range(group.num_columns))
    unable = {c.path_in_schema for c in chunks if any("DELTA" in each for each in c.encodings)}
    unable |= {name for name in schema.names if len(schema.get_all_field_indices(name)) > 1}
    return {field.name for field in schema if str(field.type) in _TEXT_TYPES} - unable


def _as_text(column: Any) -> Text:
    """Return a dictionary column as `read_column` would its values: levels in order of use."""
    whole = column.combine_chunks()
    levels = Text.of([*whole.dictionary.to_pylist(), ""])
    codes = levels.codes[whole.indices.fill_null(len(whole.dictionary)).to_numpy()]
    used, first_rows, codes = np.unique(codes, return_index=True, return_inverse=True)
    order = np.argsort(first_rows)
    return Text(np.argsort(order)[codes], [levels.levels[code] for code in used[order].tolist()])
