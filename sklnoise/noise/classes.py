"""Noise for one class label a row. Each function returns a new container like `y`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state

from sklnoise._core.containers import count_rows, with_labels_of
from sklnoise._core.data.features import count_table_rows
from sklnoise._core.encoding import TableEncoder
from sklnoise._core.errors import InputError
from sklnoise._core.grouping import first_rows, rows_by_code
from sklnoise._core.labels import Labels, check_cells, codes_among, read_labels
from sklnoise._core.validation import check_number, check_one_per_row, read_transition_matrix


def flip_uniform(y: Any, rate: float, *, random_state: Any = None) -> Any:
    """Move a share of the labels to another class, chosen uniformly.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        The true labels, of any type.
    rate : float in [0, 1]
        Exactly ``round(rate * n_samples)`` labels come back wrong.
    random_state : int, RandomState or None, default=None
        Seeds the draws.

    Returns
    -------
    y_noisy : the container of `y`, of shape (n_samples,)

    Examples
    --------
    >>> import numpy as np
    >>> from sklnoise.noise import flip_uniform
    >>> y = np.repeat(["cat", "dog", "owl"], 10)
    >>> int((flip_uniform(y, 0.2, random_state=0) != y).sum())
    6
    """
    true, rng = _read(y), check_random_state(random_state)
    rows = _pick_rows(np.ones(len(true.codes)), rate, rng)
    n_classes = len(true.classes)
    shifts = rng.randint(1, n_classes, len(rows))
    return _relabel(y, true, rows, (true.codes[rows] + shifts) % n_classes)


def flip_pairs(
    y: Any, rate: float, *, pairs: Mapping[Any, Any] | None = None, random_state: Any = None
) -> Any:
    """Move a share of each class to the one class that it is mistaken for.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        The true labels, of any type.
    rate : float in [0, 1]
        Each class that flips loses exactly this share of its rows, rounded.
    pairs : mapping of label to label, optional
        ``{true: mistaken}``; the other classes stay. By default every class flips to the next in
        sorted order, and the last to the first.
    random_state : int, RandomState or None, default=None
        Seeds the draws.

    Returns
    -------
    y_noisy : the container of `y`, of shape (n_samples,)

    Examples
    --------
    >>> from sklnoise.noise import flip_pairs
    >>> flip_pairs(["cat", "dog", "owl", "cat"], 1.0, pairs={"cat": "owl"})
    ['owl', 'dog', 'owl', 'owl']
    """
    check_number("rate", rate, 0, 1)
    true, rng = _read(y), check_random_state(random_state)
    partner = _partners(true.classes, pairs)
    chosen = np.zeros(len(true.codes), dtype=bool)
    for members in rows_by_code(true.codes):
        chosen[members[_pick_rows(np.ones(len(members)), rate, rng)]] = True
    return _relabel(y, true, np.flatnonzero(chosen), partner[true.codes[chosen]])


def flip_by_matrix(y: Any, transition_matrix: Any, *, random_state: Any = None) -> Any:
    """Redraw each label independently from its class's row of a transition matrix.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        The true labels, of any type.
    transition_matrix : array-like of shape (n_classes, n_classes)
        Entry (i, j) is the chance that true class i is given as class j, with the classes of `y`
        in sorted order. Each row sums to 1.
    random_state : int, RandomState or None, default=None
        Seeds the draws.

    Returns
    -------
    y_noisy : the container of `y`, of shape (n_samples,)

    Examples
    --------
    >>> from sklnoise.noise import flip_by_matrix
    >>> flip_by_matrix([0, 1, 2, 0], [[0, 1, 0], [0, 1, 0], [1, 0, 0]])
    [1, 1, 0, 1]
    """
    true, rng = _read(y), check_random_state(random_state)
    n_classes = len(true.classes)
    matrix = read_transition_matrix(transition_matrix)
    if matrix.shape != (n_classes, n_classes):
        raise InputError(
            f"transition_matrix has shape {matrix.shape} and y has {n_classes} classes. "
            "Pass a row and a column for each class of y, in sorted order."
        )
    check_cells(len(true.codes), n_classes)
    return _relabel(y, true, np.arange(len(true.codes)), _draw_columns(matrix[true.codes], rng))


def flip_by_features(
    X: Any, y: Any, rate: float, *, estimator: Any = None, random_state: Any = None
) -> Any:
    """Make the mistakes that the features invite: ambiguous rows move to likely classes.

    A classifier is fitted on the true labels. Rows are drawn in proportion to the square root of
    the probability that it gives to other classes, and each new label in proportion to that
    class's probability.

    Parameters
    ----------
    X : array-like, sparse matrix or DataFrame of shape (n_samples, n_features)
        The features.
    y : array-like of shape (n_samples,)
        The true labels, of any type.
    rate : float in [0, 1]
        Exactly ``round(rate * n_samples)`` labels come back wrong.
    estimator : classifier with `predict_proba`, optional
        Cloned and fitted on all rows, so it should not memorise them. By default, a logistic
        regression on standardised features, with a DataFrame read as the cleaners read it.
    random_state : int, RandomState or None, default=None
        Seeds the draws.

    Returns
    -------
    y_noisy : the container of `y`, of shape (n_samples,)

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklnoise.noise import flip_by_features
    >>> X, y = load_iris(return_X_y=True)
    >>> int((flip_by_features(X, y, 0.1, random_state=0) != y).sum())
    15
    """
    check_number("rate", rate, 0, 1)
    true, rng = _read(y), check_random_state(random_state)
    n_rows = len(true.codes)
    check_cells(n_rows, len(true.classes))
    check_one_per_row("y", true.codes, count_table_rows(X))
    if estimator is None:
        X = TableEncoder().fit_transform(X)
        # Rows that weigh 100 in all keep the probabilities soft at any size.
        weights = dict.fromkeys(range(len(true.classes)), 100 / n_rows)
        estimator = make_pipeline(
            StandardScaler(with_mean=not sparse.issparse(X)),
            LogisticRegression(class_weight=weights, max_iter=1000),
        )
    # The floor leaves somewhere to go for a row of which the model is certain.
    others = np.maximum(clone(estimator).fit(X, true.codes).predict_proba(X), 1e-12)
    others[np.arange(n_rows), true.codes] = 0.0
    rows = _pick_rows(np.sqrt(others.sum(axis=1)), rate, rng)
    return _relabel(y, true, rows, _draw_columns(others[rows], rng))


def _read(y: Any) -> Labels:
    if not (n_rows := count_rows(y)):
        raise InputError("y is empty. Pass labels of at least two classes.")
    return read_labels(y, n_rows)


def _partners(classes: np.ndarray, pairs: Mapping[Any, Any] | None) -> np.ndarray:
    partner = np.arange(len(classes))
    if pairs is None:
        return np.roll(partner, -1)
    sources, targets = (
        codes_among(classes, list(side), "pairs") for side in (pairs, pairs.values())
    )
    partner[sources] = targets
    return partner


def _pick_rows(weights: np.ndarray, rate: float, rng: np.random.RandomState) -> np.ndarray:
    """Draw a share of the rows without replacement: those whose exponential clocks ring first."""
    check_number("rate", rate, 0, 1)
    return (rng.exponential(size=len(weights)) / weights).argsort()[: round(rate * len(weights))]


def _draw_columns(weights: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    cumulative = weights.cumsum(axis=1)
    return (cumulative > rng.random_sample((len(weights), 1)) * cumulative[:, -1:]).argmax(axis=1)


def _relabel(y: Any, true: Labels, rows: np.ndarray, codes: np.ndarray) -> Any:
    source_rows = np.arange(len(true.codes))
    source_rows[rows] = first_rows(true.codes)[codes]
    return with_labels_of(y, source_rows)
