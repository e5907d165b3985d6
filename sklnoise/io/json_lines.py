"""JSON Lines. A copy is the input's own text, with only the changed values written anew."""

import json
import re
from array import array
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from sklnoise._core.encoding import Column, Table, Text, read_column
from sklnoise._core.errors import InputError
from sklnoise.io.limits import check_shape
from sklnoise.io.numerals import is_plain_number, write_added
from sklnoise.io.source import Changes, ReadOptions, SameAs, Source, Value
from sklnoise.io.storage import TextFile

_BLOCK = 512
_PUNCTUATION = re.compile(r"\s*[{:,]\s*")
_DECODER = json.JSONDecoder()


class JsonLinesFile(Source):
    """An object on each line, whose keys name the columns. Rows are numbered as lines are."""

    def _read(self, options: ReadOptions) -> None:
        self._text = TextFile(self._file, options.encoding)
        self.row_numbers, self.notes = array("q"), []
        blocks: dict[str, list[Any]] = {}
        objects, n_rows = self._objects(self.row_numbers), 0
        while rows := list(islice(objects, _BLOCK)):
            new = [key for key in dict.fromkeys(chain.from_iterable(rows)) if key not in blocks]
            check_shape(n_rows + len(rows), len(blocks) + len(new))
            blocks |= {key: [np.broadcast_to(np.array(None), n_rows)] for key in new}
            for key, column in blocks.items():
                column.append(_as_block([row.get(key) for row in rows]))
            n_rows += len(rows)
        if not n_rows:
            raise InputError("The file is empty.")
        names = list(blocks)
        self.table = Table(names, [_as_column(blocks.pop(name)) for name in names], n_rows)

    def _objects(self, numbers: array[int]) -> Iterator[dict[str, Any]]:
        for number, line in enumerate(self._text.lines(), 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)
                raise InputError(
                    f"Line {number} is not JSON ({cause}). Write one whole object on each line."
                ) from error
            if not isinstance(row, dict):
                raise InputError(
                    f'Line {number} is not a JSON object. Write each row as {{"column": value}} '
                    "on a line of its own."
                )
            numbers.append(number)
            yield row

    def _write(self, path: Path, changes: Changes) -> None:
        names, dropped = self.table.names, set(changes.dropped.tolist())
        examples = self._read_examples(changes)
        with self._text.create_copy(path) as copy:
            for row, line in self._lines():
                if row is None:
                    copy.write(line)
                elif row not in dropped:
                    values = {
                        names[at]: self._as_json(at, new, examples)
                        for at, new in changes.cells.get(row, {}).items()
                    }
                    added = {n: _added_as_json(v[row]) for n, v in changes.added.items()}
                    copy.write(_rewrite(line, values, added) if values or added else line)

    def _lines(self) -> Iterator[tuple[int | None, str]]:
        """Yield each line, with its row unless it is empty."""
        rows = iter(range(self.table.n_rows))
        return ((next(rows) if line.strip() else None, line) for line in self._text.lines())

    def _read_examples(self, changes: Changes) -> dict[int | None, dict[str, str]]:
        """Return the values, as written, of the rows that others are to be the same as."""
        values = (new for cells in changes.cells.values() for new in cells.values())
        wanted = {new.row for new in values if isinstance(new, SameAs)}
        return {
            row: {key: line[span] for key, span in _find_values(line).items()}
            for row, line in self._lines()
            if row in wanted
        }

    def _as_json(self, at: int, new: Value, examples: Mapping[Any, Mapping[str, str]]) -> str:
        if isinstance(new, SameAs):
            return examples[new.row].get(self.table.names[at], "null")
        if (
            isinstance(new, str)
            and is_plain_number(new)
            and not isinstance(self.table.columns[at], Text)
        ):
            return new
        if isinstance(new, str | list):
            return json.dumps(new, ensure_ascii=False)
        if isinstance(self.table.columns[at], Text):
            return json.dumps(self.text(at, new), ensure_ascii=False)
        return json.dumps(self._notation(at).round(new))


def _added_as_json(value: str | float) -> str:
    if isinstance(value, str):
        return json.dumps(value or None, ensure_ascii=False)
    return write_added(value) or "null"


def _as_block(cells: list[Any]) -> np.ndarray:
    """Keep numbers, and vectors of them, without a Python object for each."""
    kinds = set(map(type, cells))
    if kinds == {float} or (kinds == {int} and max(map(abs, cells)) < 2**63):
        return np.array(cells)
    if list in kinds:
        cells = [np.array(cell) if _is_vector(cell) else cell for cell in cells]
    return np.fromiter(cells, object, len(cells))


def _is_vector(cell: Any) -> bool:
    return isinstance(cell, list) and set(map(type, cell)) == {float}


def _as_column(blocks: list[np.ndarray]) -> Column:
    cells = np.concatenate([block for block in blocks if len(block)], dtype=object)
    kinds = set(map(type, cells))
    if kinds & {int, float} and kinds <= {int, float, type(None)}:
        largest = max((abs(cell) for cell in cells if type(cell) is int), default=0)
        if kinds == {int} and largest < 2**63:
            return cells.astype(np.int64)
        if largest <= 2**53:  # longer whole numbers are codes, which a float would merge
            numbers = cells.astype(float)
            return np.where(np.isinf(numbers), np.nan, numbers)  # as in delimited text
    return read_column(cells)


def _find_values(line: str) -> dict[str, slice]:
    """Return where the value of each key stands in a valid line."""
    spans, at = {}, 0
    while (gap := _PUNCTUATION.match(line, at)) and line[gap.end()] == '"':
        key, at = _DECODER.raw_decode(line, gap.end())
        colon = _PUNCTUATION.match(line, at)
        assert colon is not None
        _, at = _DECODER.raw_decode(line, colon.end())
        spans[key] = slice(colon.end(), at)
    return spans


def _rewrite(line: str, values: Mapping[str, str], added: Mapping[str, str]) -> str:
    spans = _find_values(line) if values else {}
    for key in sorted(values.keys() & spans, key=lambda key: -spans[key].start):
        line = line[: spans[key].start] + values[key] + line[spans[key].stop :]
    end, space = line.rindex("}"), " " * ('": ' in line)
    body = line[:end].rstrip()
    for key, value in {**values, **added}.items():
        if key not in spans:
            comma = "" if body.endswith("{") else f",{space}"
            body += f"{comma}{json.dumps(key, ensure_ascii=False)}:{space}{value}"
    return body + line[len(line[:end].rstrip()) :]
