"""Score a multi-label model when the validation rows have only candidate tags."""

from typing import Any

import numpy as np
from sklearn.metrics import make_scorer
from sklearn.utils import check_array

from sklnoise._core.containers import as_dense
from sklnoise._core.errors import InputError
from sklnoise._core.labels import read_tags
from sklnoise._core.validation import check_choice


def candidate_correlation(Y_candidates: Any, Y_predicted: Any) -> float:
    """Correlate predictions with the candidates, both centred within each row.

    F1 against the candidates rewards a model for predicting the false ones. A correlation does
    not: false candidates that fall at random shrink it by the same factor for every model, so
    models rank as they would against the true tags. That fails if the false candidates follow the
    features, since a model can then learn them.

    Parameters
    ----------
    Y_candidates : array-like, sparse matrix or DataFrame of shape (n_samples, n_tags)
        1 where a tag is a candidate, and 0 elsewhere.
    Y_predicted : array-like, sparse matrix or DataFrame of shape (n_samples, n_tags)
        Predicted tags as 0 and 1, or scores.

    Returns
    -------
    correlation : float in [-1, 1]
        Higher is better. It is 0 if either matrix never tells the tags of a row apart.

    Examples
    --------
    >>> from sklnoise.metrics import candidate_correlation
    >>> round(candidate_correlation([[1, 1, 0, 0]], [[1, 0, 0, 0]]), 3)
    0.577
    >>> candidate_correlation([[1, 1, 0, 0]], [[1, 1, 1, 1]])
    0.0
    """
    predicted = check_array(
        Y_predicted, accept_sparse=True, dtype=np.float64, input_name="Y_predicted"
    )
    candidates = read_tags(Y_candidates, predicted.shape[0]).present.astype(np.float64)
    if predicted.shape != candidates.shape:
        raise InputError(
            f"Y_predicted has {predicted.shape[1]} columns and Y_candidates has "
            f"{candidates.shape[1]}. Pass one column for each tag."
        )
    candidates = _centre_rows(candidates)
    predicted = _centre_rows(as_dense(predicted))
    size = np.linalg.norm(candidates) * np.linalg.norm(predicted)
    return float(np.vdot(candidates, predicted) / size) if size else 0.0


def candidate_scorer(response_method: str = "predict") -> Any:
    """Make a scorer of :func:`candidate_correlation`, to tune a model without true tags.

    Parameters
    ----------
    response_method : {"predict", "decision_function"}, default="predict"
        Whether to judge the predicted sets of tags, or the scores that rank them.

    Returns
    -------
    scorer : callable
        For any ``scoring=`` parameter.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklnoise import PMLNI
    >>> from sklnoise.metrics import candidate_scorer
    >>> X, Y = make_multilabel_classification(300, random_state=0)
    >>> search = GridSearchCV(PMLNI(), {"beta": [1, 1000]}, scoring=candidate_scorer())
    >>> search.fit(X, Y).best_params_
    {'beta': 1}
    """
    check_choice("response_method", response_method, ("predict", "decision_function"))
    return make_scorer(candidate_correlation, response_method=response_method)


def _centre_rows(matrix: np.ndarray) -> np.ndarray:
    shifted = matrix - matrix[:, :1]  # a constant row becomes exactly zero
    return shifted - shifted.mean(axis=1, keepdims=True)
