"""`compare_cleaning`: cross-validate a model with and without each cleaner."""

from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.metrics import check_scoring
from sklearn.utils import check_random_state, get_tags
from sklearn.utils.parallel import Parallel, delayed

from sklnoise._core.errors import InputError
from sklnoise._core.labels import is_multilabel
from sklnoise._core.validation import check_n_jobs, check_number
from sklnoise.review.comparison.folds import Fold, make_rounds, rank_times, shuffled_folds
from sklnoise.review.comparison.options import make_options, try_options
from sklnoise.review.comparison.rows import ComparedRows
from sklnoise.review.comparison.verdict import CleaningComparison, judge


def compare_cleaning(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    cleaners: Any = None,
    scoring: Any = None,
    cv: Any = 5,
    n_repeats: int = 2,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    verified: Any = None,
    reviewed: Any = None,
    sources: Any = None,
    test_set: tuple[Any, Any] | None = None,
    confidence: float = 0.95,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> CleaningComparison:
    """Measure whether cleaning the labels improves a model, without needing clean labels.

    The model is cross-validated with no cleaning and with each cleaner, on the same folds.
    Cleaners see only the training part of a fold, and held-out labels stay as given.

    Parameters
    ----------
    estimator : classifier or regressor
        The model that you mean to train, or a pipeline that ends in it.
    X : array-like, sparse matrix or DataFrame of shape (n_samples, n_features)
        The features, which the cleaners and the model get as they are.
    y : array-like of shape (n_samples,) or (n_samples, n_tags)
        The labels in doubt.
    cleaners : estimator, list or dict of str to estimator, default=None
        Anything that :class:`CleanedClassifier` or :class:`CleanedRegressor` takes. None tries
        `LabelCleaner` relabelling (``"LabelCleaner"``) and soft (``"LabelCleaner soft"``), or for
        a regressor `RegressionCleaner`. No cleaning is always included, as ``"none"``.
    scoring : str or callable, default=None
        One scikit-learn scorer. None is accuracy, micro-averaged F1 for a matrix of tags, or the
        negated mean absolute error for a regressor.
    cv : int, splitter or iterable of (train, test), default=5
        A number gives shuffled, stratified folds that follow `groups` and `time`.
    n_repeats : int, default=2
        How many times shuffled folds are drawn.
    groups : array-like of shape (n_samples,), default=None
        Rows of one group never fall on both sides of a fold. Cleaners that take groups get them.
    time : array-like of shape (n_samples,), default=None
        Dates or numbers, in any order. Each fold then trains on earlier rows only.
    sample_weight : array-like of shape (n_samples,), default=None
        Weights for training and for scoring.
    verified : array-like of bool of shape (n_samples,), default=None
        Rows whose label is known to be right. Only they are scored.
    reviewed : array-like of the shape of y, default=None
        The right label where someone checked, and None or NaN elsewhere. Every option trains on
        the answers of its training rows. If 30 rows or more are answered, only they are scored.
    sources : array-like of shape (n_samples,), default=None
        Where each label came from, for the cleaners that take it.
    test_set : (X, y), default=None
        Other rows with right labels. They are scored in place of the held-out rows.
    confidence : float, default=0.95
        The probability that all the intervals hold together.
    n_jobs : int, default=None
        How many folds run at once.
    random_state : int, RandomState or None, default=0
        Seeds the folds, and every step that has no seed of its own.

    Returns
    -------
    comparison : CleaningComparison
        Scores, paired gains with their intervals, and a recommendation.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from sklnoise import CPRC, compare_cleaning
    >>> X, y = load_iris(return_X_y=True)
    >>> y[::5] = (y[::5] + 1) % 3
    >>> tree = DecisionTreeClassifier()
    >>> compare_cleaning(tree, X, y, cleaners=CPRC()).recommendation
    'CPRC'
    """
    check_number("confidence", confidence, 0, 1, closed="neither")
    check_n_jobs(n_jobs)
    if get_tags(estimator).input_tags.pairwise:
        raise InputError("compare_cleaning needs features, not a precomputed kernel or distances.")
    if verified is not None and test_set is not None:
        raise InputError("Pass verified or test_set, not both: each says which rows to score.")
    options, scorer = make_options(estimator, cleaners), _scorer(estimator, scoring, y)
    kinds = ("numbers",) if is_regressor(estimator) else ("classes", "tags")
    facts = {"groups": groups, "verified": verified, "reviewed": reviewed, "sources": sources}
    table = ComparedRows.read(X, y, kinds, sample_weight=sample_weight, **facts)

    rng = check_random_state(random_state)
    rounds = make_rounds(
        cv,
        n_repeats,
        X,
        y,
        strata=table.strata,
        groups=table.facts.get("groups"),
        time=rank_times(time, len(table)),
        rng=rng,
    )
    folds = [fold for each_round in rounds for fold in each_round]
    test_to_train = sum(len(f.test) for f in folds) / sum(len(f.train) for f in folds)
    scored = table if test_set is None else ComparedRows.read(*test_set, kinds)
    folds = _scored_folds(rounds, scored, is_test_set=test_set is not None, rng=rng)

    seeds = rng.randint(np.iinfo(np.int32).max, size=len(folds)).tolist()
    outcomes = Parallel(n_jobs=n_jobs)(
        delayed(try_options)(options, scorer, table, scored, fold, seed)
        for fold, seed in zip(folds, seeds, strict=True)
    )
    results = {name: [each[index] for each in outcomes] for index, name in enumerate(options)}
    return judge(results, options, test_to_train, confidence)


def _scorer(estimator: Any, scoring: Any, y: Any) -> Any:
    if scoring is None and is_regressor(estimator):
        scoring = "neg_mean_absolute_error"  # one held-out slip would decide a squared error
    elif scoring is None:
        scoring = "f1_micro" if is_multilabel(y) else "accuracy"
    if not (isinstance(scoring, str) or callable(scoring)):
        raise InputError(f"scoring must be one scorer, by name or as a callable; got {scoring!r}.")
    return check_scoring(estimator, scoring)


def _scored_folds(
    rounds: list[list[Fold]], scored: ComparedRows, is_test_set: bool, rng: np.random.RandomState
) -> list[Fold]:
    """Point each fold's `test` at the rows of `scored` that judge it."""
    folds = []
    for each_round in rounds:
        tests = [fold.test for fold in each_round]
        if is_test_set:
            # Were every fold scored on all of it, the folds would agree on its sampling error.
            parts = shuffled_folds(scored.strata, None, len(tests), rng)
            tests = [part.test for part in parts]
        elif scored.right is not None:
            tests = [rows[scored.right[rows]] for rows in tests]
        folds += [
            Fold(f.train, rows) for f, rows in zip(each_round, tests, strict=True) if len(rows)
        ]
    if len(folds) < 2 * len(rounds):
        raise InputError(
            "An interval needs at least two folds with rows to score. Use more folds, or verify "
            "more rows."
        )
    return folds
