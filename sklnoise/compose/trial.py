"""Try the user's model on some rows, to learn whether the cleaner has anything to teach it.

To the cleaner, a rule that its models missed looks just like classes that overlap.
"""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from sklnoise._core.containers import take_rows
from sklnoise.compose.fit_parameters import follow_all

_MIN_ROWS = 60
_FEW_ROWS = 2000
_FEW_TREES = 25
_SMALL_CLASS = 3
# Chosen on the tables of benchmarks/pipelines/trust.py, which no headline figure uses.
_MAX_MODEL_SHARE = 0.25
_HARD_LABEL_COST = 0.1


def gains_nothing(
    model: Any, cleaner: Any, X: Any, y: Any, arguments: dict[str, Any], *, hard: bool
) -> bool:
    """Tell whether the model, trained on the labels `y`, knows what the held-out models do not.

    That is so if it earns a clear share in the blend of the two with the least Brier score. `hard`
    labels make a model overconfident, so it must also lag by more than that would cost.
    """
    result, n_rows = cleaner.result_, len(cleaner.result_.codes)
    if n_rows < _MIN_ROWS:
        return False
    train, test = _split(result.codes, cleaner._rows_.groups)
    try:
        fitted = _quick_clone(model)
        fitted.fit(take_rows(X, train), take_rows(y, train), **follow_all(arguments, n_rows, train))
        proba = _predict(fitted, take_rows(X, test), cleaner.target_.names)
    except ValueError, IndexError, AttributeError:
        return True  # as on a category that it never saw; any lasting fault shows in the real fit
    ours = result.held_out[test]
    if result.transition is not None:  # both are judged on labels that may be wrong
        ours = ours @ result.transition
    miss = cleaner.target_.indicators(result.codes[test]).toarray() - ours
    lead = proba - ours
    if hard and np.sum((miss - lead) ** 2) < (1 + _HARD_LABEL_COST) * np.sum(miss**2):
        return True
    excess = np.sum(lead * (miss - _MAX_MODEL_SHARE * lead), axis=1)
    return bool(excess.sum() > np.linalg.norm(excess - excess.mean()))  # by a standard error


def _quick_clone(model: Any) -> Any:
    """A forest shows what it can learn with a few of its trees."""
    model = clone(model, safe=False)
    if isinstance(model, RandomForestClassifier | ExtraTreesClassifier):
        model.set_params(n_estimators=min(model.n_estimators, _FEW_TREES))
    return model


def _split(codes: np.ndarray, groups: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Train on two thirds of a short table and a quarter of a long one, with every class."""
    n_rows = len(codes)
    units = np.arange(n_rows) if groups is None else groups
    draw = np.random.default_rng(0).permutation(units.max() + 1)[units] / (units.max() + 1)
    share = np.clip(_FEW_ROWS / n_rows, 1 / 4, 2 / 3)
    is_scarce = np.bincount(codes, draw < share)[codes] < _SMALL_CLASS
    is_train = (draw < share) | np.isin(units, units[is_scarce])
    is_test = ~is_train & (draw < share + _FEW_ROWS / n_rows)
    return np.flatnonzero(is_train), np.flatnonzero(is_test)


def _predict(model: Any, X: Any, names: np.ndarray) -> np.ndarray:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X) @ (np.reshape(model.classes_, (-1, 1)) == names)
    return (np.reshape(model.predict(X), (-1, 1)) == names).astype(float)
