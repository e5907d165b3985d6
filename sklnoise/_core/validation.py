"""Checks of parameters, weights and limits, with errors that name the cause and the remedy."""

import math
from collections.abc import Sequence, Sized
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_array, check_scalar

from sklnoise._core.errors import InputError, checking_input


@checking_input()
def check_number(
    name: str,
    value: Any,
    low: float | None = None,
    high: float | None = None,
    *,
    integer: bool = False,
    closed: str = "both",
) -> None:
    """Require a finite number between `low` and `high`; `closed` is as in `check_scalar`."""
    check_scalar(
        value,
        name,
        Integral if integer else Real,
        min_val=-math.inf if low is None else low,
        max_val=math.inf if high is None else high,
        include_boundaries=closed,
    )
    if not math.isfinite(value):
        raise InputError(f"{name} == {value}, must be a finite number.")


def check_share(name: str, value: Any) -> None:
    """Require a share from 0 up to, but not including, 1."""
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise InputError(
            f"{name} must be a share of at least 0 and under 1, such as 0.1 for 10%; got {value!r}."
        )


def check_choice(name: str, value: Any, choices: Sequence[Any]) -> None:
    """Require one of a few values."""
    if not (np.isscalar(value) or value is None) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_number_or_word(
    name: str, value: Any, *bounds: float, words: Sequence[str] = ("auto",), **options: Any
) -> None:
    """Require one of `words`, or a number as `check_number` does."""
    if not isinstance(value, str):
        check_number(name, value, *bounds, **options)
    elif value not in words:
        raise InputError(
            f"{name} must be a number or {' or '.join(map(repr, words))}; got {value!r}."
        )


def check_n_jobs(n_jobs: Any) -> None:
    """Require None or a non-zero integer, as joblib does."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be None, a number of threads or -1 for all; got {n_jobs!r}.")


def check_limit(what: str, count: int, limit: int, remedy: str) -> None:
    """Refuse input past a stated limit. Call it before any large allocation."""
    if count > limit:
        raise InputError(f"Too many {what}: {count:,}, and the limit is {limit:,}. {remedy}")


def check_one_per_row(name: str, values: Sized, n_rows: int) -> None:
    """Require one entry for each row of X."""
    if len(values) != n_rows:
        raise InputError(
            f"Found inconsistent numbers of samples: X has {n_rows} rows and {name} has "
            f"{len(values)}. Pass one entry of {name} for each row of X."
        )


@checking_input()
def read_sample_weight(sample_weight: Any, n_rows: int) -> np.ndarray:
    """Return a fresh float64 weight for each row; None gives ones."""
    if sample_weight is None:
        return np.ones(n_rows)
    if isinstance(sample_weight, Real):
        sample_weight = np.full(n_rows, sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, copy=True, input_name="sample_weight"
    )
    if weights.ndim != 1:
        raise InputError(f"sample_weight must be 1-D, one a row; got shape {weights.shape}.")
    check_one_per_row("sample_weight", weights, n_rows)
    if weights.min() < 0:
        raise InputError("Negative values in sample_weight: use 0 to leave a row out.")
    if not weights.any():
        raise InputError("Every sample weight is zero: give some rows a positive weight.")
    return weights


def read_verified(verified: Any, n_rows: int) -> np.ndarray:
    """Return a boolean for each row."""
    if verified is None:
        return np.zeros(n_rows, dtype=bool)
    mask = np.asarray(verified)
    if mask.shape != (n_rows,) or not set(mask.tolist()) <= {0, 1}:
        raise InputError(
            f"verified must be True or False for each of the {n_rows} rows. To mark rows by "
            "position, pass np.isin(np.arange(len(y)), positions)."
        )
    return mask.astype(bool)


@checking_input()
def read_transition_matrix(matrix: Any, tolerance: float = 1e-8) -> np.ndarray:
    """Return P(given label | true class), with a row for each true class."""
    matrix = check_array(matrix, dtype=np.float64, input_name="transition_matrix")
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"The transition matrix must be square; got shape {matrix.shape}.")
    if matrix.min() < 0 or not np.allclose(matrix.sum(axis=1), 1, atol=tolerance):
        raise InputError(
            "Each row of the transition matrix must hold probabilities that sum to 1: rows are "
            "true classes and columns given labels. If its columns sum to 1, transpose it."
        )
    return matrix
