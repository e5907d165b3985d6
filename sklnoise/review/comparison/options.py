"""The options of a comparison, and how each does on one fold."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone, is_regressor
from sklearn.utils.validation import has_fit_parameter

from sklnoise._core.caching import LastCall
from sklnoise._core.containers import take_rows
from sklnoise._core.errors import InputError
from sklnoise._core.seeding import seeded_clone
from sklnoise.cleaners.default import LabelCleaner
from sklnoise.cleaners.regression import RegressionCleaner
from sklnoise.compose import CleanedClassifier, CleanedRegressor
from sklnoise.compose.routing import last_step, name_for_last_step
from sklnoise.review.comparison.folds import Fold
from sklnoise.review.comparison.rows import ComparedRows
from sklnoise.review.comparison.verdict import NO_CLEANING, FoldResult

_N_SHUFFLES = 3


def make_options(estimator: Any, cleaners: Any) -> dict[str, Any]:
    """Return the unfitted model of each option by name, beginning with no cleaning."""
    host = CleanedRegressor if is_regressor(estimator) else CleanedClassifier
    if cleaners is None and is_regressor(estimator):
        cleaners = RegressionCleaner(verbose=False)
    elif cleaners is None:
        cleaners = {
            "LabelCleaner": LabelCleaner(action="relabel", verbose=False),
            "LabelCleaner soft": LabelCleaner(action="soft", verbose=False),
        }
    if not isinstance(cleaners, Mapping):
        listed = list(cleaners) if isinstance(cleaners, list | tuple) else [cleaners]
        listed = [cleaner for cleaner in listed if cleaner is not None]
        names = [type(last_step(cleaner)).__name__ for cleaner in listed]
        cleaners = {
            " ".join(repr(cleaner).split()) if names.count(name) > 1 else name: cleaner
            for name, cleaner in zip(names, listed, strict=True)
        }
    if not cleaners or NO_CLEANING in cleaners:
        raise InputError(
            f"cleaners must hold at least one cleaner, and none named {NO_CLEANING!r}: that "
            "option is always included."
        )
    cleaned = {str(name): host(each, estimator) for name, each in cleaners.items()}
    return clone({NO_CLEANING: estimator, **cleaned})


def try_options(
    options: Mapping[str, Any],
    scorer: Any,
    table: ComparedRows,
    scored: ComparedRows,
    fold: Fold,
    seed: int,
) -> list[FoldResult]:
    """Fit and score each option with one seed, so that they differ by the cleaning alone."""
    baseline, *hosts = (seeded_clone(model, seed) for model in options.values())
    cleaners, memory = [last_step(host.cleaner) for host in hosts], LastCall()
    for cleaner in cleaners:
        has_twin = sum(type(other) is type(cleaner) for other in cleaners) > 1
        if has_twin and getattr(cleaner, "memory", False) is None:
            cleaner.set_params(memory=memory)
    train, test = table.take(fold.train), scored.take(fold.test)
    # Our own per-row parameters need no requests from the caller's estimators.
    with config_context(enable_metadata_routing=False if table.facts else None):
        pairs = zip([baseline, *hosts], [None, *cleaners], strict=True)
        return [_score(_fit(model, cleaner, train), scorer, test, seed) for model, cleaner in pairs]


def _fit(model: Any, cleaner: Any, train: ComparedRows) -> Any:
    params = {
        name_for_last_step(model, name): value
        for name, value in train.facts.items()
        if name == "sample_weight" or (cleaner is not None and has_fit_parameter(cleaner, name))
    }
    # The copy lets each fitted model go before the next is made.
    fitted = clone(model)
    fitted.fit(train.X, train.y if "reviewed" in params else train.corrected, **params)
    return fitted


def _score(model: Any, scorer: Any, test: ComparedRows, seed: int) -> FoldResult:
    weights = {name: test.facts[name] for name in test.facts.keys() & {"sample_weight"}}
    try:
        score = scorer(model, test.X, test.corrected, **weights)
    except (ValueError, AttributeError) as error:  # the second, for want of predict_proba
        raise InputError(
            f"The model could not be scored ({error}). Choose a scoring that suits the target and "
            "the model, such as f1_macro or roc_auc_ovr for several classes."
        ) from error
    if not np.isfinite(score):
        raise InputError(
            f"The scorer returned {score} on a fold of {len(test)} rows. Use fewer folds, or a "
            "metric that does not need every class in each."
        )
    rng = np.random.default_rng(seed)
    shuffles = (take_rows(test.X, rng.permutation(len(test))) for _ in range(_N_SHUFFLES))
    chance = np.mean([scorer(model, X, test.corrected, **weights) for X in shuffles])
    cleaner = last_step(getattr(model, "cleaner_", None))
    return FoldResult(
        float(score), float(chance), float(np.mean(getattr(cleaner, "noise_mask_", 0)))
    )
