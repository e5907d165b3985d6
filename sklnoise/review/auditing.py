"""`audit`: from a raw table to a report."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from sklnoise._core.base import BaseCleaner
from sklnoise._core.batches import BatchCleaner, ReferenceCleaner
from sklnoise._core.data import Target, TargetOptions, read_target
from sklnoise._core.data.annotations import Annotations, read_annotations
from sklnoise._core.data.features import ReadingWarning
from sklnoise._core.data.reading import KINDS
from sklnoise._core.encoding import is_table, read_table
from sklnoise._core.errors import InputError, OptionError
from sklnoise.cleaners.choice import default_cleaner
from sklnoise.cleaners.consensus import ConsensusCleaner
from sklnoise.review.arguments import Divided, as_list, divide, has_column, named_facts
from sklnoise.review.report import AuditReport

_REFITTED = (
    "The cleaner was already fitted, and a copy of it was fitted anew on this table alone. To "
    "judge new rows by an earlier fit, pass it as reference."
)


def audit(
    X: Any,
    y: Any = None,
    *,
    target: Any = None,
    annotators: Any = None,
    kind: str | None = None,
    tag_separator: str | None = None,
    cleaner: Any = None,
    groups: Any = None,
    verified: Any = None,
    reviewed: Any = None,
    sources: Any = None,
    noise_rate: float | None = None,
    reference: Any = None,
    ignore: Any = (),
    random_state: Any = 0,
) -> AuditReport:
    """Find the labels that are probably wrong, with the evidence, and change nothing.

    Parameters
    ----------
    X : DataFrame, array-like or sparse matrix of shape (n_samples, n_features)
        The table. A pandas or polars frame may hold text, categories, dates and missing values.
    y : array-like of shape (n_samples,) or (n_samples, n_tags), default=None
        The labels, if they are not in X. Rows with a missing label are counted and not judged.
    target : column name or list of them, default=None
        The column of X that holds the labels, or several that each hold one tag as 0/1.
    annotators : list of column names, default=None
        In place of `target`: the columns of X that each hold one annotator's answers.
    kind : {"classes", "tags", "numbers", "ordered", "annotators"}, default=None
        What the target holds. None infers it where that is plain. With "annotators", X and y are
        as for ``ConsensusCleaner``.
    tag_separator : str, default=None
        What divides the tags in a cell, such as ``";"``. With ``""`` each cell is one class. None
        is the same, but refuses labels that look like delimited tags. Lists are always tags.
    cleaner : estimator, default=None
        An unfitted cleaner, such as ``CPRC()`` or ``LabelCleaner(threshold=0.8)``. None means
        ``LabelCleaner()``; ``RegressionCleaner()`` for numbers and ordered classes; and
        ``ConsensusCleaner()`` for annotators.
    groups : column name or array-like of shape (n_samples,), default=None
        Rows of one group, such as one patient's, do not vouch for each other.
    verified : array-like of bool of shape (n_samples,), default=None
        Rows whose labels are known to be right.
    reviewed : column name or array-like of the shape of y, default=None
        The right label where someone checked, and a missing value elsewhere. Leave the labels
        themselves as they were given, so that the cleaner can learn from the difference.
    sources : column name or array-like of shape (n_samples,), default=None
        Where each label came from, such as a branch, a person or a date. If there are none, the
        report names any column that looks like one.
    noise_rate : float in [0, 1), default=None
        Your rough belief about the share of wrong labels. It is a prior, not a quota.
    reference : DataFrame, (X, y) or fitted cleaner, default=None
        Judge the rows by what this other table shows. A DataFrame has the same `target`.
    ignore : column name or list of them, default=()
        Columns not to use as features. Nor is one that another argument names.
    random_state : int, RandomState instance or None, default=0
        The seed of the default cleaner.

    Returns
    -------
    AuditReport

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklnoise import audit
    >>> frame = load_iris(as_frame=True).frame
    >>> frame.loc[7, "target"] = 2
    >>> worst = audit(frame, target="target").ranked(1)[0]
    >>> worst.row, worst.given, worst.suggested
    (7, 2, 0)
    """
    facts = {"groups": groups, "verified": verified, "reviewed": reviewed, "sources": sources}
    if annotators is not None:
        if target is not None or y is not None:
            raise InputError("annotators stands in for the labels. Leave out target and y.")
        target, kind = annotators, Annotations.kind
    elif y is not None and (kind == Annotations.kind or isinstance(cleaner, ConsensusCleaner)):
        X, y = read_annotations(X, y, getattr(cleaner, "form", "auto"))
        kind = Annotations.kind
    options, ignore = TargetOptions(kind, raw=True, tag_separator=tag_separator), as_list(ignore)
    known_X, known_y = reference if isinstance(reference, tuple) else (reference, None)
    own = [name for name in ignore if has_column(X, name) or not has_column(known_X, name)]
    table = divide(X, y, target, own, facts)
    notes = [_REFITTED] * hasattr(cleaner, "result_")
    if reference is None:
        cleaner, labels = _choose_cleaner(table, options, cleaner, noise_rate, random_state)
    elif isinstance(reference, BaseEstimator):
        cleaner = _as_reference(reference, cleaner, noise_rate)
        labels = cleaner.read_target(table.y, table.X, options)
    else:
        if known_y is None and (target is None or not is_table(known_X)):
            raise InputError("Say where the reference's labels are: pass reference=(X, y).")
        known = divide(
            *(known_X, known_y, target if known_y is None else None),
            [name for name in ignore if has_column(known_X, name)],
            {fact: name for fact, name in named_facts(facts).items() if has_column(known_X, name)},
        )
        cleaner, labels = _choose_cleaner(known, options, cleaner, noise_rate, random_state)
        cleaner = ReferenceCleaner.learn(cleaner, known.X, labels, **known.facts)
        labels = cleaner.read_target(table.y, table.X, options)
    shown = {"index": table.row_names, "shown": table.shown, "backend": table.backend}
    return examine(cleaner, table.X, labels, table.facts, notes=notes, **shown)


def examine(
    cleaner: Any, X: Any, target: Target, facts: dict[str, Any], **for_report: Any
) -> AuditReport:
    """Fit a clone of `cleaner` and report. X and the `facts` about rows cover all the rows."""
    method = getattr(cleaner, "fitted", cleaner)
    for fact in ("groups", "sources"):
        if facts.get(fact) is not None and not has_fit_parameter(method, fact):
            raise OptionError(f"{type(method).__name__} cannot use {fact}. Leave them out.")
    if _has_gaps(X) and not get_tags(cleaner).input_tags.allow_nan:
        X = read_table(X)  # a table's gaps are filled in
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ReadingWarning)
        return AuditReport(clone(cleaner)._fit(X, target, **facts), **for_report)


def _choose_cleaner(
    table: Divided, options: TargetOptions, cleaner: Any, noise_rate: Any, random_state: Any
) -> tuple[Any, Target]:
    """Return the cleaner, and the labels as it takes them."""
    if cleaner is None:
        labels = read_target(table.y, table.X, options, KINDS)
        cleaner = default_cleaner(labels.kind, random_state=random_state)
    elif not isinstance(cleaner, BaseCleaner):
        raise TypeError(f"cleaner must be a cleaner, such as CPRC(); got {cleaner!r}.")
    else:
        labels = read_target(table.y, table.X, options, cleaner._kinds)
    if noise_rate is None:
        return cleaner, labels
    if "noise_rate" not in cleaner.get_params():
        raise OptionError(f"{type(cleaner).__name__} cannot use noise_rate. Leave it out.")
    return clone(cleaner).set_params(noise_rate=noise_rate), labels


def _as_reference(fitted: Any, cleaner: Any, noise_rate: Any) -> ReferenceCleaner:
    if not (isinstance(fitted, BatchCleaner) and hasattr(fitted, "result_")):
        raise InputError(
            "reference must be a table, or a fitted LabelCleaner or RegressionCleaner."
        )
    if cleaner is not None or noise_rate is not None:
        raise InputError(
            "A fitted reference has its own settings. Leave out cleaner and noise_rate."
        )
    return ReferenceCleaner(fitted)


def _has_gaps(X: Any) -> bool:
    return isinstance(X, np.ndarray) and X.dtype.kind == "f" and bool(np.isnan(X).any())
