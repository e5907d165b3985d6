"""The estimator for numbers and ordered classes."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags as EstimatorTags
from sklearn.utils.validation import check_memory

from sklnoise._core.actions import HARD_ACTIONS
from sklnoise._core.batches import BatchCleaner
from sklnoise._core.data import Features, LabelledTable, Result, Target, TargetOptions
from sklnoise._core.data.numbers import NumericResult
from sklnoise._core.errors import InputError
from sklnoise._core.progress import ProgressMixin, with_callbacks
from sklnoise._core.seeding import draw_seed
from sklnoise._core.validation import check_choice, check_n_jobs, check_number
from sklnoise.cleaners.regression.diagnosis import TELLING_SPREAD, diagnose
from sklnoise.cleaners.regression.fitting import N_STEPS, Facts, judge_numbers
from sklnoise.cleaners.regression.judge import CAUSE_NAMES, Verdict


class RegressionCleaner(ProgressMixin, BatchCleaner):
    """Give each number a probability of being wrong, and fix those that probably are.

    Quick models forecast each row's value and its spread without having seen it. A slip, such as a
    moved decimal point, a wrong sign or a source's other units, is undone exactly. Any other wrong
    value, and a code such as -999, is replaced by an estimate.

    The target may be skewed, bounded, a count or mostly zero. It may also be ordered classes, where
    a neighbouring grade is weak evidence of an error and a distant one is strong.

    Parameters
    ----------
    threshold : float, default=0.5
        Flag a value whose probability of being wrong exceeds this.
    action : {"auto", "relabel", "drop", "weight"}, default="auto"
        What becomes of a flagged row. "auto" is "relabel". "weight" multiplies its weight by the
        probability that its value is right.
    kind : {"numbers", "ordered"}, default=None
        What y holds. None is "ordered" for an ordered categorical, and otherwise "numbers".
    max_samples : int, default=100_000
        The most rows that the models are trained on. Every row is judged.
    memory : str or joblib.Memory, default=None
        Where to cache all that does not depend on `threshold` and `action`.
    n_jobs : int, default=None
        The number of threads; None is one and -1 is all. The result does not depend on it.
    random_state : int, RandomState or None, default=0
        Seeds the folds and the models.
    verbose : bool or "auto", default="auto"
        Whether to draw a progress bar. "auto" draws it on a terminal once a fit runs long.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The corrected values, in the type and precision of y.
    noise_mask_ : ndarray of shape (n_samples,)
        True where a value is flagged.
    noise_score_ : ndarray of shape (n_samples,)
        The probability that each given value is wrong.
    causes_ : ndarray of str of shape (n_samples,)
        What probably happened to each flagged value, such as "wrong sign"; "" for the others.
    expected_ : ndarray of shape (n_samples,)
        The median value for each row's features, by models that never saw its own.
    expected_range_ : ndarray of shape (n_samples, 2)
        The range that holds nine in ten true values for those features.
    noise_rate_ : float
        The expected share of wrong values.
    noise_rate_interval_ : tuple of float
        Its 90% interval. Errors far smaller than the usual scatter are not counted.
    conclusive_ : bool
        Whether errors were found, or the features say enough that they would have been.
    diagnosis_ : str
        What was found, with a count of each kind of slip.
    ignored_columns_ : dict
        The columns that were left out, such as identifiers, each with the reason.
    n_features_in_ : int
        The number of columns of X.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklnoise import RegressionCleaner
    >>> X, true = load_diabetes(return_X_y=True)
    >>> y = true.copy()
    >>> y[[3, 8]] *= 100, -1
    >>> cleaner = RegressionCleaner().fit(X, y)
    >>> cleaner.causes_[cleaner.noise_mask_].tolist()
    ['100 times too large', 'wrong sign']
    >>> bool((cleaner.labels_ == true).all())
    True
    """

    _actions = ("auto", *HARD_ACTIONS)
    _kinds = ("numbers", "ordered")

    def __init__(
        self,
        threshold: float = 0.5,
        *,
        action: str = "auto",
        kind: str | None = None,
        max_samples: int = 100_000,
        memory: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool | str = "auto",
    ) -> None:
        self.threshold = threshold
        self.action = action
        self.kind = kind
        self.max_samples = max_samples
        self.memory = memory
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        sample_weight: Any = None,
        verified: Any = None,
        reviewed: Any = None,
        sources: Any = None,
    ) -> Self:
        """Judge the values.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (n_samples, n_features)
            The features; NaN is allowed.
        y : array-like of shape (n_samples,)
            The numbers or ordered classes in doubt.
        groups : array-like of shape (n_samples,), default=None
            Rows of one group, such as one patient's, never vouch for each other.
        sample_weight : array-like of shape (n_samples,), default=None
            How much each row counts in the models, up to a twentieth of the whole. A row of weight
            zero is still judged.
        verified : array-like of bool of shape (n_samples,), default=None
            True where the value is known to be right. These rows never change.
        reviewed : array-like of shape (n_samples,), default=None
            The right value where someone checked, and None or NaN elsewhere. Leave y as it was
            given: the answers also show which kinds of suspect are really wrong.
        sources : array-like of shape (n_samples,), default=None
            Who or what recorded each value. A source, a group or a run of rows that is evidently
            in other units is converted.

        Returns
        -------
        self
        """
        facts = {"groups": groups, "verified": verified, "reviewed": reviewed, "sources": sources}
        return self._fit(X, y, sample_weight=sample_weight, **facts)

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("threshold", self.threshold, 0, 1)
        check_choice("kind", self.kind, (None, *self._kinds))
        check_number("max_samples", self.max_samples, 100, integer=True)
        check_n_jobs(self.n_jobs)

    def _fit(self, X: Any, y: Any, **facts: Any) -> Self:
        super()._fit(X, y, options=TargetOptions(self.kind), **facts)
        self.causes_, self.expected_, self.expected_range_ = _details(
            self.result_, self.target_
        ).values()
        return self

    @with_callbacks
    def _clean(self, table: LabelledTable) -> Result:
        features, target, rows = table
        if not np.ptp(target.codes[rows.weights > 0]):
            raise InputError(
                "The rows of positive weight all have one value, so none can be told wrong. Give "
                "weight to rows with other values."
            )
        facts = Facts(
            target.codes.astype(float),
            rows.weights,
            rows.verified,
            np.where(rows.answers.known, rows.answers.codes, np.nan),
            rows.groups,
            None if rows.sources is None else rows.sources.codes,
            graded=len(target.names) > 0,
        )
        seed = self.random_state
        seed = int(seed) if isinstance(seed, Integral) else draw_seed(seed)
        stage = check_memory(self.memory).cache(judge_numbers, ignore=["n_jobs", "advance"])
        with self._progress(N_STEPS) as advance:
            self._judge, (verdict, margins, spread) = stage(
                features.numbers, facts, self.max_samples, seed, self.n_jobs, advance
            )

        known, answers = rows.settled()
        corrected = answers != target.codes
        result = self._decide(
            verdict._replace(score=np.where(known, corrected, verdict.score)), target
        )
        result.cause[corrected & (answers != result.suggested)] = "corrected on review"
        rate = float(np.average(result.score, weights=rows.weights))
        sure = [np.average(each, weights=rows.weights) for each in (corrected, corrected | ~known)]
        low, high = np.clip([rate - margins[0], rate + margins[1]], *sure).tolist()
        flagged = np.where(known, corrected, result.flagged)
        return replace(
            result,
            rate=rate,
            interval=(low, high),
            conclusive=bool(flagged.any() or spread <= TELLING_SPREAD),
            diagnosis=diagnose(result.cause[flagged], (low, high), spread),
        )

    def _judge_batch(self, features: Features, batch: Target, adapt: bool) -> Result:
        values = batch.codes.astype(float)
        return self._decide(self._judge.check(features.numbers, values, adapt, self.n_jobs), batch)

    def _batch_details(self, result: Result, batch: Target) -> dict[str, Any]:
        return _details(result, batch)

    def _decide(self, verdict: Verdict, target: Target) -> NumericResult:
        suggested, expected, bounds = (
            values.astype(target.codes.dtype)
            for values in (verdict.suggested, verdict.expected, verdict.range)
        )
        flagged = verdict.score > self.threshold
        return NumericResult(
            np.where(flagged, suggested, target.codes),
            flagged,
            verdict.score,
            suggested=suggested,
            cause=CAUSE_NAMES[verdict.cause],
            expected=expected,
            range=bounds,
        )


def _details(result: Any, target: Target) -> dict[str, np.ndarray]:
    return {
        "causes": np.where(result.flagged, result.cause, ""),
        "expected": target.decode(result.expected),
        "expected_range": target.decode(result.range),
    }
