"""Read out-of-fold probabilities that the caller passes as X."""

from itertools import takewhile
from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from sklnoise._core.data import Features, Target
from sklnoise._core.data.features import as_matrix
from sklnoise._core.encoding import is_table, read_table
from sklnoise._core.errors import InputError, checking_input
from sklnoise._core.grouping import one_hot


def read_probabilities(estimator: Any, X: Any, target: Target, *, reset: bool) -> Features:
    """Return a column for each of the target's names. Named columns go by name."""
    with checking_input():
        proba = validate_data(estimator, as_matrix(X), reset=reset)
    owners = _owners_by_name(read_table(X).names, target) if is_table(X) else None
    if owners is None:
        owners = _owners_by_position(proba.shape[1], target)
    bad = ((proba < 0) | (proba > 1.001)).any(axis=1)
    if target.exclusive:
        bad |= np.abs(proba.sum(axis=1) - 1) > 0.02
    if bad.any():
        raise InputError(
            "With estimator='precomputed', X must hold probabilities, which for classes sum to 1, "
            f"and row {bad.argmax()} does not. Turn logits into probabilities first."
        )
    return Features(proba @ one_hot(owners, len(target.names)), X)


def _owners_by_name(names: list[Any], target: Target) -> np.ndarray | None:
    """Match the columns to the labels, also where all are written like "p_cat" or "cat_prob"."""
    texts = list(map(str, names))
    start, end = _shared_length(texts), _shared_length([text[::-1] for text in texts])
    trims = ((a, b) for a in range(start + 1) for b in range(end + 1))
    for a, b in trims:
        owners = target.find([text[a : len(text) - b] for text in texts])
        if owners.min() >= 0:
            return owners if len(set(owners)) >= len(target.given_names()) else None
    named = target.find(texts) >= 0
    if isinstance(target.titles[0], str) and named.any():
        raise InputError(
            f"Some columns of X are named after labels, and {texts[named.argmin()]!r} is not. Name "
            "each after its label, or pass an array with the columns in sorted order."
        )
    return None


def _shared_length(texts: list[str]) -> int:
    """Count the characters with which all the texts begin."""
    columns = zip(*texts, strict=False)
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, columns)))


def _owners_by_position(n_columns: int, target: Target) -> np.ndarray:
    if n_columns == len(target.names):
        return np.arange(n_columns)
    if n_columns == len(given := target.given_names()):
        return given
    # The caller's model took each spelling for a class.
    names = zip(target.names.tolist(), target.titles, strict=True)
    written = sorted(way for name, title in names for way in target.spellings.get(title, [name]))
    if n_columns == len(written):
        return target.find(written)
    raise InputError(
        f"With estimator='precomputed', X needs a column for each of the {len(given)} classes "
        f"(in sorted order) or tags, and has {n_columns}. Pass "
        "cross_val_predict(model, X, y, method='predict_proba')."
    )
