"""The folds of a comparison: they keep groups whole and never train on the future."""

from contextlib import suppress
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    check_cv,
)

from sklnoise._core.errors import InputError
from sklnoise._core.validation import check_number, check_one_per_row


class Fold(NamedTuple):
    """Positions of the rows to train on and of those held out."""

    train: np.ndarray
    test: np.ndarray


def rank_times(time: Any, n_rows: int) -> np.ndarray | None:
    """Number the distinct moments in ascending order."""
    if time is None:
        return None
    array = np.asarray(time)
    if array.ndim != 1:
        raise InputError(f"time must be 1-D, one value a row; got shape {array.shape}.")
    check_one_per_row("time", array, n_rows)
    if any(isinstance(value, str) for value in array[:1]):
        raise InputError(
            "time holds text, which need not sort as the dates do. Convert it to dates or numbers."
        )
    with suppress(TypeError):
        if not (array != array).any():
            return np.unique(array, return_inverse=True)[1]
    raise InputError("time has missing values or mixes types. Give every row a value.")


def shuffled_folds(
    strata: np.ndarray, groups: np.ndarray | None, n_splits: int, rng: np.random.RandomState
) -> list[Fold]:
    """Cut the rows once into `n_splits` random folds."""
    n_units = len(strata) if groups is None else groups.max() + 1
    if n_units < n_splits:
        units = "rows" if groups is None else "groups"
        raise InputError(f"{n_units} {units} cannot fill {n_splits} folds. Use fewer folds.")
    sizes = np.bincount(strata)
    strata = np.where(sizes[strata] < n_splits, sizes.argmax(), strata)  # too rare to spread
    if groups is None:
        splitter = StratifiedKFold if strata.any() else KFold
    else:
        # Stratifying takes a Python step for each group, and many groups even out by themselves.
        splitter = StratifiedGroupKFold if n_units <= 1000 else GroupKFold
    splits = splitter(n_splits, shuffle=True, random_state=rng).split(strata, strata, groups)
    return [Fold(*split) for split in splits if len(split[1])]


def forward_folds(time: np.ndarray, groups: np.ndarray | None, n_splits: int) -> list[Fold]:
    """Test on each period in turn and train on the past, less the groups being tested."""
    # Rows of one moment share a rank, so that they never fall on both sides of a cut.
    rank = np.searchsorted(np.sort(time), time)
    folds = []
    for _, period in TimeSeriesSplit(n_splits).split(time):
        test = (rank >= period[0]) & (rank <= period[-1])
        train = rank < period[0]
        if groups is not None:
            train &= ~np.isin(groups, groups[test])
        if train.any() and test.any():
            folds.append(Fold(np.flatnonzero(train), np.flatnonzero(test)))
    if len(folds) < 2:
        raise InputError(
            "time leaves fewer than two periods with earlier rows to train on. It needs three or "
            "more distinct values, and with groups, groups that do not all span the whole time."
        )
    return folds


def own_folds(
    cv: Any, X: Any, y: Any, groups: np.ndarray | None, time: np.ndarray | None
) -> list[Fold]:
    """Return the caller's folds, having checked that they respect `groups` and `time`."""
    splits = check_cv(cv).split(X, y, groups)
    folds = [Fold(np.asarray(train), np.asarray(test)) for train, test in splits]
    for train, test in folds:
        if groups is not None and np.isin(groups[test], groups[train]).any():
            raise InputError(
                "cv puts rows of one group on both sides of a fold. Pass a number of folds, or a "
                "splitter such as GroupKFold."
            )
        if time is not None and time[train].max() > time[test].min():
            raise InputError(
                "cv trains on rows that are later than those it tests. Pass a number of folds."
            )
    return folds


def make_rounds(
    cv: Any,
    n_repeats: int,
    X: Any,
    y: Any,
    *,
    strata: np.ndarray,
    groups: np.ndarray | None,
    time: np.ndarray | None,
    rng: np.random.RandomState,
) -> list[list[Fold]]:
    """Return the folds of each pass over the table. Only random folds are worth repeating."""
    check_number("n_repeats", n_repeats, 1, integer=True)
    cv = 5 if cv is None else cv
    if not isinstance(cv, Integral):
        return [own_folds(cv, X, y, groups, time)]
    check_number("cv", cv, 2, integer=True)
    if time is not None:
        return [forward_folds(time, groups, int(cv))]
    return [shuffled_folds(strata, groups, int(cv), rng) for _ in range(n_repeats)]
