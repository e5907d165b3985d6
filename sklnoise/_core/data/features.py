"""The caller's X, beside its encoding as numbers."""

import warnings
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse
from sklearn.utils import get_tags
from sklearn.utils.validation import validate_data

from sklnoise._core.containers import count_rows
from sklnoise._core.encoding import Table, TableEncoder, is_table, read_column, read_table
from sklnoise._core.encoding.encoder import LABEL_COPY
from sklnoise._core.encoding.strings import Strings
from sklnoise._core.errors import InputError, checking_input


class ReadingWarning(UserWarning):
    """Something in X or y was not taken as the caller may expect. A report lists these instead."""


class Features(NamedTuple):
    """The features of the labelled rows."""

    numbers: Any
    """A float array or CSR matrix, which may share memory with X: never write to it."""
    given: Any = None
    """The same rows as the caller passed them."""
    encoder: TableEncoder | None = None
    """None if X is not features but distances or probabilities."""
    strings: Strings | None = None
    """The levels and free text of a table that has any."""
    misleading: np.ndarray | None = None
    """True for the rows in which `given` has a broken cell, that `numbers` has a stand-in for."""

    @property
    def ignored_columns(self) -> dict[Any, str]:
        """The reason for which each unused column was left out."""
        return {} if self.encoder is None else self.encoder.ignored_columns_

    @property
    def label_copies(self) -> list[Any]:
        """The columns that were left out because they merely copy the label."""
        return [name for name, why in self.ignored_columns.items() if why == LABEL_COPY]


def read_features(estimator: Any, X: Any, key_columns: np.ndarray | None = None) -> Features:
    """Fit an encoding of X, for an estimator's fit. Columns that copy the label are left out."""
    encoder = TableEncoder(allow_nan=get_tags(estimator).input_tags.allow_nan)
    numbers, strings = encoder.fit_encode(_validate(estimator, X, reset=True), key_columns)
    features = Features(numbers, X, encoder, strings)
    estimator._encoder, estimator.ignored_columns_ = encoder, encoder.ignored_columns_
    if copies := features.label_copies:
        warnings.warn(
            f"Left out the columns {copies} of X: they merely copy the label, and would hide every "
            "error in it. Drop them from X, since a model would learn from them too.",
            ReadingWarning,
            stacklevel=2,
        )
    return features


def read_new_features(estimator: Any, X: Any) -> Features:
    """Encode new rows as the fitted ones were."""
    encoder = estimator._encoder
    if encoder.has_text_ and not is_table(as_table_or_matrix(X)):
        raise InputError(
            f"{type(estimator).__name__} was fitted on a DataFrame with text or dates. Pass new "
            "rows as a DataFrame with the same columns."
        )
    numbers, strings = encoder.encode(_validate(estimator, X, reset=False))
    return Features(numbers, X, encoder, strings)


def as_table_or_matrix(X: Any) -> Any:
    """Return text, or an array with text in it, as a `Table`, and anything else as it is."""
    if is_table(X) or sparse.issparse(X):
        return X
    if nw.dependencies.is_into_series(X):
        cells = nw.from_native(X, series_only=True).to_numpy()
    else:
        cells = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if cells.dtype.kind not in "OUT" or cells.ndim not in (1, 2):
        return X
    if not any(isinstance(cell, str) for cell in cells.flat):
        return X
    return read_table(cells) if cells.ndim == 2 else Table([0], [read_column(cells)], len(cells))


def as_matrix(X: Any) -> Any:
    """Return a `Table` of numbers as an array, and anything else as it is."""
    return TableEncoder(allow_nan=True).fit_transform(X) if isinstance(X, Table) else X


def count_table_rows(X: Any) -> int:
    """Return the number of rows of anything that can be features."""
    if nw.dependencies.is_polars_lazyframe(X):
        raise TypeError("The rows must be in memory. Call collect() on the LazyFrame first.")
    n_rows = X.n_rows if isinstance(X, Table) else count_rows(X)
    if n_rows is None:
        raise InputError(f"Expected a 2D array or a DataFrame as X; got {type(X).__name__}.")
    if not n_rows:
        raise InputError("X has 0 rows (0 samples), and needs at least one.")
    return n_rows


@checking_input()
def _validate(estimator: Any, X: Any, *, reset: bool) -> Any:
    X = as_table_or_matrix(X)
    if isinstance(X, Table):
        validate_data(estimator, np.empty((0, len(X.names))), reset=reset, skip_check_array=True)
        return X
    return validate_data(
        estimator,
        X,
        reset=reset,
        skip_check_array=is_table(X),
        accept_sparse="csr",
        dtype=(np.float64, np.float32),
        ensure_all_finite="allow-nan" if get_tags(estimator).input_tags.allow_nan else True,
    )
