"""Take out of a DataFrame the columns that the arguments of `audit` name."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np

from sklnoise._core.data.features import as_table_or_matrix, count_table_rows
from sklnoise._core.encoding import Table, is_table, read_table
from sklnoise._core.errors import InputError, OptionError
from sklnoise._core.names import ColumnNameError, find_column


class Divided(NamedTuple):
    """A table's features, labels and facts about rows, and what a report needs to show it."""

    X: Any
    y: Any
    facts: dict[str, Any]
    row_names: Sequence[Any]
    shown: Table | None = None
    backend: Any = None


def divide(X: Any, y: Any, target: Any, ignore: Sequence[Any], facts: dict[str, Any]) -> Divided:
    """Replace each name by its column, which is then no feature."""
    positions, named = range(count_table_rows(X)), named_facts(facts)
    if (y is None) == (target is None):
        raise InputError("Say where the labels are: audit(frame, target='column') or audit(X, y).")
    if not is_table(X) or isinstance(X, Table):
        if target is not None or ignore or named:
            raise InputError(
                "Columns can be named only in a DataFrame. For an array, use audit(X, y)."
            )
        return Divided(X, y, facts, positions, t if is_table(t := as_table_or_matrix(X)) else None)
    frame = nw.from_native(X, eager_only=True)
    in_target = [find_column(frame.columns, name) for name in as_list(target)]
    set_aside = [find_column(frame.columns, name) for name in [*named.values(), *ignore]]
    if {*set_aside[: len(named)]} & {*in_target}:
        raise OptionError(f"{' and '.join(named)} must name another column than the labels.")
    index = nw.maybe_get_index(frame)
    return Divided(
        _without(frame, in_target + set_aside),
        frame[:, in_target].to_native() if in_target else y,
        facts
        | {fact: frame[:, at].to_native() for fact, at in zip(named, set_aside, strict=False)},
        positions if index is None else index,
        read_table(_without(frame, in_target)),
        frame.implementation,
    )


def named_facts(facts: dict[str, Any]) -> dict[str, Any]:
    """Return the facts that are given as the name of a column."""
    return {fact: name for fact, name in facts.items() if np.isscalar(name) and fact != "verified"}


def as_list(names: Any) -> list[Any]:
    """Return none, one or several names as a list."""
    return [] if names is None else [names] if np.isscalar(names) else list(names)


def has_column(X: Any, name: Any) -> bool:
    """Say whether X is a DataFrame with such a column."""
    try:
        return is_table(X) and find_column(nw.from_native(X).columns, name) >= 0
    except ColumnNameError:
        return False


def _without(frame: Any, positions: Sequence[int]) -> Any:
    kept = [at for at in range(len(frame.columns)) if at not in positions]
    return frame[:, kept].to_native() if kept else Table([], [], len(frame))
