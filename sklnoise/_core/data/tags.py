"""A target with any number of tags a row: a 0/1 matrix, a column a tag, or a list in each cell."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from sklnoise._core.containers import with_tags
from sklnoise._core.data.classes import read_as_text
from sklnoise._core.data.result import Result
from sklnoise._core.data.spelling import blank_note, count_variants, label_key, usual_spellings
from sklnoise._core.data.target import Answers, Cells, Edit, SameAs, Target, TargetOptions
from sklnoise._core.encoding import Column, Table, is_table, read_column, read_table
from sklnoise._core.encoding.parsing import fold
from sklnoise._core.encoding.table import Text, as_text
from sklnoise._core.errors import InputError
from sklnoise._core.grouping import one_hot
from sklnoise._core.labels import (
    as_array,
    check_cells,
    find_missing,
    is_missing,
    is_multilabel,
    read_tags,
)
from sklnoise._core.validation import check_one_per_row

STATES = ("absent", "present")
_PRESENT = frozenset({"1", "yes", "y", "t", "x"})
_ABSENT = frozenset({"0", "-1", "no", "n", "f"})


def holds_tags(y: Any, options: TargetOptions) -> bool:
    """Tell tags, in any of their forms, from one label a row."""
    if options.raw and (options.tag_separator or _lists(y) is not None):
        return True
    return _has_several_columns(y)


@dataclass(frozen=True, eq=False)
class Tags(Target):
    """`codes` is a boolean matrix with a column for each of `names`."""

    kind = "tags"
    noun = "tag cell"

    dtype: np.dtype
    """That of the caller's matrix."""

    @classmethod
    def read(cls, y: Any, X: Any, n_rows: int, options: TargetOptions) -> Tags:
        if options.raw and (lists := _lists(y)) is not None:
            return TagLists.of(lists, n_rows, options)
        if options.raw and options.tag_separator:
            if _has_several_columns(y):
                raise InputError("A tag separator applies to one target column, not to several.")
            return TagLists.of(read_as_text(y), n_rows, options)
        if options.raw and is_table(y):
            return _read_columns(read_table(y), n_rows, options.blank)
        present, dtype = read_tags(y, n_rows)
        names = np.arange(present.shape[1])
        if is_table(y):
            names = np.fromiter(nw.from_native(y).columns, dtype=object)
        return cls(present, names, np.arange(n_rows), n_rows, dtype)

    def read_batch(self, y: Any, n_rows: int, options: TargetOptions) -> Any:
        batch = Tags.read(y, None, n_rows, options)
        if isinstance(batch, TagLists):
            return batch.following(self)
        self._check_names(batch.names, "Y")
        return replace(batch, names=self.names, n_fitted_names=len(self.names))

    def known_part(self, batch: Self) -> tuple[np.ndarray, Self]:
        known = replace(batch, codes=batch.codes[:, : len(self.names)], names=self.names)
        return np.arange(len(batch.codes)), known

    def read_answers(self, reviewed: Any) -> tuple[Self, Answers]:
        cells = self._answer_cells(reviewed)[self.rows]
        known = ~find_missing(cells)
        if not np.isin(values := cells[known].tolist(), (0, 1)).all():
            raise InputError(
                "reviewed must hold 1 where a row has a tag, 0 where it has not, and None or NaN "
                "where nobody checked."
            )
        codes = self.codes.copy()
        codes[known] = values
        return self, Answers(known, codes)

    def check_variety(self) -> None:
        if len(self.names) < 2 or not len(self.codes):
            raise InputError(
                f"The target holds {len(self.names)} different tags in {len(self.codes)} labelled "
                "rows, and needs two tags or more."
            )

    def decode(self, codes: np.ndarray) -> np.ndarray:
        return codes.astype(self.dtype)

    def write(self, y: Any, codes: np.ndarray) -> Any:
        return with_tags(y, self.decode(codes))

    def edits(self, columns: Table, codes: np.ndarray, unify_spelling: bool) -> Iterator[Edit]:
        for column, (old, new) in enumerate(zip(self.codes.T, codes.T, strict=True)):
            examples = [self.rows[old == value][:1] for value in (False, True)]
            for at in np.flatnonzero(old != new).tolist():
                if not len(example := examples[int(new[at])]):
                    name = columns.names[column]
                    raise InputError(f"Column {name!r} has one value only. Edit it in the file.")
                yield Edit(int(self.rows[at]), column, SameAs(int(example[0])))

    def indicators(self, codes: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array(codes).astype(np.float32)

    def alternatives(
        self, cells: Cells, result: Result, support: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        return ~self.codes[cells]

    def title(self, code: Any) -> str:
        return STATES[int(code)]

    def code_of(self, text: str) -> bool | None:
        return dict(zip(STATES, (False, True), strict=True)).get(label_key(text))

    def spare(self, result: Result) -> np.ndarray:
        flagged = result.flagged.copy()
        for cell in _last_holders(flagged, result.score, self.codes):
            flagged[cell] = False
        return flagged

    def by_row(self, flagged: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        row_flagged = np.count_nonzero(flagged, axis=1) > 0
        row_score = np.where(flagged, score, 0.0).max(axis=1)
        across_columns = np.broadcast_to(row_score[:, None], flagged.shape)
        for row, _ in _last_holders(row_flagged[:, None], across_columns, self.codes):
            row_flagged[row] = False
        return row_flagged, row_score

    def part_of(self, cell: tuple[int, ...]) -> Any:
        return self.titles[cell[1]]

    def label_of(self, row: int) -> tuple[Any, ...]:
        return tuple(self.names[self.codes[row]].tolist())

    def _check_names(self, found: np.ndarray, what: str) -> None:
        both_named = found.dtype == self.names.dtype == object
        if len(found) != len(self.names) or (both_named and (found != self.names).any()):
            raise InputError(
                f"{what} must have the {len(self.names)} fitted tags in their order, beginning "
                f"{self.titles[:5]}. It has {len(found)}, beginning {found[:5].tolist()}."
            )

    def _answer_cells(self, reviewed: Any) -> np.ndarray:
        """Return a matrix, from one or from a sequence that has a whole row or nothing in each."""
        if sparse.issparse(reviewed):
            raise InputError("reviewed cannot be sparse: it needs NaN where nobody checked.")
        if is_table(reviewed):
            self._check_names(np.fromiter(nw.from_native(reviewed).columns, object), "reviewed")
        if len(getattr(reviewed, "shape", ())) == 2:
            cells = as_array(reviewed, "reviewed")
        else:
            cells = np.full((len(reviewed), len(self.names)), None)
            for row, answer in enumerate(reviewed):
                if isinstance(answer, list | tuple | set | np.ndarray):
                    cells[row] = self._answer_row(list(answer))
                elif not is_missing(answer):
                    cells[row] = self._answer_row([answer])
        check_one_per_row("reviewed", cells, self.n_rows)
        self._check_names(np.arange(cells.shape[1]), "reviewed")
        return cells

    def _answer_row(self, answer: list[Any]) -> list[Any]:
        if not all(isinstance(tag, str) for tag in answer):
            self._check_names(np.arange(len(answer)), "Each row of reviewed")
            return answer
        keys, named = [label_key(str(t)) for t in self.titles], set(map(label_key, answer))
        if unknown := sorted(named - set(keys)):
            raise InputError(f"reviewed names the tag {unknown[0]!r}, which the target has not.")
        return [key in named for key in keys]


@dataclass(frozen=True, eq=False)
class TagLists(Tags):
    """Tags that came as a list, or as divided text, in each cell of one column."""

    separator: str | None

    @classmethod
    def of(cls, column: Column, n_rows: int, options: TargetOptions) -> Self:
        """Read the column. An empty cell has no tags, and one marked as blank is not labelled."""
        check_one_per_row("y", column, n_rows)
        lists, rows, notes = _split(column, options.tag_separator), np.arange(n_rows), ()
        if isinstance(column, Text):
            blank = options.blank - {""}
            rows = rows[~np.array([fold(level) in blank for level in column.levels])[column.codes]]
            counts = dict(zip(column.levels, column.counts().tolist(), strict=True))
            lists, notes = [lists[row] for row in rows], blank_note(counts, blank)  # type: ignore[assignment]
        counts = Counter(tag for tags in lists for tag in tags)
        usual = usual_spellings(counts)
        names = sorted(set(usual.values()))
        check_cells(len(lists), len(names), "tags")
        column_of = {name: at for at, name in enumerate(names)}
        present = np.zeros((len(lists), len(names)), dtype=bool)
        holders = np.repeat(np.arange(len(lists)), list(map(len, lists)))
        present[holders, [column_of[usual[tag]] for tags in lists for tag in tags]] = True
        return cls(
            *(present, np.array(names, dtype=object), rows, n_rows),
            *(np.dtype(np.int8), options.tag_separator),
            spellings=count_variants(usual, counts),
            notes=notes,
        )

    def following(self, fitted: Tags) -> Self:
        """Return these lists with a column for each fitted tag, and then one for each new tag."""
        columns, n_fitted = fitted.find(self.names), len(fitted.names)
        is_new = columns < 0
        columns[is_new] = n_fitted + np.arange(is_new.sum())
        names = np.r_[fitted.names.astype(object), self.names[is_new]]
        names[columns] = self.names  # as this file spells them
        codes = self.codes @ one_hot(columns, len(names)) > 0
        return replace(self, codes=codes, names=names, n_fitted_names=n_fitted)

    def edits(self, columns: Table, codes: np.ndarray, unify_spelling: bool) -> Iterator[Edit]:
        column, separator, names = columns.columns[0], self.separator, self.names.tolist()
        is_text = not _is_of_lists(column)
        if is_text and any(f"{separator} " in each for each in as_text(column).levels):
            separator = f"{separator} "
        usual = {way: name for name, ways in self.spellings.items() for way in ways}
        index_of = {name: at for at, name in enumerate(names)}
        changed, lists = (codes != self.codes).any(axis=1), _split(column, self.separator)
        for at, row in enumerate(self.rows.tolist()):
            old = [tag for tag in lists[row] if usual.get(tag, tag) in index_of]  # not "NA"
            if changed[at] or (unify_spelling and not usual.keys().isdisjoint(old)):
                new = [tag for tag in old if codes[at, index_of[usual.get(tag, tag)]]]
                new = [usual.get(tag, tag) for tag in new] if unify_spelling else new
                new += [names[tag] for tag in np.flatnonzero(codes[at] & ~self.codes[at])]
                if new != old:
                    yield Edit(row, 0, str(separator).join(new) if is_text else new)


def _has_several_columns(y: Any) -> bool:
    return len(y.names) > 1 if isinstance(y, Table) else is_multilabel(y)


def _is_of_lists(column: Column) -> bool:
    return isinstance(column, np.ndarray) and column.dtype == object


def _lists(y: Any) -> Any:
    """Return y as a column of lists, if it is one and no 0/1 matrix."""
    if isinstance(y, list):
        lists = [cell for cell in y if isinstance(cell, list | tuple | set | np.ndarray)]
        is_matrix = len(lists) == len(y) and len(set(map(len, lists))) == 1
        if is_matrix and (len(y[0]) == 1 or all(tag in (0, 1) for tags in y for tag in tags)):
            return None
        return np.fromiter(y, object, len(y)) if lists else None
    if is_table(y):
        columns = read_table(y).columns
    else:
        columns = [read_column(y)] if len(np.shape(y)) == 1 else []
    return columns[0] if len(columns) == 1 and _is_of_lists(columns[0]) else None


def _split(column: Any, separator: str | None) -> list[list[str]]:
    if _is_of_lists(column):
        lists = ([cell] if cell is None or np.isscalar(cell) else cell for cell in column)
        return [[str(tag).strip() for tag in tags if tag not in (None, "")] for tags in lists]
    text = as_text(column)
    tags = [[t.strip() for t in level.split(separator) if t.strip()] for level in text.levels]
    return [tags[code] for code in text.codes.tolist()]


def _read_columns(table: Table, n_rows: int, blank: frozenset[str]) -> Tags:
    check_one_per_row("y", range(table.n_rows), n_rows)
    present, unlabelled, counts = [], np.zeros(n_rows, dtype=bool), Counter[str]()
    for name, column in zip(table.names, table.columns, strict=True):
        text = as_text(column)
        counts.update(dict(zip(text.levels, text.counts().tolist(), strict=True)))
        keys = np.array(["" if fold(each) in blank else label_key(each) for each in text.levels])
        if other := sorted(set(keys.tolist()) - _PRESENT - _ABSENT - {""}):
            raise InputError(
                f"With several targets each is a tag, written as 0/1, no/yes or false/true, and "
                f"column {name!r} holds {other[0]!r}. Review columns of classes one at a time."
            )
        if {"0", "-1"} <= set(keys) or ("" in keys and _ABSENT.isdisjoint(keys)):
            raise InputError(
                f"In column {name!r} it is unclear which rows lack the tag and which are not "
                "labelled. Write 0 where the tag is absent, and leave unlabelled rows blank."
            )
        present.append(np.isin(keys, list(_PRESENT))[text.codes])
        unlabelled |= (keys == "")[text.codes]
    rows, names = np.flatnonzero(~unlabelled), np.fromiter(table.names, dtype=object)
    codes = np.column_stack(present)[rows]
    return Tags(codes, names, rows, n_rows, np.dtype(np.int8), notes=blank_note(counts, blank))


def _last_holders(
    flagged: np.ndarray, score: np.ndarray, present: np.ndarray
) -> list[tuple[int, int]]:
    """Return the (row, column) cells to unflag so that no column loses all its ones or zeros."""
    spared = []
    for holders in (present, ~present):
        for column in np.flatnonzero(holders.any(axis=0) & ~(holders & ~flagged).any(axis=0)):
            rows = np.flatnonzero(holders[:, column])
            spared.append((int(rows[score[rows, column].argmin()]), int(column)))
    return spared
