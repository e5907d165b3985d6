"""The estimator that combines annotators."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags as EstimatorTags

from sklnoise._core.base import BaseCleaner
from sklnoise._core.data import Features, LabelledTable, Result, Target
from sklnoise._core.data.annotations import Annotations, read_annotations
from sklnoise._core.data.classes import Classes
from sklnoise._core.encoding import Table
from sklnoise._core.errors import NoFeaturesError
from sklnoise._core.progress import Advance, ProgressMixin, with_callbacks
from sklnoise._core.seeding import draw_seed
from sklnoise._core.validation import check_n_jobs, check_number, check_number_or_word
from sklnoise._core.wording import plural
from sklnoise._models.learners.user import check_classifiers
from sklnoise._models.preparation import Knowledge
from sklnoise._noise.sources.summary import Annotator, complement, describe, summarise
from sklnoise.cleaners.consensus.rounds import N_ROUNDS, HeldOut, find_consensus
from sklnoise.cleaners.default.classes import N_STEPS, fit_classes
from sklnoise.cleaners.default.settings import Settings

_NOTHING_TO_COMPARE = (
    "No row has two answers and no feature predicts them, so no answer can be told wrong. Add "
    "features, or have some rows answered twice."
)
_SLIGHT_KAPPA = 0.2
_SLIGHT_AGREEMENT = (
    " Answers to one row agree little more than chance, so they barely show how common each class "
    "is, and many labels may be wrong. Check about fifty rows, and pass them as reviewed."
)


class ConsensusCleaner(ProgressMixin, BaseCleaner):
    """Combine several annotators' answers into one label a row, and rate the annotators.

    Each annotator has a confusion matrix, shrunk towards the others'. The features, if there are
    any, act as one more annotator, through models that never saw the row.

    Parameters
    ----------
    form : {"auto", "wide", "long"}, default="auto"
        Whether the answers have a column for each annotator, or the columns (row, annotator,
        label). "auto" is "long" if they have those names, or task or item, worker, and answer.
    action : {"auto", "soft", "relabel", "drop", "weight"}, default="auto"
        What a model learns from: probabilities, or the consensus. "drop" and "weight" keep the
        majority's labels, and leave out or weigh down the rows where the consensus differs.
    trust : float in [0, 1] or "auto", default="auto"
        How far a model that learns from probabilities follows `label_proba_`, and not the
        held-out models.
    estimator : classifier or list of classifiers, default=None
        Classifiers to consult besides the built-in models.
    max_samples : int, default=100_000
        The most rows that the models are trained on. Every row is judged.
    n_jobs : int, default=None
        The number of threads; None is one and -1 is all. The result does not depend on it.
    random_state : int, RandomState or None, default=0
        Seeds the folds and the models.
    verbose : bool or "auto", default="auto"
        Whether to draw a progress bar. "auto" draws it on a terminal once a fit runs long.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The likeliest class. A row with no answer has NaN if the labels are numbers, else None.
    label_proba_ : ndarray of shape (n_samples, n_classes)
        The probability of each class; NaN in a row with no answer.
    noise_score_ : ndarray of shape (n_samples,)
        The probability that the row's majority vote is wrong; NaN in a row with no answer.
    noise_mask_ : ndarray of shape (n_samples,)
        True where `labels_` differs from the majority vote, in which ties go to the commoner class.
    noise_rate_ : float
        The expected share of rows whose majority vote is wrong.
    annotators_ : list of Annotator
        Named tuples, worst first: `name`, `n_answers`, `accuracy`, its 90% `interval`, the
        commonest `confusions` as (true class, answer, rows), and whether they `stands_out`.
    n_unanswered_ : int
        The rows with no answer. A model after the cleaner is trained without them.
    row_ids_ : ndarray of shape (n_samples,)
        Only for the long form without X: the sorted names of the rows that the others describe.
    conclusive_ : bool
        False if there was nothing to compare any answer with. All of them then stand.
    diagnosis_ : str
        What was found.
    classes_ : ndarray of shape (n_classes,)
        The sorted class labels.

    References
    ----------
    A. P. Dawid and A. M. Skene, "Maximum likelihood estimation of observer error-rates using the EM
    algorithm", Applied Statistics 28(1), 1979.

    V. C. Raykar et al., "Learning from crowds", Journal of Machine Learning Research 11, 2010.

    Examples
    --------
    >>> from sklnoise import ConsensusCleaner
    >>> answers = [["cat", "cat", "dog"], ["dog", None, "dog"], [None, None, None]]
    >>> ConsensusCleaner().fit(None, answers).labels_.tolist()
    ['cat', 'dog', None]
    """

    _kinds = (Annotations.kind,)

    def __init__(
        self,
        *,
        form: str = "auto",
        action: str = "auto",
        trust: float | str = "auto",
        estimator: Any = None,
        max_samples: int = 100_000,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool | str = "auto",
    ) -> None:
        self.form = form
        self.action = action
        self.trust = trust
        self.estimator = estimator
        self.max_samples = max_samples
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self, X: Any, y: Any, *, groups: Any = None, sample_weight: Any = None, reviewed: Any = None
    ) -> Self:
        """Combine the answers.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (n_samples, n_features), or None
            The features; NaN is allowed.
        y : array-like or DataFrame of shape (n_samples, n_annotators) or (n_answers, 3)
            The answers, with NaN, None or a blank for none. The long form names a row by its label
            in the index of a pandas X, and by its position in any other.
        groups : array-like of shape (n_samples,), default=None
            Rows of one group, such as one patient's, never vouch for each other.
        sample_weight : array-like of shape (n_samples,), default=None
            How much each row counts in the models. A row of weight zero rates no annotator.
        reviewed : array-like of shape (n_samples,), default=None
            The right label where it is known, as for test questions, and None or NaN elsewhere.

        Returns
        -------
        self
        """
        return self._fit(X, y, groups=groups, sample_weight=sample_weight, reviewed=reviewed)

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number_or_word("trust", self.trust, 0, 1)
        check_number("max_samples", self.max_samples, 100, integer=True)
        check_n_jobs(self.n_jobs)

    def _fit(self, X: Any, y: Any, **facts: Any) -> Self:
        if not isinstance(y, Target):
            X, y = read_annotations(X, y, self.form)
        return super()._fit(X, y, **facts)

    def _read_features(self, X: Any, target: Target) -> Features:
        assert isinstance(target, Annotations)
        try:
            return super()._read_features(X, target)
        except NoFeaturesError:  # a report then compares rows by their answers
            tally = target.votes.tally(len(target.names))
            return Features(tally, Table([], [], len(tally)))

    @with_callbacks
    def _clean(self, table: LabelledTable) -> Result:
        features, target, rows = table
        assert isinstance(target, Annotations)
        models = () if self.estimator is None else check_classifiers(self.estimator)
        has_features = features.encoder is not None
        with self._progress(N_ROUNDS * (N_STEPS + len(models))) as advance:
            learner = self._learner(table, models, advance) if has_features else None
            fit, held_out = find_consensus(target, rows, learner)

        proba, codes, votes = fit.proba, fit.proba.argmax(axis=1), target.votes
        rates, stands_out = (
            fit.figures(votes, rows.weights[votes.rows] > 0),
            fit.rates.standing_out(votes.sizes),
        )
        sources = summarise(target.annotators, votes, rates, stands_out, proba, target.titles)
        self.annotators_ = [Annotator(*complement(source)) for source in sources]
        self.classes_ = target.names
        diagnosis = (
            f"Combined {plural(len(votes.rows), 'answer')} of {plural(len(sources), 'annotator')}; "
            "a flagged row is one whose majority vote is overruled. "
            + describe(sources, "annotator")
        )
        has_evidence = held_out is not None or bool(rows.answers.known.any())
        if not has_evidence and votes.kappa() < _SLIGHT_KAPPA:
            diagnosis += _SLIGHT_AGREEMENT
        conclusive = has_evidence or len(votes.rows) > len(codes)
        if not conclusive:
            codes, diagnosis = target.codes, _NOTHING_TO_COMPARE
            proba = (proba + np.eye(proba.shape[1])[codes]) / 2  # so that no model overrules them
        score = 1 - proba[np.arange(len(codes)), target.codes]
        result = Result(codes, codes != target.codes, score, proba, held_out)
        rate = float(np.average(score, weights=rows.weights))
        return replace(result, rate=rate, conclusive=conclusive, diagnosis=diagnosis)

    def _learner(self, table: LabelledTable, models: Any, advance: Advance) -> HeldOut:
        features, _, rows = table
        rng, known = np.random.default_rng(draw_seed(self.random_state)), rows.settled().known

        def held_out(labels: Classes, weights: np.ndarray) -> Result:
            knowledge = Knowledge(weights, np.zeros_like(known), rows.groups, models)
            doubted = np.ones(len(labels.names), dtype=bool)
            settings = Settings(doubted, False, None, self.max_samples, int(rng.integers(2**31)))
            return fit_classes(features, labels, knowledge, settings, self.n_jobs, advance)[1]

        return held_out

    def _store(self, table: LabelledTable, result: Result) -> Self:
        """Give the attributes a line for each of the caller's rows, answered or not."""
        target = super()._store(table, result).target_
        assert isinstance(target, Annotations)
        self.n_unanswered_ = target.n_rows - len(target.rows)
        if target.row_ids is not None:
            self.row_ids_ = target.row_ids
        if self.n_unanswered_:
            blank = np.nan if self.labels_.dtype.kind in "iuf" else None
            self.labels_ = target.spread(self.labels_, blank)
            self.label_proba_: np.ndarray = target.spread(self.label_proba_, np.nan)
            self.noise_score_ = target.spread(self.noise_score_, np.nan)
            self.noise_mask_ = target.spread(self.noise_mask_, False)
        return self

    def _ask(self, n: int) -> np.ndarray:
        """Put the least sure rows first: here no answer needs to be a random sample."""
        check_number("n", n, 0, integer=True)
        doubt, is_open = self._doubt(), ~self._rows_.settled().known
        return np.flatnonzero(is_open)[np.argsort(-doubt[is_open], kind="stable")][:n]
