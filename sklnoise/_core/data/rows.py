"""What the caller knows of each row, besides its features and its label."""

from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np

from sklnoise._core.data.sources import Sources
from sklnoise._core.data.target import Answers, Target
from sklnoise._core.encoding import Column, Text, read_column
from sklnoise._core.encoding.table import as_text
from sklnoise._core.errors import InputError
from sklnoise._core.labels import as_array
from sklnoise._core.validation import check_one_per_row, read_sample_weight, read_verified


class Rows(NamedTuple):
    """Each array covers the labelled rows."""

    weights: np.ndarray
    groups: np.ndarray | None
    """Numbered from zero."""
    verified: np.ndarray
    """True where the label is right. Nothing is known of how those rows were labelled before."""
    answers: Answers
    """What a review of the labels as given found."""
    sources: Sources | None

    def settled(self) -> Answers:
        """Return the labels that no cleaner may change: the answers, and the verified ones."""
        return self.answers._replace(known=(self.answers.known.T | self.verified).T)


def read_rows(
    target: Target,
    *aligned: Any,
    sample_weight: Any = None,
    groups: Any = None,
    verified: Any = None,
    reviewed: Any = None,
    sources: Any = None,
) -> tuple[Target, Rows]:
    """Read an entry of each for all of the caller's rows, and keep the labelled rows'.

    The target comes back with any label that only the answers have. `aligned` are the caller's X
    and y, whose index the answers must share.
    """
    n_rows, rows = target.n_rows, target.rows
    answers = Answers(np.zeros(target.codes.shape, dtype=bool), target.codes)
    if isinstance(reviewed, Answers):
        answers = reviewed
    elif reviewed is not None:
        _check_index(reviewed, aligned)
        target, answers = target.read_answers(reviewed)
    weights = read_sample_weight(sample_weight, n_rows)[rows]
    if len(rows) and not weights.any():
        raise InputError("Every row that has a label has weight zero. Give some a positive weight.")
    return target, Rows(
        weights,
        None if groups is None else read_groups(groups, n_rows, rows),
        read_verified(verified, n_rows)[rows],
        answers,
        None if sources is None else _read_sources(sources, n_rows, rows),
    )


def read_groups(groups: Any, n_rows: int, rows: np.ndarray) -> np.ndarray:
    """Number the groups of these rows from zero. A row whose group is blank is its own group."""
    column = _read_fact("groups", groups, n_rows)
    if isinstance(column, Text) or column.dtype.kind not in "biu":
        text = as_text(column)
        text = text.renamed([level.strip() for level in text.levels])
        blank = np.array([not level for level in text.levels])[text.codes]
        column = np.where(blank, len(text.levels) + np.arange(n_rows), text.codes)
    names, codes = np.unique(column[rows], return_inverse=True)
    if len(names) < 2:
        raise InputError("All rows are in one group, so none can be held out. Leave out groups.")
    return codes


def _read_sources(sources: Any, n_rows: int, rows: np.ndarray) -> Sources:
    column = _read_fact("sources", sources, n_rows)
    has_objects = isinstance(column, Text) and column is not sources
    return Sources.of(column.take(rows), np.asarray(sources, object)[rows] if has_objects else None)


def _read_fact(name: str, values: Any, n_rows: int) -> Column:
    if not isinstance(values, Text):
        if not nw.dependencies.is_into_series(values):
            values = as_array(values, name)
            if values.ndim != 1:
                raise InputError(f"{name} must be 1-D, one a row; got shape {values.shape}.")
        values = read_column(values)
    check_one_per_row(name, values, n_rows)
    return values


def _check_index(reviewed: Any, aligned: tuple[Any, ...]) -> None:
    own, *others = (getattr(each, "index", None) for each in (reviewed, *aligned))
    others = [index for index in others if hasattr(index, "equals")]
    if hasattr(own, "equals") and others and not any(own.equals(index) for index in others):  # type: ignore[union-attr]
        raise InputError(
            "The index of reviewed differs from the table's, so its answers may be for other rows. "
            "Pass reviewed.reindex(X.index), or reviewed.to_numpy() if it is in the rows' order."
        )
