"""The features that the labels are judged by, and what can be read off them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from sklnoise._core.data import Features
from sklnoise._core.data.features import as_table_or_matrix
from sklnoise._core.encoding import Column, Table, is_table, read_table
from sklnoise._core.encoding.columns import fold_levels
from sklnoise._core.encoding.table import Text
from sklnoise._core.hashing import hash_rows
from sklnoise.review.findings import conflicting_rows


@dataclass(frozen=True, eq=False)
class Evidence:
    """The encoded features of the labelled rows."""

    matrix: Any
    rows: np.ndarray
    """The position in the table of each row of `matrix`."""
    table: Table | None
    """The raw columns that were encoded, for the same rows; None if X was a matrix."""
    ignored_columns: dict[Any, str]
    notes: dict[Any, str]

    @classmethod
    def of(cls, features: Features, rows: np.ndarray) -> Self:
        """Wrap what a cleaner read from these rows of the table."""
        matrix, encoder = features.numbers, features.encoder
        if encoder is None:
            matrix = matrix.tocsr() if sparse.issparse(matrix) else matrix
            return cls(matrix, rows, None, {}, {})
        table, ignored = None, encoder.ignored_columns_
        if is_table(given := as_table_or_matrix(features.given)):
            table = read_table(given)
            table = table.select([at for at, name in enumerate(table.names) if name not in ignored])
        return cls(matrix, rows, table, ignored, encoder.notes_)

    def conflicting_twins(self, codes: np.ndarray) -> list[np.ndarray]:
        """Return the sets of rows with the same features and different labels."""
        twins = np.unique(hash_rows(self.matrix), return_inverse=True)[1]
        found = conflicting_rows(twins, codes)
        if self.table is None or not found:
            return found
        # An encoding can merge cells that differ, such as rare categories.
        rows = np.concatenate(found)
        finer = twins[rows]
        for column in self.table.columns:
            cells = np.unique(_comparable(column.take(rows)), return_inverse=True)[1]
            finer = np.unique(finer * len(rows) + cells, return_inverse=True)[1]
        twins[rows] = twins.max() + 1 + finer
        return conflicting_rows(twins, codes)


def _comparable(column: Column) -> np.ndarray:
    if isinstance(column, Text):
        return fold_levels(column).codes
    if column.dtype == object:
        return Text.of([hash(np.asarray(vector, float).tobytes()) for vector in column]).codes
    return column
