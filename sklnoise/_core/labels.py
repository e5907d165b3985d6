"""Check plain arrays of labels, value for value. `data` makes a cleaner's target of them."""

from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse
from sklearn.utils import column_or_1d

from sklnoise._core.containers import as_dense
from sklnoise._core.errors import InputError, checking_input
from sklnoise._core.validation import check_limit, check_one_per_row

MAX_CLASSES = 2000
MAX_CELLS = 500_000_000
"""The most rows x classes, or rows x tags, for which an estimator keeps a score each."""


class Labels(NamedTuple):
    """A 1-D target as `classes[codes]`, with `classes` sorted and in the caller's values."""

    codes: np.ndarray
    classes: np.ndarray


class Tags(NamedTuple):
    """A multi-label target as a C-ordered boolean matrix, and the dtype that it came in."""

    present: np.ndarray
    dtype: np.dtype


def is_multilabel(y: Any) -> bool:
    """Tell a matrix of two or more columns from a vector or a single column."""
    shape = y.shape if hasattr(y, "shape") else as_array(y).shape
    return len(shape) == 2 and shape[1] > 1


def read_labels(y: Any, n_rows: int, min_classes: int = 2) -> Labels:
    """Check and encode one class label for each of `n_rows` rows."""
    require_target(y)
    if sparse.issparse(y) or is_multilabel(y):
        raise InputError(
            "y should be a 1d array with one label a row, and it is a matrix. For one-hot labels "
            "pass y.argmax(axis=1); for several tags a row use LabelCleaner or PMLNI."
        )
    values = as_array(y)
    if values.ndim != 1:
        with checking_input():
            values = column_or_1d(values, warn=True)
    check_one_per_row("y", values, n_rows)
    refuse_missing(values)
    if values.dtype == object:
        values = unbox(values)
    if values.dtype.kind in "fc" and not (np.isfinite(values) & (values == values.round())).all():
        raise InputError(
            "Unknown label type: y is continuous (it has fractions or infinities), and only class "
            "labels can be cleaned here. For amounts use RegressionCleaner; if the values are "
            "classes, convert them to strings."
        )
    classes, codes = _sorted_classes(values)
    if len(classes) < min_classes:
        raise InputError(
            f"y has only one class ({classes[0]}), so no label can be told wrong. "
            "Pass rows of at least two classes."
        )
    return Labels(codes.astype(np.intp, copy=False), classes)


def read_tags(Y: Any, n_rows: int) -> Tags:
    """Check a dense, sparse or DataFrame indicator matrix with a column for each tag."""
    require_target(Y)
    if not is_multilabel(Y):
        raise InputError(
            "Y must be a 0/1 matrix with a column for each of two or more tags. Build one from "
            "lists of tags with MultiLabelBinarizer; clean one label a row with LabelCleaner."
        )
    check_cells(n_rows, np.shape(Y)[1], "tags")
    values = as_array(as_dense(Y))
    check_one_per_row("Y", values, n_rows)
    if values.dtype == object:
        refuse_missing(values)
    present = values == 1
    if np.count_nonzero(values != 0) > np.count_nonzero(present):
        refuse_missing(values)
        row, column = np.argwhere(~present & (values != 0))[0]
        raise InputError(
            f"Y must hold only 0 and 1 (or booleans), and has {values.item(row, column)!r} at row "
            f"{row}, column {column}. Write 1 where a row has the tag and 0 where it has not; "
            "clean several multiclass targets one at a time."
        )
    dtype = np.dtype(np.int64) if values.dtype == object else values.dtype
    return Tags(np.ascontiguousarray(present), dtype)


def codes_among(classes: np.ndarray, values: Any, name: str, known_to: str = "y") -> np.ndarray:
    """Return the position in `classes` of each of `values`, which the caller passed as `name`."""
    code_of = {label: code for code, label in enumerate(classes.tolist())}
    values = np.atleast_1d(list(values) if isinstance(values, set) else values).tolist()
    if unknown := [value for value in values if value not in code_of]:
        raise InputError(
            f"{name} has labels that {known_to} has not: {unknown[:5]}. Check their spelling and "
            f"type against the classes, which begin {classes.tolist()[:5]}."
        )
    return np.array([code_of[value] for value in values], dtype=np.intp)


def check_n_classes(n_classes: int) -> None:
    """Refuse more classes or tags than the held-out models take."""
    remedy = "Is the target an identifier? If not, merge the rare ones."
    check_limit("classes or tags", n_classes, MAX_CLASSES, remedy)


def check_cells(n_rows: int, n_columns: int, columns: str = "classes") -> None:
    """Refuse a problem whose matrix of scores would be too large."""
    check_limit(
        f"rows x {columns}",
        n_rows * n_columns,
        MAX_CELLS,
        f"Merge rare {columns}, or clean the table in parts with sklnoise.distributed.",
    )


def require_target(y: Any) -> None:
    """Refuse None, in the words that scikit-learn's checks look for."""
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")


def as_array(y: Any, name: str = "y") -> np.ndarray:
    """Return any container of labels as an array. A masked cell becomes None."""
    if np.ma.is_masked(y):
        return np.array(y.tolist(), dtype=object)
    wrapped = nw.from_native(y, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.Series | nw.DataFrame):
        return wrapped.to_numpy()
    try:
        values = np.asarray(y)
    except ValueError as error:
        raise InputError(
            f"{name} has rows of different lengths. Turn lists of tags into a 0/1 matrix with "
            "MultiLabelBinarizer."
        ) from error
    if values.dtype.kind == "U" and isinstance(y, list | tuple):
        boxed = np.asarray(y, dtype=object)  # numpy turns NaN and numbers among text into text
        if not all(isinstance(value, str) for value in boxed.flat):
            return boxed
    return values


def is_missing(value: Any) -> bool:
    """Tell None, NaN, NaT and pandas' NA from a value."""
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas' NA has no truth value
        return True
    except ValueError:  # nor has an array, which is refused later
        return False


def find_missing(values: np.ndarray) -> np.ndarray:
    """Apply `is_missing` to each cell."""
    if values.dtype == object:
        return np.fromiter(map(is_missing, values.flat), bool, values.size).reshape(values.shape)
    return values != values


def refuse_missing(values: np.ndarray, kinds: str = "NaN or None", name: str = "y") -> None:
    """Require a value in every cell."""
    rows = np.flatnonzero(find_missing(values).reshape(len(values), -1).any(axis=1))
    if len(rows):
        raise InputError(
            f"{name} is missing ({kinds}) in {len(rows)} of {len(values)} rows, first at "
            f"position {rows[0]}. Fill those rows in or leave them out."
        )


def unbox(values: np.ndarray) -> np.ndarray:
    """Turn boxed numbers or booleans into a typed array, and leave text as it is."""
    kinds = set(map(type, values))
    if any(issubclass(kind, list | tuple | set | dict | np.ndarray) for kind in kinds):
        raise InputError(
            "Unknown label type: y holds collections. Turn lists of tags into a 0/1 matrix with "
            "MultiLabelBinarizer."
        )
    if all(issubclass(kind, int | float | np.number | np.bool_) for kind in kinds):
        return np.array(values.tolist())
    return values


def _sorted_classes(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if values.dtype != object:
        return np.unique(values, return_inverse=True)
    try:
        names = sorted(set(values))  # hashing is much faster than sorting every object
    except TypeError as error:
        kinds = ", ".join(sorted({type(value).__name__ for value in values}))
        raise InputError(
            f"Unknown label type: y mixes {kinds}. Convert all labels to one type."
        ) from error
    code_of = {name: code for code, name in enumerate(names)}
    return np.array(names, dtype=object), np.fromiter(map(code_of.get, values), np.intp)
