"""A target with one class a row."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from sklnoise._core.containers import take_rows, with_labels_of, with_values
from sklnoise._core.data.result import Result
from sklnoise._core.data.spelling import (
    FeatureTest,
    blank_note,
    count_variants,
    label_key,
    usual_spellings,
)
from sklnoise._core.data.target import Answers, Cells, Edit, SameAs, Target, TargetOptions
from sklnoise._core.encoding import Table, Text, read_column
from sklnoise._core.encoding.parsing import fold, parse_numbers
from sklnoise._core.encoding.table import as_text
from sklnoise._core.errors import InputError
from sklnoise._core.grouping import first_rows, one_hot
from sklnoise._core.labels import (
    as_array,
    find_missing,
    is_multilabel,
    read_labels,
    refuse_missing,
    unbox,
)
from sklnoise._core.validation import check_one_per_row

_FEW_CLASSES = 20
_FEW_NUMBERS = 50


class AmbiguousTargetError(InputError):
    """One column could hold classes or delimited tags."""

    def __init__(self, example: str, separator: str) -> None:
        self.cause = f"Labels such as {example!r} look like several tags."
        self.separator = separator
        super().__init__(
            f"{self.cause} Pass tag_separator={separator!r} if they are, or tag_separator='' if "
            "each whole cell is one class."
        )


@dataclass(frozen=True, eq=False)
class Classes(Target):
    """`codes` indexes `names`, which are sorted."""

    kind = "classes"
    exclusive = True

    examples: np.ndarray
    """For each class, a row of the caller's that holds its usual spelling; -1 if none has it."""

    @classmethod
    def read(cls, y: Any, X: Any, n_rows: int, options: TargetOptions) -> Classes:
        codes, levels = _raw_levels(y, n_rows) if options.raw else read_labels(y, n_rows, 1)
        if not isinstance(levels[0], str):
            target = cls(codes, levels, np.arange(n_rows), n_rows, first_rows(codes))
            return replace(target, notes=target._doubts(options))
        if options.tag_separator is None:
            _refuse_delimited(levels.tolist())
        target = cls._merge_spellings(codes, levels, X, options.blank)
        if not options.raw:
            refuse_missing(target.spread(np.zeros(len(target.rows)), np.nan), kinds="a blank")
        elif not isinstance(y, Table):
            target = target._with_own_numbers(y)
        return replace(target, notes=target.notes + target._doubts(options))

    def read_batch(self, y: Any, n_rows: int, options: TargetOptions) -> Self:
        if not options.raw:
            if is_multilabel(y):
                raise InputError("y should have one label a row, as it had when fitting.")
            refuse_missing(as_array(y))
        levels, texts = _raw_levels(y, n_rows)
        is_blank = np.array([not t.strip() or fold(t) in options.blank for t in texts])
        is_new = ~is_blank & (self.find(texts) < 0)
        firsts = first_rows(levels)
        new = texts[is_new]
        if is_new.any() and not isinstance(y, Table):
            new = as_array(y).ravel()[firsts[is_new]].astype(object)
        batch = replace(self, n_fitted_names=len(self.names), notes=())._with_batch_names(new)
        code_of = np.where(is_blank & options.raw, -1, batch.find(texts))
        if not options.raw:
            refuse_missing(np.where(is_blank, np.nan, 0)[levels], kinds="a blank")
        rows = np.flatnonzero(code_of[levels] >= 0)
        examples = np.full(len(batch.names), -1)
        for level in np.argsort(np.bincount(levels), kind="stable"):  # the commonest goes last
            if code_of[level] >= 0:
                examples[code_of[level]] = firsts[level]
        counts = dict(zip(texts.tolist(), np.bincount(levels).tolist(), strict=True))
        return replace(
            batch,
            codes=code_of[levels][rows],
            rows=rows,
            n_rows=n_rows,
            examples=examples,
            notes=blank_note(counts, options.blank),
        )

    def read_answers(self, reviewed: Any) -> tuple[Self, Answers]:
        values = as_array(reviewed, "reviewed")
        if values.ndim != 1 and values.shape[1:] != (1,):
            raise InputError(f"reviewed must hold one label a row; got shape {values.shape}.")
        check_one_per_row("reviewed", values, self.n_rows)
        values = values.ravel()[self.rows]
        known = ~find_missing(values)
        known[known] = [not isinstance(each, str) or bool(each.strip()) for each in values[known]]
        answered = values[known].astype(object)
        target = self._with_names(answered[self.find(answered) < 0])
        codes = target.codes.copy()
        codes[known] = target.find(answered)
        return target, Answers(known, codes)

    def with_labels(self, texts: list[str]) -> Self:
        return self._with_names(np.array(texts, dtype=object))

    def sizes(self) -> np.ndarray:
        """Count the rows of each class."""
        return np.bincount(self.codes, minlength=len(self.names))

    def as_numbers(self) -> np.ndarray:
        """Return the number that each class's name writes, with either decimal mark, or NaN."""
        return parse_numbers([str(title).replace(",", ".") for title in self.titles])

    def given_names(self) -> np.ndarray:
        return np.flatnonzero(self.sizes())

    def as_given(self, batch: Self | None = None) -> Self:
        given, batch = self.given_names(), batch or self
        codes = np.searchsorted(given, batch.codes)
        return replace(batch, codes=codes, names=self.names[given], examples=batch.examples[given])

    def known_part(self, batch: Self) -> tuple[np.ndarray, Self]:
        rows = np.flatnonzero(np.isin(batch.codes, self.given_names()))
        return rows, replace(batch.take(rows), names=self.names)

    def widen(self, result: Result) -> Result:
        given = self.given_names()
        if len(given) == len(self.names):
            return result
        columns = one_hot(given, len(self.names))
        proba, held_out = (p if p is None else p @ columns for p in (result.proba, result.held_out))
        return replace(result, codes=given[result.codes], proba=proba, held_out=held_out)

    def check_variety(self) -> None:
        if np.count_nonzero(self.sizes()) < 2:
            found = f"only one class ({self.label_of(0)!r})" if len(self.codes) else "no labels"
            raise InputError(
                f"The target has {found}, so no label can be told wrong. It needs rows of at "
                "least two classes."
            )

    def decode(self, codes: np.ndarray) -> np.ndarray:
        return self.names[codes]

    def write(self, y: Any, codes: np.ndarray) -> Any:
        sources = self.examples[codes]
        return (
            with_labels_of(y, sources) if sources.min() >= 0 else with_values(y, self.names[codes])
        )

    def edits(self, columns: Table, codes: np.ndarray, unify_spelling: bool) -> Iterator[Edit]:
        rewritten, sources = codes != self.codes, self.examples[codes]
        if unify_spelling:
            text = as_text(columns.columns[0])
            spelling = text.renamed(text.levels).codes
            rewritten |= spelling[self.rows] != spelling[sources]
        for at in np.flatnonzero(rewritten).tolist():
            value = SameAs(int(sources[at])) if sources[at] >= 0 else self.title(codes[at])
            yield Edit(int(self.rows[at]), 0, value)

    def indicators(self, codes: np.ndarray) -> sparse.csr_array:
        return one_hot(codes, len(self.names))

    def alternatives(
        self, cells: Cells, result: Result, support: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        rows = cells[0]
        suggested = result.codes[rows]
        kept = np.flatnonzero(suggested == self.codes[rows])
        scores = support(rows[kept]) if result.proba is None else result.proba[rows[kept]]
        scores[np.arange(len(kept)), suggested[kept]] = -1
        suggested[kept] = scores.argmax(axis=1)
        return suggested

    def title(self, code: Any) -> Any:
        name = self.names.item(code)
        return name.strip() if isinstance(name, str) else name

    def doubt(self, result: Result) -> np.ndarray:
        doubt = super().doubt(result)
        if result.proba is not None:
            changed = np.flatnonzero(result.codes != self.codes)
            doubt[changed] = 1 - result.proba[changed, result.codes[changed]]
        return doubt

    def spare(self, result: Result) -> np.ndarray:
        flagged = result.flagged.copy()
        n_unflagged = np.bincount(self.codes[~flagged], minlength=len(self.names))
        for code in np.flatnonzero((n_unflagged == 0) & (self.sizes() > 0)):
            rows = np.flatnonzero(self.codes == code)
            flagged[rows[result.score[rows].argmin()]] = False
        return flagged

    @classmethod
    def _merge_spellings(
        cls, codes: np.ndarray, levels: np.ndarray, X: Any, blank: frozenset[str]
    ) -> Classes:
        texts = levels.tolist()
        all_counts = dict(
            zip(texts, np.bincount(codes, minlength=len(texts)).tolist(), strict=True)
        )
        counts = {t: n for t, n in all_counts.items() if n and t.strip() and fold(t) not in blank}
        usual = usual_spellings(counts, FeatureTest(X, texts, codes))
        heads = [at for at, text in enumerate(texts) if usual.get(text) == text]
        heads.sort(key=texts.__getitem__)
        code_of = {texts[at]: code for code, at in enumerate(heads)}
        merged = np.array([code_of.get(usual.get(text, ""), -1) for text in texts])[codes]
        rows = np.flatnonzero(merged >= 0)
        return cls(
            merged[rows],
            levels[heads],
            rows,
            len(codes),
            first_rows(codes)[heads],
            spellings=count_variants(usual, counts),
            notes=blank_note(all_counts, blank),
        )

    def _with_own_numbers(self, y: Any) -> Self:
        """Name the classes by the caller's whole numbers or booleans, if y holds those."""
        own = unbox(as_array(take_rows(y, self.examples)).ravel().astype(object))
        if own.dtype.kind not in "biuf" or (own.astype(float) % 1).any():
            return self
        spellings = dict(zip(self.titles, own.tolist(), strict=True))
        spellings = {spellings[title]: ways for title, ways in self.spellings.items()}
        return replace(self, spellings=spellings)._sorted(own, self.examples)

    def _with_names(self, labels: np.ndarray) -> Self:
        """Add classes that no row has."""
        if not len(labels):
            return self
        if isinstance(self.title(0), str):
            counts = dict.fromkeys((str(label).strip() for label in labels), 1)
            new = np.array(sorted(set(usual_spellings(counts).values())), dtype=object)
            new = new.astype(str) if self.names.dtype.kind == "U" else new
        else:
            new = unbox(labels)
            if new.dtype.kind not in "biuf" or (new % 1).any():
                raise InputError(
                    f"reviewed has labels such as {labels[0]!r}, and y has {self.title(0)!r}. "
                    "Write the answers as y is written, and None where nobody checked."
                )
            new = np.unique(new).astype(int if self.names.dtype.kind in "biu" else float)
        return self._sorted(np.r_[self.names, new], np.r_[self.examples, np.full(len(new), -1)])

    def _with_batch_names(self, labels: np.ndarray) -> Self:
        """Add whatever labels a batch has, even of another type than the fitted ones."""
        if not len(labels):
            return self
        new = list({label_key(str(label)): label for label in labels[::-1]}.values())[::-1]
        names = unbox(np.array([*self.names.tolist(), *new], dtype=object))
        return replace(self, names=names, examples=np.full(len(names), -1))

    def _sorted(self, names: np.ndarray, examples: np.ndarray) -> Self:
        is_batch = self.n_fitted_names is not None
        order = np.arange(len(names)) if is_batch else np.argsort(names, kind="stable")
        codes = order.argsort()[self.codes]
        return replace(self, codes=codes, names=names[order], examples=examples[order])

    def _doubts(self, options: TargetOptions) -> tuple[str, ...]:
        """Refuse or note labels that are probably not classes, unless the caller says they are."""
        n_classes, n_rows = len(self.names), len(self.codes)
        if options.kind is not None or n_classes < 3:
            return ()
        numbers = self.as_numbers()
        is_continuous = n_classes > n_rows / 2 or np.mean(numbers % 1 > 0) > 0.5
        are_codes = np.isnan(numbers).any() or np.array_equal(np.ptp(numbers), n_classes - 1)
        if (n_classes > _FEW_CLASSES and is_continuous) or (
            n_classes > _FEW_NUMBERS and not are_codes
        ):
            cause = (
                f"The target has {n_classes:,} different values in {n_rows:,} rows, so it is "
                "probably continuous or an identifier."
            )
            if options.raw:
                raise InputError(
                    f"{cause} If they are classes, pass kind='classes' (--kind classes)."
                )
            return (f"{cause} Each is cleaned as a class; for amounts use RegressionCleaner.",) * (
                not are_codes
            )
        if np.array_equal(np.sort(numbers)[:2], [-1, 0]):
            return (
                "The label -1 is cleaned as a class. If it marks rows without a label, as in "
                "scikit-learn's semi-supervised estimators, leave those rows out.",
            )
        return ()


def read_as_text(y: Any) -> Text:
    """Return the cells of one column, in any container, as strings."""
    return as_text(y.columns[0] if isinstance(y, Table) else read_column(as_array(y).ravel()))


def _raw_levels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return any column as `levels[codes]`, with each level a distinct text."""
    text = read_as_text(y)
    check_one_per_row("y", text.codes, n_rows)
    if not n_rows:
        raise InputError("The table has no rows.")
    text = text.renamed(text.levels)
    return text.codes, np.array(text.levels, dtype=object)


def _refuse_delimited(levels: list[str]) -> None:
    whole = set(map(fold, levels)) - {""}
    for separator in ";|,":
        parts = {level: set(map(fold, level.split(separator))) for level in levels}
        lists = [level for level in parts if len(parts[level]) > 1 and parts[level] <= whole]
        if lists:
            raise AmbiguousTargetError(lists[0].strip(), separator)
