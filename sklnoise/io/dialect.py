"""How delimited text splits into fields. The standard library splits; the target decides."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from sklnoise._core.errors import InputError, OptionError
from sklnoise.io.grid import N_LEADING_ROWS, find_header
from sklnoise.io.source import ReadOptions

_SEPARATORS = {",": "','", ";": "';'", "\t": "tab", "|": "'|'"}
_N_LEADING_LINES = 2000


class Dialect(NamedTuple):
    """A separator, and whether quotation marks enclose text or are characters like any other."""

    separator: str
    quoting: bool = True

    def reader(self, lines: Iterable[str], *, strict: bool = True) -> Any:
        """Return a `csv.reader`."""
        csv.field_size_limit(2**31 - 1)
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoting else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )


def choose_separator(lines: Iterator[str], options: ReadOptions, suffix: str) -> str:
    """Return the separator that shows the target; of several, the one that gives even rows."""
    if options.separator is not None:
        separator = "\t" if options.separator in ("tab", r"\t") else options.separator
        if len(separator) != 1 or separator in ' "\r\n':
            raise OptionError("--separator takes 'tab' or one punctuation mark.")
        return separator
    top = list(islice(lines, _N_LEADING_LINES))
    fits = {mark: _fit(Dialect(mark).reader(top, strict=False), options) for mark in _SEPARATORS}
    best = [mark for mark in fits if fits[mark] == max(fits.values())]
    if "\t" in best and suffix == ".tsv":
        return "\t"
    shows_target, _ = fits[best[0]]
    if len(best) > 1 and shows_target:
        raise InputError(
            f"The file splits evenly at {' and at '.join(_SEPARATORS[mark] for mark in best)}. "
            "Name the right one with --separator."
        )
    return best[0]  # if it does not show the target, it still serves to list the nearest names


def _fit(reader: Iterator[list[str]], options: ReadOptions) -> tuple[bool, float]:
    """Tell whether the target shows, and which share of the records has the table's width."""
    head = list(islice(reader, N_LEADING_ROWS))
    widths = [len(record) for record in head if "".join(record).strip()]
    if not (split := Counter(width for width in widths if width > 1)):
        return False, 0
    width, n_even = split.most_common(1)[0]
    if options.has_header:
        header = find_header(head, options.landmark)
        shows_target = header is not None and len(head[header]) > 1
        n_even = split[len(head[header])] if header is not None and shows_target else n_even
    else:
        shows_target = options.landmark.strip() in map(str, range(width))
    return shows_target, n_even / len(widths)


def are_rows(
    lines: Sequence[str], dialect: Dialect, width: int, target: int, labels: Collection[str]
) -> bool:
    """Tell whether the lines of one record would each be a labelled row, but for stray quotes."""
    n_labelled = 0
    for line in filter(str.strip, lines):
        readings = [next(dialect.reader([line], strict=False)), line.split(dialect.separator)]
        if not (whole := [fields for fields in readings if len(fields) == width]):
            return False
        n_labelled += label_shape(whole[0][target]) in labels
    return 2 * n_labelled > len(lines)


def label_shape(cell: str) -> str:
    """Return what a cell shares with others of its kind: its text, with all numbers alike."""
    text = cell.strip(' "\r\n')
    return "0" if text.strip("-+").replace(".", "").replace(",", "").isdigit() else text
