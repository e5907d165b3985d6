"""Fit a model on a cleaner's probabilities, in the best form that the model takes."""

from typing import Any

import numpy as np

from sklnoise._core.containers import take_rows
from sklnoise._core.grouping import first_rows
from sklnoise._core.soft_targets import soft_targets
from sklnoise._core.validation import read_sample_weight
from sklnoise.compose.boosting import as_on_plain_rows, with_bounded_steps
from sklnoise.compose.fit_parameters import follow_all
from sklnoise.compose.model_traits import honours_weights, learns_labels, needs_each_row_once
from sklnoise.compose.soft_rows import likeliest, weighted_copies
from sklnoise.compose.trial import gains_nothing

# Chosen on the tables of benchmarks/pipelines/trust.py, which no headline figure uses.
_LEAST_MOVED = 0.03
_POWER_PER_ERROR = 2.5


def teaches(cleaner: Any) -> bool:
    """Tell whether a fitted cleaner hands the model probabilities, besides its corrected labels."""
    result = cleaner.result_
    if cleaner.action != "auto":
        return bool(cleaner.action == "soft")
    # Doubting the candidates that survived the cut costs more true tags than false ones.
    if getattr(cleaner, "candidates", False) and _own_trust(cleaner) and result.flagged.any():
        return False
    return result.held_out is not None and len(cleaner.target_.names) > 0


def fit_softly(model: Any, cleaner: Any, X: Any, y: Any, arguments: dict[str, Any]) -> None:
    """Fit the model. `y` holds the cleaner's cautious labels, which are also the last resort."""
    result, own_trust = cleaner.result_, _own_trust(cleaner)
    codes, n_rows, is_classes = result.codes, len(result.codes), result.codes.ndim == 1
    # Without a sign of wrong labels, softening pays only if the cleaner is the better model.
    unsure = is_classes and cleaner.action == "auto" and own_trust and not result.conclusive
    if not learns_labels(model):
        model.fit(X, y, **arguments)
        return
    weighted, once = honours_weights(model), needs_each_row_once(model, n_rows)
    if is_classes and once:
        if weighted and not unsure:
            # The held-out probabilities would make the model's own validation flatter it.
            proba = soft_targets(cleaner, trust=1.0 if own_trust else None)
            _fit_weighted(model, X, y, arguments, _confidence(proba, codes, arguments), n_rows)
        else:
            model.fit(X, y, **arguments)
        return

    proba = soft_targets(cleaner)
    if unsure and (
        1 - proba[np.arange(n_rows), codes].mean() < _LEAST_MOVED
        or gains_nothing(model, cleaner, X, y, arguments, hard=not weighted)
    ):
        model.fit(X, y, **arguments)
    elif weighted and not once:
        if is_classes and own_trust and result.conclusive:
            # Wrong labels flatten the held-out probabilities, and the model averages them again.
            proba = proba ** (1 + _POWER_PER_ERROR * (result.rate or 0))
        rows, labels, weights = weighted_copies(proba, codes)
        X, y = take_rows(X, rows), _relabelled(cleaner, y, rows, labels)
        _fit_weighted(model, X, y, follow_all(arguments, n_rows, rows), weights, n_rows)
    else:
        labels = likeliest(proba, codes)
        model.fit(X, _relabelled(cleaner, y, np.arange(n_rows), labels), **arguments)


def _own_trust(cleaner: Any) -> bool:
    return isinstance(getattr(cleaner, "trust", "auto"), str)


def _relabelled(cleaner: Any, y: Any, rows: np.ndarray, labels: np.ndarray) -> Any:
    """Return these rows of `y` with these labels, in its container and dtype."""
    if labels.ndim == 2:
        return cleaner.target_.write(take_rows(y, rows), labels)
    relabelled = take_rows(y, first_rows(cleaner.result_.codes)[labels])
    return relabelled.set_axis(y.index[rows]) if hasattr(y, "set_axis") else relabelled


def _confidence(proba: np.ndarray, codes: np.ndarray, arguments: dict[str, Any]) -> np.ndarray:
    """Weigh each row by its label's probability, so that each class keeps its total weight."""
    own = np.maximum(proba[np.arange(len(codes)), codes], 1e-3)
    given = read_sample_weight(arguments.get("sample_weight"), len(codes))
    before, after = np.bincount(codes, given)[codes], np.bincount(codes, given * own)[codes]
    return own * np.divide(before, after, out=np.ones_like(own), where=after > 0)


def _fit_weighted(
    model: Any, X: Any, y: Any, arguments: dict[str, Any], weights: np.ndarray, n_rows: int
) -> None:
    given = arguments.get("sample_weight")
    weights = weights * read_sample_weight(given, len(weights))
    with (
        as_on_plain_rows(model, n_rows, weighted_bins=given is not None),
        with_bounded_steps(model, float(weights.sum()) / n_rows),
    ):
        model.fit(X, y, **arguments | {"sample_weight": weights})
