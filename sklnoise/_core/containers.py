"""Cut and rewrite the caller's containers, returning new ones of the same kind."""

from collections.abc import Sized
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import is_pandas_like_dataframe, is_pandas_like_series
from scipy import sparse


def count_rows(value: Any) -> int | None:
    """Return the length of an array, matrix, frame or list, and None for anything else."""
    if hasattr(value, "shape"):
        return value.shape[0] if value.shape else None
    is_array = isinstance(value, list | tuple | range) or hasattr(value, "__array__")
    return len(value if isinstance(value, Sized) else np.asarray(value)) if is_array else None


def as_dense(X: Any) -> Any:
    """Return a sparse matrix as an array, and anything else as it is."""
    return X.toarray() if sparse.issparse(X) else X


def take_rows(container: Any, rows: np.ndarray) -> Any:
    """Return the rows at these positions, keeping type, sparse format, index, dtypes and names."""
    if sparse.issparse(container):
        return container.tocsr()[rows].asformat(container.format)
    if isinstance(container, list | tuple):
        return type(container)(container[row] for row in rows)
    wrapped = nw.from_native(container, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.Series | nw.DataFrame):
        return wrapped[rows].to_native()
    if isinstance(container, np.ndarray) or not hasattr(container, "take"):
        return np.asanyarray(container).take(rows, axis=0)
    return container.take(rows)  # a `Table`, or a pandas array or index


def with_labels_of(y: Any, source_rows: np.ndarray) -> Any:
    """Return a copy of `y` in which row i has the label of row `source_rows[i]`.

    Copying from the caller's own rows keeps any dtype, categories and their order included.
    """
    relabelled = take_rows(y, source_rows)
    if is_pandas_like_series(y) or is_pandas_like_dataframe(y):
        return relabelled.set_axis(y.index)
    return relabelled


def with_values(y: Any, values: np.ndarray) -> Any:
    """Return one value a row in a container like `y`, whose dtype widens if it must."""
    if isinstance(y, list | tuple):
        return type(y)(values.tolist())
    wrapped = nw.from_native(y, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.DataFrame):
        column = with_values(wrapped[:, 0].to_native(), values)
        return nw.from_native(column, series_only=True).to_frame().to_native()
    if is_pandas_like_series(y):
        series = type(y)(values, index=y.index, name=y.name)
        if wrapped.dtype == nw.Categorical:
            unseen = series[~series.isin(y.cat.categories)].unique()
            return series.astype(y.cat.add_categories(unseen).dtype)
        return series.astype(y.dtype) if wrapped.dtype == nw.String else series
    if isinstance(wrapped, nw.Series):
        series = nw.new_series(wrapped.name, values.tolist(), backend=wrapped.implementation)
        return (
            series.cast(nw.Categorical) if wrapped.dtype == nw.Categorical else series
        ).to_native()
    return values.reshape(np.shape(y))


def with_tags(Y: Any, tags: np.ndarray) -> Any:
    """Return the 0/1 matrix `tags` in a container like `Y`."""
    if sparse.issparse(Y):
        return type(Y)(tags.astype(Y.dtype))
    if is_pandas_like_dataframe(Y):
        return type(Y)(tags, index=Y.index, columns=Y.columns).astype(Y.dtypes)
    frame = nw.from_native(Y, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        rebuilt = nw.from_numpy(tags, schema=frame.columns, backend=frame.implementation)
        return rebuilt.select(nw.col(c).cast(t) for c, t in frame.schema.items()).to_native()
    if isinstance(Y, list | tuple):
        return type(Y)(tags.tolist())
    return tags.astype(np.asarray(Y).dtype)
