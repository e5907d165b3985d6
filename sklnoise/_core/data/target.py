"""What every kind of target can do, so that no other module has to ask which kind it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse

from sklnoise._core.data.result import Result
from sklnoise._core.data.spelling import case_key, label_key
from sklnoise._core.encoding import Table
from sklnoise._core.errors import InputError

Cells = tuple[np.ndarray, ...]
"""Indices into a target's codes, as `np.nonzero` returns them."""


class TargetOptions(NamedTuple):
    """How to read y. The defaults are an estimator's."""

    kind: str | None = None
    raw: bool = False
    """Whether y is a column as people keep it: with blanks, mixed types, or tags in one cell."""
    tag_separator: str | None = ""
    """What divides the tags in a cell. None refuses labels that look divided."""
    blank: frozenset[str] = frozenset()
    """Folded texts that mean "no label", as an empty cell does."""
    order: tuple[Any, ...] = ()
    """Ordered classes from lowest to highest, where y does not declare that."""


class Answers(NamedTuple):
    """The right labels, where someone checked. Both arrays have the shape of a target's codes."""

    known: np.ndarray
    codes: np.ndarray
    """Equal to the given label where nothing is `known`."""


class SameAs(NamedTuple):
    """The value that the same column has in another row, with its type and spelling."""

    row: int


class Edit(NamedTuple):
    """A new value for one cell of the columns that a target was read from."""

    row: int
    column: int
    value: Any


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """The labels of the rows that have any: codes inside, the caller's values outside."""

    kind: ClassVar[str]
    """What `kind=` and `--kind` call it."""
    noun: ClassVar[str] = "label"
    """What one entry of `codes` is called."""
    exclusive: ClassVar[bool] = False
    """Whether a row's probabilities over `names` sum to one."""
    new_column: ClassVar[str | None] = None
    """The name under which cleaned labels are added, if they do not replace the given ones."""

    codes: np.ndarray
    names: np.ndarray
    """The classes or tags, in the caller's values."""
    rows: np.ndarray
    """The ascending positions, among the caller's `n_rows`, that `codes` describes."""
    n_rows: int
    spellings: dict[Any, dict[str, int]] = field(default_factory=dict, kw_only=True)
    """For each of `titles` that is written in several ways, how often in each."""
    notes: tuple[str, ...] = field(default=(), kw_only=True)
    """Whatever the caller may not expect in the reading."""
    n_fitted_names: int | None = field(default=None, kw_only=True)
    """For a batch of new rows: how many of `names` the fit knew."""

    @classmethod
    @abstractmethod
    def read(cls, y: Any, X: Any, n_rows: int, options: TargetOptions) -> Target:
        """Read the caller's y. X may be None, and serves only to tell look-alike labels apart."""

    @abstractmethod
    def read_batch(self, y: Any, n_rows: int, options: TargetOptions) -> Self:
        """Read the labels of new rows in this target's codes. New names follow the fitted ones."""

    @abstractmethod
    def read_answers(self, reviewed: Any) -> tuple[Self, Answers]:
        """Read an entry for each of `n_rows`. The target gains any label that only they have."""

    @abstractmethod
    def check_variety(self) -> None:
        """Refuse labels among which none can be told wrong."""

    @abstractmethod
    def decode(self, codes: np.ndarray) -> np.ndarray:
        """Return codes in the caller's values."""

    @abstractmethod
    def write(self, y: Any, codes: np.ndarray) -> Any:
        """Return codes in a container like the `y` that was read."""

    @abstractmethod
    def edits(self, columns: Table, codes: np.ndarray, unify_spelling: bool) -> Iterator[Edit]:
        """Yield the cells to rewrite so that the `columns` that were read hold `codes`."""

    @abstractmethod
    def indicators(self, codes: np.ndarray) -> sparse.csr_array:
        """Return codes as a 0/1 matrix with a column for each of `names`."""

    @abstractmethod
    def alternatives(
        self, cells: Cells, result: Result, support: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Return the likeliest code other than the given one, whether or not it was changed.

        `support(rows)` scores each of `names` for some rows, if the result has no probabilities.
        """

    @abstractmethod
    def title(self, code: Any) -> Any:
        """Return what a report shows for one entry of codes."""

    def spare(self, result: Result) -> np.ndarray:
        """Return the flags, less any that would leave a class or a tag without a row."""
        return result.flagged

    def agrees(self, codes: np.ndarray, code: Any) -> np.ndarray:
        """Return which of one column of codes count as `code`, when rows are shown as reasons."""
        return codes == code

    def remark(self, cell: tuple[int, ...], result: Result) -> str:
        """Return a few words on what probably happened to a label, if this kind has any."""
        return ""

    def doubt(self, result: Result) -> np.ndarray:
        """Return the chance that each of the result's labels is wrong."""
        return np.where(result.codes != self.codes, 1 - result.score, result.score)

    def for_entries(self, values: np.ndarray) -> np.ndarray:
        """Give each entry of `codes` the value of its class or tag."""
        return values[self.codes] if self.exclusive else np.broadcast_to(values, self.codes.shape)

    def by_row(self, flagged: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return one flag and one score a row, for the actions that take a row whole."""
        return flagged, score

    @property
    def has_parts(self) -> bool:
        """Whether a row has several entries, which reports name by `part_of`."""
        return self.codes.ndim == 2

    def part_of(self, cell: tuple[int, ...]) -> Any:
        """Return the tag that a cell belongs to; None if a row has one label."""
        return None

    def label_of(self, row: int) -> Any:
        """Return what a report shows for a row's whole label."""
        return self.title(self.codes[row])

    def key_columns(self) -> np.ndarray | None:
        """Return what a feature that merely copies the label would repeat."""
        return self.codes

    @property
    def titles(self) -> list[Any]:
        """The names as plain Python values, without the spaces around them."""
        return [name.strip() if isinstance(name, str) else name for name in self.names.tolist()]

    def find(self, labels: Any) -> np.ndarray:
        """Return the position in `names` of each label, however it is spelt; -1 if unknown."""
        ways = [
            (count, str(way), at)
            for at, title in enumerate(self.titles)
            for way, count in self.spellings.get(title, {title: 0}).items()
        ]
        # The commonest spelling goes last, and so wins a key that several share.
        exact, loose = (
            {key(way): at for _, way, at in sorted(ways)} for key in (case_key, label_key)
        )
        texts = list(map(str, labels.tolist() if isinstance(labels, np.ndarray) else labels))
        found = {t: exact.get(case_key(t), loose.get(label_key(t), -1)) for t in set(texts)}
        return np.array([found[text] for text in texts], dtype=np.intp)

    def positions_of(self, labels: Any, what: str) -> np.ndarray:
        """Do the same for labels that the caller passed as `what`, and refuse unknown ones."""
        labels = np.atleast_1d(list(labels) if isinstance(labels, set) else labels)
        if (found := self.find(labels)).min(initial=0) < 0:
            raise InputError(
                f"{what} has labels that the fitted y has not: {labels[found < 0][:5].tolist()}. "
                f"Check their spelling against the classes, which begin {self.titles[:5]}."
            )
        return found

    def code_of(self, text: str) -> Any:
        """Undo `title` for what a person typed. None if it is no label, or could be several."""
        if (code := int(self.find([text])[0])) < 0:
            return None
        n_alike = [label_key(str(title)) for title in self.titles].count(label_key(text))
        return code if n_alike < 2 or case_key(text) == case_key(str(self.title(code))) else None

    def with_labels(self, texts: list[str]) -> Self:
        """Add labels that a person typed and no row has, if this kind can have new ones."""
        return self

    def given_names(self) -> np.ndarray:
        """Return the positions of the names that came with y, and not only with the answers."""
        return np.arange(len(self.names))

    def as_given(self, batch: Self | None = None) -> Self:
        """Return the target, or a batch in its codes, with only those names."""
        return batch or self

    def known_part(self, batch: Self) -> tuple[np.ndarray, Self]:
        """Return which of a batch's labelled rows a fit on this target can judge, and those."""
        return np.arange(len(batch.codes)), batch

    def widen(self, result: Result) -> Result:
        """Return a result for `as_given()` in this target's codes."""
        return result

    def take(self, kept: np.ndarray) -> Self:
        """Keep the entries of `codes` at these positions, as if the others had no label."""
        return replace(self, codes=self.codes[kept], rows=self.rows[kept])

    def spread(self, values: np.ndarray, fill: Any) -> np.ndarray:
        """Lay out one value for each labelled row over all of the caller's rows."""
        spread = np.full((self.n_rows, *values.shape[1:]), fill)
        spread[self.rows] = values
        return spread

    def settle(self, result: Result, answers: Answers) -> Result:
        """Hold a method's result to the contract: answers stand, and nothing is emptied."""
        known, corrected = answers.known, answers.codes != self.codes
        is_whole = self.n_fitted_names is None  # a batch may well lose its one row of a class
        score = np.clip(result.score, 0.0, 1.0, dtype=np.float64)
        score[known] = corrected[known]
        result = replace(result, score=score, flagged=np.where(known, corrected, result.flagged))
        flagged = np.where(known, corrected, self.spare(result) if is_whole else result.flagged)
        codes = np.where(flagged & ~known, result.codes, answers.codes)
        proba = result.proba
        if proba is not None and known.any():
            certain = self.indicators(answers.codes).toarray()
            proba = np.where(known.reshape(len(known), -1), certain, proba)
        return replace(result, codes=codes, flagged=flagged, proba=proba, answered=known)
