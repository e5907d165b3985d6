"""Noise for a 0/1 matrix of tags. Each function returns a new container like `Y`."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler
from sklearn.svm import LinearSVC
from sklearn.utils import check_random_state

from sklnoise._core.containers import count_rows, with_tags
from sklnoise._core.data.features import count_table_rows
from sklnoise._core.encoding import TableEncoder
from sklnoise._core.labels import read_tags
from sklnoise._core.validation import check_number, check_one_per_row


def add_random_tags(Y: Any, ratio: float, *, random_state: Any = None) -> Any:
    """Turn true tags into candidates, by adding false ones chosen uniformly.

    Parameters
    ----------
    Y : array-like, sparse matrix or DataFrame of shape (n_samples, n_tags)
        The true tags, as 0 and 1.
    ratio : float >= 0
        False tags for each true tag of a row, as far as the row has room. A fraction is rounded
        up or down at random, so that the ratio holds on average.
    random_state : int, RandomState or None, default=None
        Seeds the draws.

    Returns
    -------
    Y_candidates : the container of `Y`, of shape (n_samples, n_tags)

    Examples
    --------
    >>> import numpy as np
    >>> from sklnoise.noise import add_random_tags
    >>> add_random_tags(np.eye(4, dtype=int), 2.0, random_state=0).sum(axis=1)
    array([3, 3, 3, 3])
    """
    check_number("ratio", ratio, 0)
    true, rng = _read(Y), check_random_state(random_state)
    return with_tags(Y, _add_best(true, rng.random_sample(true.shape), ratio, rng))


def add_plausible_tags(
    X: Any, Y: Any, ratio: float, *, estimator: Any = None, random_state: Any = None
) -> Any:
    """Turn true tags into candidates, by adding the false ones that a model scores highest.

    This is the noise of Xie and Huang's experiments with PML-NI. It follows the features, so it is
    much harder to remove than random tags.

    Parameters
    ----------
    X : array-like, sparse matrix or DataFrame of shape (n_samples, n_features)
        The features.
    Y : array-like, sparse matrix or DataFrame of shape (n_samples, n_tags)
        The true tags, as 0 and 1.
    ratio : float >= 0
        False tags for each true tag of a row, as in :func:`add_random_tags`.
    estimator : binary classifier with `decision_function` or `predict_proba`, optional
        A clone is fitted on each tag. By default, a linear SVM on features scaled to unit range.
    random_state : int, RandomState or None, default=None
        Seeds the rounding and the default SVM.

    Returns
    -------
    Y_candidates : the container of `Y`, of shape (n_samples, n_tags)

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from sklnoise.noise import add_plausible_tags
    >>> X, Y = make_multilabel_classification(n_classes=20, random_state=0)
    >>> float(add_plausible_tags(X, Y, 1.0, random_state=0).sum() / Y.sum())
    2.0
    """
    check_number("ratio", ratio, 0)
    true, rng = _read(Y), check_random_state(random_state)
    check_one_per_row("Y", true, count_table_rows(X))
    if estimator is None:
        X = TableEncoder().fit_transform(X)
        X = (MaxAbsScaler() if sparse.issparse(X) else MinMaxScaler()).fit_transform(X)
        estimator = LinearSVC(max_iter=20_000, random_state=rng.randint(2**31 - 1))
    scores = np.full(true.shape, np.finfo(float).min)  # a tag that no row has is the last resort
    for tag in np.flatnonzero(true.any(axis=0) & ~true.all(axis=0)):
        model = clone(estimator).fit(X, true[:, tag])
        if hasattr(model, "decision_function"):
            scores[:, tag] = model.decision_function(X)
        else:
            scores[:, tag] = model.predict_proba(X)[:, 1]
    return with_tags(Y, _add_best(true, scores, ratio, rng))


def remove_tags(Y: Any, rate: float, *, random_state: Any = None) -> Any:
    """Remove a share of the tags, chosen uniformly. A row may lose all of its tags.

    Parameters
    ----------
    Y : array-like, sparse matrix or DataFrame of shape (n_samples, n_tags)
        The true tags, as 0 and 1.
    rate : float in [0, 1]
        Exactly ``round(rate * Y.sum())`` ones become zeros.
    random_state : int, RandomState or None, default=None
        Seeds the draws.

    Returns
    -------
    Y_incomplete : the container of `Y`, of shape (n_samples, n_tags)

    Examples
    --------
    >>> import numpy as np
    >>> from sklnoise.noise import remove_tags
    >>> int(remove_tags(np.ones((5, 4), dtype=int), 0.25, random_state=0).sum())
    15
    """
    check_number("rate", rate, 0, 1)
    tags, rng = _read(Y), check_random_state(random_state)
    cells = np.flatnonzero(tags)
    tags.flat[rng.choice(cells, round(rate * len(cells)), replace=False)] = False
    return with_tags(Y, tags)


def _read(Y: Any) -> np.ndarray:
    return read_tags(Y, count_rows(Y) or 0).present.copy()


def _add_best(
    true: np.ndarray, scores: np.ndarray, ratio: float, rng: np.random.RandomState
) -> np.ndarray:
    n_added = np.floor(ratio * true.sum(axis=1) + rng.random_sample(len(true)))
    rank = np.where(true, np.inf, -scores).argsort(axis=1, kind="stable").argsort(axis=1)
    return true | (rank < n_added[:, None])
