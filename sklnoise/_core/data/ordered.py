"""A target with one of some ordered classes a row, such as a rating or a grade."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np

from sklnoise._core.data.classes import Classes
from sklnoise._core.data.numbers import NumericResult
from sklnoise._core.data.result import Result
from sklnoise._core.data.target import Cells, TargetOptions
from sklnoise._core.encoding import Table
from sklnoise._core.errors import InputError
from sklnoise._core.labels import as_array, refuse_missing


def declared_order(y: Any) -> list[Any] | None:
    """Return the categories of an ordered categorical, and None for anything else."""
    wrapped = nw.from_native(y, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.DataFrame) and wrapped.shape[1] == 1:
        wrapped = wrapped[:, 0]
    if isinstance(wrapped, nw.Series):
        if wrapped.dtype == nw.Enum:
            return list(wrapped.dtype.categories)  # type: ignore[attr-defined]
        if wrapped.implementation.is_pyarrow() and nw.is_ordered_categorical(wrapped):
            return wrapped.cat.get_categories().to_list()
    return y.categories.tolist() if getattr(y, "ordered", None) is True else None


@dataclass(frozen=True, eq=False)
class Ordered(Classes):
    """`codes` indexes `names`, which run from the lowest grade to the highest."""

    kind = "ordered"

    @classmethod
    def read(cls, y: Any, X: Any, n_rows: int, options: TargetOptions) -> Ordered:
        plain = _read_grades(y, X, n_rows, options)
        order = options.order or declared_order(y)
        if order is None:
            names, sequence = plain.names, _natural_order(plain)
        else:
            names, sequence = _follow(plain, order)
        examples = np.append(plain.examples, np.full(len(names) - len(plain.names), -1))
        parts = {field.name: getattr(plain, field.name) for field in fields(plain)}
        parts |= {"names": names[sequence], "examples": examples[sequence]}
        return cls(**parts | {"codes": np.argsort(sequence)[plain.codes]})

    def alternatives(
        self, cells: Cells, result: Result, support: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        assert isinstance(result, NumericResult)
        other = np.where(result.codes != self.codes, result.codes, result.suggested)[cells]
        inward = np.where(other < (len(self.names) - 1) / 2, 1, -1)
        return np.where(other == self.codes[cells], other + inward, other)

    def remark(self, cell: tuple[int, ...], result: Result) -> str:
        assert isinstance(result, NumericResult)
        return result.remark(cell[0], self.title)

    def with_labels(self, texts: list[str]) -> Self:
        return self

    def given_names(self) -> np.ndarray:
        return np.arange(len(self.names))

    def _with_names(self, labels: np.ndarray) -> Self:
        if len(labels):
            raise InputError(
                f"reviewed has {labels[0]!r}, which is none of the grades {self.titles}. Name "
                "every grade as a category of y, or with --order."
            )
        return self


def _read_grades(y: Any, X: Any, n_rows: int, options: TargetOptions) -> Classes:
    """Read as a raw column does, which lets a grade have a fraction, as in 3.5 stars."""
    if not options.raw:
        refuse_missing(as_array(y))
    plain = Classes.read(y, X, n_rows, options._replace(kind="ordered", raw=True, tag_separator=""))
    if isinstance(y, Table):
        return plain
    own = as_array(y).ravel()
    return replace(plain, names=own[plain.examples]) if own.dtype.kind in "iuf" else plain


def _natural_order(grades: Classes) -> np.ndarray:
    texts, numbers = list(map(str, grades.titles)), grades.as_numbers()
    if not np.isnan(numbers).any():
        return np.argsort(numbers)
    if all(len(text) == 1 for text in texts):
        return np.argsort(list(map(str.casefold, texts)))
    raise InputError(
        f"Nothing shows in which order the grades {grades.titles[:8]} go. Pass an ordered "
        "categorical, or list them from lowest to highest with --order."
    )


def _follow(plain: Classes, order: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the names with those that no row has after them, and their sequence in `order`."""
    sequence = plain.find(list(order))
    if len(unlisted := np.setdiff1d(np.arange(len(plain.names)), sequence)):
        raise InputError(
            f"The order of the grades leaves out {plain.title(unlisted[0])!r}. List every grade."
        )
    unused = [grade for grade, at in zip(order, sequence, strict=True) if at < 0]
    sequence[sequence < 0] = len(plain.names) + np.arange(len(unused))
    names = np.append(plain.names, np.array(unused, dtype=plain.names.dtype))
    return names, np.array(list(dict.fromkeys(sequence.tolist())))
