"""The CPRC estimator."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from sklnoise._core.base import BaseCleaner
from sklnoise._core.data import Features, LabelledTable, Result, Target
from sklnoise._core.errors import checking_input
from sklnoise._core.labels import Labels
from sklnoise._core.neighbors import ALGORITHMS, METRICS
from sklnoise._core.validation import (
    check_choice,
    check_limit,
    check_n_jobs,
    check_number,
    check_number_or_word,
)
from sklnoise.cleaners.cprc.curves import Curve
from sklnoise.cleaners.cprc.graph import Search
from sklnoise.cleaners.cprc.stages import Loop, Stages

MAX_LINKS = 500_000_000
"""The most rows x neighbours."""


class CPRC(BaseCleaner):
    """Correct wrong labels outwards from trusted neighbourhoods (Wang, Wu, Liu and Min, 2022).

    Rows in large, pure neighbourhoods are trusted. Confidence spreads from them to their
    neighbours, the most confident first, and a row that disagrees with its confident neighbours
    takes their label. It is quick, and suits tables on which nearest neighbours classify well.

    Parameters
    ----------
    alpha1 : int, default=8
        The fewest rows, itself included, within `radius` of a row that is trusted from the start.
    alpha2 : float in [0, 1], default=0.8
        The least share of those rows that carry its label.
    beta1 : float in [0, 1], default=0.95
        The confidence above which a row passes confidence on to its neighbours. With `safeguards`,
        a label that is more probable than this is trusted from the start.
    beta2 : float in [0, 1], default=0.5
        The confidence above which a label is corrected. With `safeguards`, `noise_score_` must be
        above it too; above twice it unless `conclusive_`. Raising it never flags more rows.
    radius : float or "auto", default="auto"
        The radius of a neighbourhood, measured after scaling. "auto" lets 95% of the rows
        satisfy `alpha1`.
    curve : {"published", "fitted"} or callable, default="published"
        The chance that two rows differ in class, by their distance: the paper's curve, one fitted
        to this table, or a function from an array of distances to values in [0, 1].
    max_neighbors : int, default=20
        A neighbourhood holds at most this many other rows, or ``alpha1 - 1`` if that is more.
    safeguards : bool, default=True
        Let the noise model judge each label by its neighbours' votes, and make only corrections
        that it bears out. False runs the paper's algorithm, which can overwrite whole classes.
    metric : {"auto", "euclidean", "cosine", "precomputed"}, default="auto"
        "auto" learns a distance in which the columns that part the classes count most; no row's
        own label shapes its distance. It is the paper's "euclidean" without `safeguards` or
        `scale`, for sparse X, and from ``8 ** n_features`` rows on. With "precomputed", X is a
        square matrix of distances, or a sparse neighbour graph such as
        `sklearn.neighbors.KNeighborsTransformer` returns.
    scale : bool, default=True
        Put the columns on one scale, privately, before measuring Euclidean distances.
    algorithm : {"auto", "exact", "approximate"}, default="auto"
        The neighbour search. "auto" is exact up to 50,000 dense or 20,000 sparse rows.
    action : {"relabel", "drop", "weight", "soft", "auto"}, default="relabel"
        What `fit_resample` and the pipelines do with a flagged row. With "soft", or "auto", a
        pipeline's model learns from probabilities; that needs `safeguards`.
    memory : str or joblib.Memory, default=None
        Where to cache the graph, the noise model and the loop, so that a grid repeats little.
    n_jobs : int, default=None
        Threads; -1 means all. The result does not depend on them.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The corrected labels.
    noise_mask_ : bool ndarray of shape (n_samples,)
        The rows whose label was corrected.
    noise_score_ : ndarray of shape (n_samples,)
        The probability that each given label is wrong. Without `safeguards` it is only a ranking:
        half the confidence of a predicted change, plus one half for a flagged row.
    label_proba_, noise_rate_, noise_rate_interval_, transition_matrix_, conclusive_, diagnosis_
        With `safeguards`, as in `LabelCleaner`. With over 128 classes and 20 million rows x
        classes, the two matrices are left out.
    classes_ : ndarray of shape (n_classes,)
        The sorted classes.
    anchor_mask_ : bool ndarray of shape (n_samples,)
        The rows trusted from the start, seeds included.
    trusted_mask_ : bool ndarray of shape (n_samples,)
        The anchors, and the rows that passed `beta1` with their given label.
    confidence_ : ndarray of shape (n_samples,)
        Each row's confidence when it was visited: 1 for an anchor, 0 for a row never reached.
    radius_ : float
        The radius used.
    curve_ : callable
        The curve used, as a function of distances in the units of `radius_`.
    diameter_ : float
        An estimate of the largest distance between two rows.
    ignored_columns_ : dict
        The columns of X that were left out, such as identifiers, each with the reason.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X has names that are all strings.

    References
    ----------
    Wang, Wu, Liu and Min, 2022. The manual's page on CPRC says which formulas are reconstructed.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from sklnoise import CPRC
    >>> X, y = make_blobs(300, centers=[[0, 0], [8, 8]], random_state=0)
    >>> noisy = y.copy()
    >>> noisy[::10] = 1 - y[::10]
    >>> _, cleaned = CPRC().fit_resample(X, noisy)
    >>> int((noisy != y).sum()), int((cleaned != y).sum())
    (30, 1)
    """

    def __init__(
        self,
        alpha1: int = 8,
        alpha2: float = 0.8,
        beta1: float = 0.95,
        beta2: float = 0.5,
        *,
        radius: float | str = "auto",
        curve: str | Curve = "published",
        max_neighbors: int = 20,
        safeguards: bool = True,
        metric: str = "auto",
        scale: bool = True,
        algorithm: str = "auto",
        action: str = "relabel",
        memory: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.alpha1 = alpha1
        self.alpha2 = alpha2
        self.beta1 = beta1
        self.beta2 = beta2
        self.radius = radius
        self.curve = curve
        self.max_neighbors = max_neighbors
        self.safeguards = safeguards
        self.metric = metric
        self.scale = scale
        self.algorithm = algorithm
        self.action = action
        self.memory = memory
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Find and correct the wrong labels.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (n_samples, n_features)
            The features. A DataFrame may hold text, categories, dates and missing values. With
            ``metric="precomputed"``, distances of shape (n_samples, n_samples).
        y : array-like of shape (n_samples,)
            The labels in doubt.

        Returns
        -------
        self : CPRC
            The fitted cleaner.
        """
        return self._fit(X, y)

    def _clean(self, table: LabelledTable) -> Result:
        labels = table.target.codes.astype(np.int32)
        stages = self._stages(table.features.numbers, Labels(labels, table.target.names))
        loop = Loop(self.alpha1, self.alpha2, self.beta1, self.radius, self.curve)
        outcome, anchors, self.radius_, self.curve_, self.diameter_ = stages.run(loop)
        safeguards = stages.safeguards
        if not anchors.any() and (safeguards is None or safeguards.posteriors.conclusive):
            warnings.warn(
                "CPRC found no row to trust, so it changed no label. Lower alpha1 or alpha2, or "
                "use LabelCleaner if nearby rows do not share their class.",
                stacklevel=2,
            )
        self.classes_ = table.target.names
        self.anchor_mask_ = anchors
        self.trusted_mask_ = outcome.confident & (outcome.predicted == labels)
        self.confidence_ = outcome.confidence

        proposed = np.where(outcome.confidence > self.beta2, outcome.predicted, labels)
        if safeguards is not None:
            return safeguards.conclude(proposed != labels, self.beta2)
        suspicion = outcome.confidence * (outcome.predicted != labels) / 2
        flagged = table.target.spare(Result(proposed, proposed != labels, suspicion))
        return Result(proposed, flagged, suspicion + flagged / 2)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("alpha1", self.alpha1, 1, integer=True)
        check_number("max_neighbors", self.max_neighbors, 1, integer=True)
        for name in ("alpha2", "beta1", "beta2"):
            check_number(name, getattr(self, name), 0, 1)
        largest = float(np.finfo(np.float32).max)
        check_number_or_word("radius", self.radius, 0, largest, closed="right")
        if not callable(self.curve):
            check_choice("curve, if not a function,", self.curve, ("published", "fitted"))
        check_choice("safeguards", self.safeguards, (True, False))
        check_choice("metric", self.metric, ("auto", *METRICS, "precomputed"))
        check_choice("scale", self.scale, (True, False))
        check_choice("algorithm", self.algorithm, ALGORITHMS)
        check_n_jobs(self.n_jobs)

    def _read_features(self, X: Any, target: Target) -> Features:
        if self.metric != "precomputed":
            return super()._read_features(X, target)
        self.ignored_columns_: dict[Any, str] = {}
        with checking_input():
            X = validate_data(self, X, accept_sparse="csr", dtype=(np.float64, np.float32))
        return Features(X)

    def _stages(self, X: Any, given: Labels) -> Stages:
        n_neighbors = int(min(max(self.max_neighbors, self.alpha1 - 1), X.shape[0] - 1))
        remedy = "Lower max_neighbors and alpha1, or clean the table in parts."
        check_limit("rows x neighbours", X.shape[0] * n_neighbors, MAX_LINKS, remedy)
        search = Search(n_neighbors, self.metric, self.scale, self.algorithm)
        return Stages(X, given, search, self.safeguards, self.memory, self.n_jobs)
