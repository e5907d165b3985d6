"""The encoder that the cleaners, the audit and the command line share."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array

from sklnoise._core.containers import as_dense
from sklnoise._core.decimals import quantile_bins
from sklnoise._core.encoding.columns import (
    Categories,
    ColumnEncoder,
    Dates,
    Numbers,
    Topics,
    fold_levels,
    mean_words,
)
from sklnoise._core.encoding.copies import (
    copies_in_matrix,
    copies_of_labels,
    copies_of_numbers,
    copies_of_tags,
    near_copies_of_labels,
    stale_copies_of_labels,
)
from sklnoise._core.encoding.explaining import explaining_columns
from sklnoise._core.encoding.kinds import CONSTANT, EMPTY, Reading, read_kinds
from sklnoise._core.encoding.strings import Strings
from sklnoise._core.encoding.table import Column, Table, Text, is_table, read_table
from sklnoise._core.errors import InputError, NoFeaturesError, checking_input
from sklnoise._core.validation import check_limit

_N_BINS = 10
LABEL_COPY = "copy of the label"

MAX_ENCODED_CELLS = 250_000_000
"""The most rows x columns that categories and text may expand to."""


class TableEncoder(BaseEstimator):
    """Encode a DataFrame as numbers, and keep copies of the label from a cleaner.

    No feature is built from the labels. A matrix comes back as it is, but for copies of the label.
    Numeric columns that are constant or copy the label stay in place as constants, so a numeric
    frame and its array give one matrix, with each column where the caller put it.

    Parameters
    ----------
    allow_nan : bool, default=False
        Leave missing numbers as NaN. Otherwise they become their column's median in a table, and
        are an error in a matrix.

    Attributes
    ----------
    ignored_columns_ : dict
        The reason for which each column was left out, by name (by position, for a matrix).
    notes_ : dict
        Whatever the user may not expect in the reading of a column, by name.
    has_text_ : bool
        Whether any column held something other than numbers.
    """

    def __init__(self, *, allow_nan: bool = False) -> None:
        self.allow_nan = allow_nan

    def fit_transform(self, X: Any, target: np.ndarray | None = None) -> Any:
        """Fit and encode. `target` is class codes from 0, floats, or a boolean matrix of tags."""
        return self.fit_encode(X, target)[0]

    def transform(self, X: Any) -> Any:
        """Encode new rows. Each row's result is independent of the others."""
        return self.encode(X)[0]

    def fit_encode(self, X: Any, target: np.ndarray | None = None) -> tuple[Any, Strings | None]:
        """Return what `fit_transform` does, and the strings of a table that has any."""
        self.notes_: dict[Any, str] = {}
        self._medians: np.ndarray | None = None
        self._encoders: dict[int, ColumnEncoder] | None = None
        self.has_text_ = False
        if not is_table(X):
            X = self._check_matrix(X)
            self._blanked = set() if target is None else _copies_to_blank(X, target)
            self.ignored_columns_: dict[Any, str] = dict.fromkeys(sorted(self._blanked), LABEL_COPY)
            return _blank(X, self._blanked), None

        table = _read_filled_table(X)
        self.has_text_ = not all(map(_is_numeric, table.columns))
        readings, self._names = read_kinds(table), table.names
        self._encoders = self._choose_encoders(table, readings, target)
        values = [reading.values for reading in readings]
        encoded, strings = self._encode(Table(table.names, values, table.n_rows))
        if not self.allow_nan:
            self._medians = column_medians(encoded)
        return self._fill(encoded), strings

    def encode(self, X: Any) -> tuple[Any, Strings | None]:
        """Return the same for new rows."""
        if self._encoders is None:
            X = _as_numbers(X) if is_table(X) else X
            return _blank(self._check_matrix(X), self._blanked), None
        encoded, strings = self._encode(_read_filled_table(as_dense(X)))
        return self._fill(encoded), strings

    def leave_out(self, names: set[Any], reason: str) -> None:
        """Encode these columns as zeros from now on. They are named as in `owners`."""
        every = dict(enumerate(self._names)) if self._encoders else {at: at for at in sorted(names)}
        found = {at: name for at, name in every.items() if name in names}
        self._blanked |= found.keys()
        self.ignored_columns_ |= dict.fromkeys(found.values(), reason)

    def widths(self) -> np.ndarray | None:
        """Return how many columns each used column of a table became; None for a matrix."""
        if self._encoders is None:
            return None
        return np.array([encoder.width for encoder in self._encoders.values()])

    def owners(self, width: int) -> list[Any]:
        """Return, for each encoded column, the name or position of the one that it came from."""
        if self._encoders is None:
            return list(range(width))
        return [self._names[at] for at, each in self._encoders.items() for _ in range(each.width)]

    def date_columns(self) -> set[Any]:
        """Return the names of the columns that were read as dates."""
        encoders = (self._encoders or {}).items()
        return {self._names[at] for at, each in encoders if isinstance(each, Dates)}

    @checking_input()
    def _check_matrix(self, X: Any) -> Any:
        return check_array(
            X,
            accept_sparse="csr",
            dtype=(np.float64, np.float32),
            ensure_all_finite="allow-nan" if self.allow_nan else True,
            input_name="X",
        )

    def _choose_encoders(
        self, table: Table, readings: list[Reading], target: np.ndarray | None
    ) -> dict[int, ColumnEncoder]:
        reasons = {at: reading.left_out for at, reading in enumerate(readings) if reading.left_out}
        notes = {at: reading.note for at, reading in enumerate(readings) if reading.note}
        if target is not None:
            copies, near_copies = _find_copies(readings, target)
            reasons |= dict.fromkeys(copies, LABEL_COPY)
            if target.ndim == 1:
                codes = quantile_bins(target, _N_BINS) if target.dtype.kind == "f" else target
                for at in explaining_columns(readings, reasons.keys(), copies, codes):
                    del reasons[at]
            notes |= {
                at: f"gives {share:.1%} of the labels; if it was derived from them, leave it out"
                for at, share in near_copies.items()
            }

        numeric = [at for at, column in enumerate(table.columns) if _is_numeric(column)]
        if len(reasons) == len(readings):
            if len(numeric) < len(readings):
                listed = ", ".join(f"{table.names[at]!r} ({why})" for at, why in reasons.items())
                raise NoFeaturesError(
                    f"No column is left to judge the labels by: {listed}. Add some."
                )
            reasons = {at: why for at, why in reasons.items() if why in (CONSTANT, EMPTY)}
        self.ignored_columns_ = {table.names[at]: reasons[at] for at in sorted(reasons)}
        self.notes_ = {table.names[at]: notes[at] for at in sorted(notes) if at not in reasons}

        used = [at for at in range(len(readings)) if at not in reasons]
        in_place = [at for at in numeric if reasons.get(at) in (CONSTANT, EMPTY, LABEL_COPY)]
        self._blanked = {at for at in in_place if reasons[at] == LABEL_COPY}
        return {
            at: readings[at].encoder or _fit_topics(readings[at].values, n_others=len(used) - 1)
            for at in sorted(used + in_place)
        }

    def _encode(self, table: Table) -> tuple[np.ndarray, Strings | None]:
        assert self._encoders is not None
        width = sum(encoder.width for encoder in self._encoders.values())
        if width > len(table.columns):
            remedy = "Leave out some text columns, or clean the table in parts."
            check_limit("rows x encoded columns", table.n_rows * width, MAX_ENCODED_CELLS, remedy)
        single = all(getattr(column, "dtype", None) == np.float32 for column in table.columns)
        encoded = np.zeros((table.n_rows, width), np.float32 if single else np.float64)
        texts: list[tuple[Text, slice, bool]] = []
        start = 0
        for at, encoder in self._encoders.items():
            column, span = table.columns[at], slice(start, start := start + encoder.width)
            if at in self._blanked:
                continue
            if isinstance(encoder, Categories | Topics):
                column = fold_levels(column)
                texts.append((column, span, isinstance(encoder, Topics)))
            block = encoder.encode(column)
            if block.dtype.kind == "f" and np.isinf(block).any():
                raise InputError(
                    f"Column {table.names[at]!r} contains infinity. Replace it with a number, "
                    "or with NaN if the value is unknown."
                )
            encoded[:, span] = block
        return encoded, Strings.of(texts, encoded.shape) if texts else None

    def _fill(self, encoded: np.ndarray) -> np.ndarray:
        if self._medians is not None:
            np.copyto(encoded, self._medians, where=np.isnan(encoded))
        return encoded


def _read_filled_table(X: Any) -> Table:
    table = read_table(X)
    if not table.n_rows or not table.columns:
        raise NoFeaturesError(
            f"X has {table.n_rows} rows and {len(table.columns)} feature columns, and needs at "
            "least one of each."
        )
    return table


def _as_numbers(X: Any) -> np.ndarray:
    """Read new rows as a table of numbers would be read, in which other text is missing."""
    return np.hstack([Numbers().encode(column) for column in _read_filled_table(X).columns])


def _is_numeric(column: Column) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind in "biuf"


def _find_copies(readings: list[Reading], target: np.ndarray) -> tuple[set[int], dict[int, float]]:
    columns = {
        at: reading.values
        for at, reading in enumerate(readings)
        if not reading.left_out and isinstance(reading.encoder, Numbers | Categories | None)
    }
    if target.ndim == 2:
        return copies_of_tags(columns, target), {}
    if target.dtype.kind == "f":
        return copies_of_numbers(columns, target), {}
    near = near_copies_of_labels(columns, target)
    stale = stale_copies_of_labels({at: columns[at] for at in near}, target)
    return copies_of_labels(columns, target) | stale, near


def _copies_to_blank(X: Any, target: np.ndarray) -> set[int]:
    """Return the copies of the label, unless they are all that tells the rows apart."""
    copies = copies_in_matrix(X, target)
    if not copies:
        return copies
    rest = _blank(X, copies)
    if sparse.issparse(rest):
        return copies if (rest.max(axis=0) != rest.min(axis=0)).nnz else set()
    return copies if (np.fmax.reduce(rest) > np.fmin.reduce(rest)).any() else set()


def _blank(X: Any, columns: set[int]) -> Any:
    if not columns:
        return X
    X = X.copy()
    if sparse.issparse(X):
        X.data[np.isin(X.indices, list(columns))] = 0
        X.eliminate_zeros()
    else:
        X[:, list(columns)] = 0
    return X


def _fit_topics(text: Column, n_others: int) -> Topics:
    """Give text many directions if it carries the table, and few if it would swamp the rest."""
    assert isinstance(text, Text)
    carries_table = n_others <= 2 or mean_words(text.levels) >= 8
    width = min(len(text) // 10, 100) if carries_table else min(len(text) // 200, 16)
    return Topics.fit(text.levels, max(width, 4))


def column_medians(X: np.ndarray) -> np.ndarray:
    """Return what stands in for a missing number in each column."""
    known = (column[~np.isnan(column)] for column in X.T)
    return np.array([np.median(values) if len(values) else 0 for values in known], dtype=X.dtype)
