"""What a model can do with soft targets, read from its signature, tags and parameters."""

from fnmatch import fnmatchcase
from typing import Any

from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from sklnoise.compose.boosting import STOPS_EARLY_ABOVE
from sklnoise.compose.routing import routing_enabled

_HAS_FOLDS = ("cv", "*_cv", "*folds", "n_splits", "cleaner")
"""Parameters whose mere presence shows an inner split, as None means the default folds."""
_HOLDS_ROWS_OUT = ("oob_score", "probability", "test_size", "val_*", "valid*_[fsr]*", "holdout*")
_COUNTS_CLASSES = ("is_unbalance", "auto_class_weights", "sampling_strategy")


def learns_labels(model: Any) -> bool:
    """Tell a classifier, or what may be one, from a transformer, regressor or cleaner."""
    kind = get_tags(model).estimator_type if hasattr(model, "__sklearn_tags__") else None
    is_model = kind == "classifier" or (kind is None and not hasattr(model, "transform"))
    return is_model and not hasattr(model, "fit_resample")


def honours_weights(model: Any) -> bool:
    """Tell whether the model and each classifier in it are sure to use weights that it is given."""
    inner = [part for part in _parts(model)[1:] if hasattr(part, "predict")]
    try:
        if routing_enabled() and isinstance(get_routing_for_object(model), MetadataRouter):
            requests = map(get_routing_for_object, inner or [model])
            return all(each.consumes("fit", ["sample_weight"]) for each in requests)
    except NotImplementedError:  # as AdaBoost says that it takes nothing under routing
        return False
    return all(has_fit_parameter(part, "sample_weight") for part in (model, *inner))


def needs_each_row_once(model: Any, n_rows: int) -> bool:
    """Tell a model that would test on copies of its training rows, or miscount the classes."""
    if hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.pairwise:
        return True
    outer, *inner = map(_settings, _parts(model))
    if outer.get("early_stopping") == "auto":  # only the outermost can be told how many rows it has
        outer["early_stopping"] = n_rows > STOPS_EARLY_ABOVE
    return any(map(_splits_or_counts, (outer, *inner)))


def _splits_or_counts(settings: dict[str, Any]) -> bool:
    if settings.get("early_stopping", settings.get("n_iter_no_change", True)) in (False, None):
        settings = {**settings, "validation_fraction": None}

    def named(*patterns: str) -> list[Any]:
        return [v for name, v in settings.items() if any(fnmatchcase(name, p) for p in patterns)]

    switches = named(*_HOLDS_ROWS_OUT, *_COUNTS_CLASSES)
    is_on = any(value not in (None, False, "deprecated") for value in switches)
    return is_on or bool(named(*_HAS_FOLDS)) or isinstance(settings.get("class_weight"), str)


def _parts(model: Any) -> list[Any]:
    nested = model.get_params(deep=True).values() if hasattr(model, "get_params") else ()
    return [model, *(p for p in nested if hasattr(p, "fit") and not isinstance(p, type))]


def _settings(part: Any) -> dict[str, Any]:
    settings = part.get_params(deep=False) if hasattr(part, "get_params") else vars(part)
    # An array has no truth value, and all that matters here is that it was given.
    return {name: hasattr(value, "shape") or value for name, value in settings.items()}
