"""Keep gradient boosting as it would be on the rows before they were copied and weighted."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sklearn.ensemble import HistGradientBoostingClassifier

STOPS_EARLY_ABOVE = 10_000
"""The number of rows above which ``early_stopping="auto"`` holds some out."""
_PENALTIES = ("l2_regularization", "reg_lambda")
_LEAST_PENALTY = 0.1
"""In rows of average weight."""


@contextmanager
def with_bounded_steps(model: Any, row_weight: float) -> Iterator[None]:
    """Lend a model whose leaves have no L2 penalty a slight one, for one fit.

    A light copy of an unlikely class has a gradient but next to no curvature. Its leaf's Newton
    step is then unbounded, and with many classes boosting can diverge to chance.
    """
    zeros = {name: getattr(model, name) for name in _PENALTIES if getattr(model, name, None) == 0}
    for name in zeros:
        setattr(model, name, _LEAST_PENALTY * row_weight)
    try:
        yield
    finally:
        for name, zero in zeros.items():
            setattr(model, name, zero)


@contextmanager
def as_on_plain_rows(model: Any, n_rows: int, *, weighted_bins: bool) -> Iterator[None]:
    """Adjust the model for one fit on `n_rows` rows or on copies of them. Others are left alone."""
    if not isinstance(model, HistGradientBoostingClassifier):
        yield
        return
    early_stopping, bin_data = model.early_stopping, model._bin_data
    if early_stopping == "auto":
        model.early_stopping = n_rows > STOPS_EARLY_ABOVE
    if not weighted_bins:
        # With weights, scikit-learn 1.9 sorts a column anew for each bin: longer than boosting.
        model._bin_data = lambda X, _, **options: bin_data(X, None, **options)
    try:
        yield
    finally:
        model.early_stopping = early_stopping
        vars(model).pop("_bin_data", None)
