"""The default cleaner's estimator."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags as EstimatorTags
from sklearn.utils.validation import check_memory

from sklnoise._core.batches import BatchCleaner
from sklnoise._core.data import Features, LabelledTable, Result, Target
from sklnoise._core.labels import check_cells, check_n_classes
from sklnoise._core.progress import ProgressMixin, with_callbacks
from sklnoise._core.seeding import draw_seed
from sklnoise._core.validation import (
    check_choice,
    check_n_jobs,
    check_number,
    check_number_or_word,
    check_share,
)
from sklnoise._models.embedding import embed
from sklnoise._models.learners.user import check_classifiers
from sklnoise._models.preparation import Knowledge
from sklnoise._noise.answers import Coordinates, learn_from_answers
from sklnoise.cleaners.default.classes import N_STEPS, fit_classes
from sklnoise.cleaners.default.precomputed import read_probabilities
from sklnoise.cleaners.default.settings import Settings
from sklnoise.cleaners.default.sources import N_REFITS, fit_by_sources
from sklnoise.cleaners.default.tags import fit_tags

_STAGES: dict[str, Any] = {"classes": fit_classes, "tags": fit_tags}
"""The expensive stage for each kind of target."""


class LabelCleaner(ProgressMixin, BatchCleaner):
    """Give each label a probability of being wrong, and fix those that probably are.

    Several quick models judge each row without having seen it. Labels change only where the table
    shows that they are wrong, and not merely that its classes overlap.

    Given a 0/1 matrix of tags it judges each cell. `labels_`, `noise_mask_`, `noise_score_` and
    `label_proba_` then have the matrix's shape, and `transition_matrix_` is (n_tags, 2, 2).

    Parameters
    ----------
    threshold : float, default=0.5
        Flag a label whose probability of being wrong exceeds this. A flagged label is replaced by
        the likeliest other class, unless that class falls short of the given one (by more than a
        threshold under 0.5 allows).
    action : {"auto", "soft", "relabel", "drop", "weight"}, default="auto"
        What a model after the cleaner learns from. With "soft" it is class probabilities, and with
        "auto" too, unless the model proves to know more than the cleaner. `fit_resample` relabels
        under both. "weight" multiplies a flagged row's weight by the chance that it is right.
    noise_rate : float in [0, 1), default=None
        Your rough belief about the share of wrong labels. It is a prior, not a quota.
    trust : float in [0, 1] or "auto", default="auto"
        How far those probabilities follow each row's label: 1 gives `label_proba_`, and 0 the
        held-out models' view. "auto" falls as classes overlap and labels err.
    estimator : classifier, list of classifiers or "precomputed", default=None
        Classifiers to consult besides the built-in models. Each is cloned and fitted six times, on
        X as you pass it, or encoded if it cannot take that. With "precomputed", X holds
        out-of-fold probabilities from a model of your own, with a column for each class: named
        after it, or in sorted order.
    trusted_classes : array-like, default=None
        Labels that are never doubted. Other rows may still be moved into these classes. For a
        matrix of tags: the columns to leave as they are, by name in a DataFrame, else by position.
    candidates : bool, default=False
        Whether a matrix of tags holds candidates, which include every true tag. Tags are then only
        removed, and never a row's last one.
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
        The corrected labels.
    noise_mask_ : ndarray of shape (n_samples,)
        True where a label is flagged.
    noise_score_ : ndarray of shape (n_samples,)
        The probability that each given label is wrong.
    label_proba_ : ndarray of shape (n_samples, n_classes)
        The probability of each true class, given the row and its label.
    noise_rate_ : float
        The expected share of wrong labels, as they were given.
    noise_rate_interval_ : (float, float)
        A 90% interval for it. Without `reviewed`, both cover only the errors that the features can
        reveal.
    transition_matrix_ : ndarray of shape (n_classes, n_classes)
        The probability of each given label (column) for each true class (row).
    conclusive_ : bool
        Whether wrong labels could be told from overlapping classes. If not, a score counts half
        against `threshold`, so by default nothing is flagged.
    diagnosis_ : str
        What was found, or why nothing could be.
    sources_ : list of Source
        Only with `sources`. Named tuples, worst first: `name`, `n_rows`, `error_rate`, its 90%
        `interval`, the commonest `confusions` as (true class, label, rows), and `stands_out`.
    classes_ : ndarray of shape (n_classes,)
        The sorted class labels, or the tags' column names or positions.
    ignored_columns_ : dict
        The columns that were left out, such as identifiers, each with the reason.
    n_features_in_ : int
        The number of columns of X.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklnoise import LabelCleaner
    >>> X, true = load_wine(return_X_y=True)
    >>> y = true.copy()
    >>> y[::10] = (y[::10] + 1) % 3
    >>> X_clean, y_clean = LabelCleaner().fit_resample(X, y)
    >>> int((y != true).sum()), bool((y_clean != true).sum() < 5)
    (18, True)
    """

    _kinds = tuple(_STAGES)

    def __init__(
        self,
        threshold: float = 0.5,
        *,
        action: str = "auto",
        noise_rate: float | None = None,
        trust: float | str = "auto",
        estimator: Any = None,
        trusted_classes: Any = None,
        candidates: bool = False,
        max_samples: int = 100_000,
        memory: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool | str = "auto",
    ) -> None:
        self.threshold = threshold
        self.action = action
        self.noise_rate = noise_rate
        self.trust = trust
        self.estimator = estimator
        self.trusted_classes = trusted_classes
        self.candidates = candidates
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
        """Judge the labels.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (n_samples, n_features)
            The features; NaN is allowed.
        y : array-like of shape (n_samples,) or (n_samples, n_tags)
            The labels in doubt, or a dense, sparse or DataFrame 0/1 matrix of tags.
        groups : array-like of shape (n_samples,), default=None
            Rows of one group, such as one patient's, never vouch for each other.
        sample_weight : array-like of shape (n_samples,), default=None
            How much each row counts in the models. A row of weight zero is still judged.
        verified : array-like of bool of shape (n_samples,), default=None
            True where the label is known to be right. These rows never change, and show how much
            the classes really overlap.
        reviewed : array-like of the shape of y, default=None
            The right label where someone checked, and None or NaN elsewhere. `y` stays as it was
            given, so that the cleaner can learn what goes wrong and where.
        sources : array-like of shape (n_samples,), default=None
            Where each label came from, such as a branch, a person or a date, which is cut into
            periods. It tells how reliable a label is, and never what the class is. Not for tags.

        Returns
        -------
        self
        """
        facts = {"groups": groups, "verified": verified, "reviewed": reviewed, "sources": sources}
        return self._fit(X, y, sample_weight=sample_weight, **facts)

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = not self._is_precomputed()
        tags.target_tags.multi_output = True
        return tags

    def _is_precomputed(self) -> bool:
        return isinstance(self.estimator, str) and self.estimator == "precomputed"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("threshold", self.threshold, 0, 1)
        if self.noise_rate is not None:
            check_share("noise_rate", self.noise_rate)
        check_number_or_word("trust", self.trust, 0, 1)
        check_number("max_samples", self.max_samples, 100, integer=True)
        check_n_jobs(self.n_jobs)
        check_choice("candidates", self.candidates, (True, False))

    def _read_features(self, X: Any, target: Target) -> Features:
        check_n_classes(len(target.names))
        check_cells(len(target.rows), len(target.names))
        if self._is_precomputed():
            return read_probabilities(self, X, target.as_given(), reset=True)
        return super()._read_features(X, target)

    @with_callbacks
    def _clean(self, table: LabelledTable) -> Result:
        features, target, rows = table
        self._given, self.classes_ = target.as_given(), target.names
        precomputed = self._is_precomputed()
        models = () if precomputed or self.estimator is None else check_classifiers(self.estimator)
        knowledge = Knowledge(rows.weights, rows.verified, rows.groups, models, precomputed)
        if not models:  # what no learner reads stays out of the cache's key
            features = features._replace(given=None, encoder=None)
        memory, settings = check_memory(self.memory), self._settings()
        stage = memory.cache(_STAGES[target.kind], ignore=["n_jobs", "advance"])
        movable = (self._movable(self._given).T & ~rows.verified).T
        n_fits = 1 if rows.sources is None else 1 + N_REFITS
        with self._progress(n_fits * (N_STEPS + len(models))) as advance:

            def fit(labels: Target, known: Knowledge) -> tuple[Any, Result]:
                given = labels.as_given()
                model, result = stage(features, given, known, settings, self.n_jobs, advance)
                return model, labels.widen(result)

            if rows.sources is None:
                self._model, result = fit(target, knowledge)
                decide = self._model.decide
            else:
                found = fit_by_sources(fit, target, knowledge, rows, movable)
                self._model, result, self.sources_, _ = found
                decide = found.decide
        self._lesson = None
        if (rows.answers.known & movable).any():
            self._embedding = memory.cache(embed)(features.numbers)
            self._lesson, result = learn_from_answers(
                result,
                target,
                rows.answers,
                self._coordinates(features),
                movable,
                rows.weights,
                self.n_jobs,
            )
        result = self._model.summarise(result, target.codes, rows.weights)
        return decide(result, target.codes, self.threshold)

    def _read_batch_features(self, X: Any) -> Features:
        if self._is_precomputed():
            return read_probabilities(self, X, self._given, reset=False)
        return super()._read_batch_features(X)

    def _match_columns(self, X: Any) -> Any:
        return X if self._is_precomputed() else super()._match_columns(X)

    def _judge_batch(self, features: Features, batch: Target, adapt: bool) -> Result:
        check_cells(len(batch.codes), len(batch.names))
        given = self.target_.as_given(batch)
        result = self.target_.widen(self._model.check(features, given.codes, adapt, self.n_jobs))
        if self._lesson is not None:
            coordinates, movable = self._coordinates(features), self._movable(given)
            result = self._lesson.apply(result, batch, coordinates, movable, self.n_jobs)
            result = replace(result, conclusive=result.conclusive or self.conclusive_)
        return self._model.decide(result, batch.codes, self.threshold)

    def _batch_details(self, result: Result, batch: Target) -> dict[str, Any]:
        assert result.proba is not None
        return {"label_proba": result.proba[:, : len(self.classes_)]}

    def _movable(self, given: Target) -> np.ndarray:
        """Mark the labels that the caller allows to be wrong."""
        movable = given.for_entries(self._doubted())
        return movable & given.codes if self.candidates else movable

    def _coordinates(self, features: Features) -> Coordinates:
        return lambda rows: self._embedding.transform(features.numbers[rows])

    def _doubted(self) -> np.ndarray:
        doubted = np.ones(len(self._given.names), dtype=bool)
        if self.trusted_classes is not None:
            doubted[self._given.positions_of(self.trusted_classes, "trusted_classes")] = False
        return doubted

    def _settings(self) -> Settings:
        seed = self.random_state
        drawn = draw_seed(seed)  # which also refuses what is no seed
        if not (seed is None or isinstance(seed, Integral)):  # these keep the cache's key steady
            seed = drawn
        return Settings(self._doubted(), self.candidates, self.noise_rate, self.max_samples, seed)
