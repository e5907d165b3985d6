"""The contract that every cleaner keeps."""

from abc import ABCMeta, abstractmethod
from typing import Any, ClassVar, NoReturn, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags as EstimatorTags
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.validation import check_is_fitted

from sklnoise._core.actions import ACTIONS, apply_action
from sklnoise._core.asking import review_order
from sklnoise._core.data import Features, LabelledTable, Result, Target, read_features
from sklnoise._core.data.reading import read_labelled
from sklnoise._core.errors import InputError
from sklnoise._core.reasons import Explainer, Explanation
from sklnoise._core.validation import check_choice, check_number

_PUBLISHED = {
    "proba": "label_proba_",
    "rate": "noise_rate_",
    "interval": "noise_rate_interval_",
    "transition": "transition_matrix_",
    "conclusive": "conclusive_",
    "diagnosis": "diagnosis_",
}


def forget_fit(estimator: BaseEstimator) -> None:
    """Delete the fitted attributes, so that a second fit keeps nothing of the first."""
    for name in [name for name in vars(estimator) if name.endswith("_")]:
        delattr(estimator, name)


class BaseCleaner(BaseEstimator, metaclass=ABCMeta):
    """Base class of the cleaners.

    A cleaner is its parameters, of which one is `action`, and `_clean`. Its `fit` names and
    documents the facts about rows that the method can use, and hands them to `_fit`.
    """

    action: str
    _actions: ClassVar[tuple[str, ...]] = ACTIONS
    _kinds: ClassVar[tuple[str, ...]] = ("classes",)
    """The kinds of target that it takes."""

    @abstractmethod
    def fit(self, X: Any, y: Any) -> Self:
        """Judge the labels `y` of the rows `X`."""

    @abstractmethod
    def _clean(self, table: LabelledTable) -> Result:
        """Run the method, and set any fitted attributes that are its own."""

    def fit_resample(self, X: Any, y: Any, **fit_params: Any) -> tuple[Any, Any]:
        """Fit, and return the cleaned table.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (n_samples, n_features)
            The features.
        y : array-like of shape (n_samples,) or (n_samples, n_tags)
            The labels in doubt.
        **fit_params : dict
            Passed to `fit`.

        Returns
        -------
        X_clean, y_clean
            In the containers that came in. With ``action="relabel"`` X is the caller's own
            object; with ``action="drop"`` both lack the flagged rows.
        """
        if self.action == "weight":
            raise InputError(
                "fit_resample cannot return weights. With action='weight', put the cleaner in "
                "sklnoise.Pipeline or CleanedClassifier; or choose action='relabel' or 'drop'."
            )
        cleaned = apply_action(self.fit(X, y, **fit_params), X, y)
        return cleaned.X, cleaned.y

    def to_review(self, n: int) -> np.ndarray:
        """Return the positions of the unanswered rows that are most worth checking.

        Most are rows whose label is in doubt even after cleaning. The others are spread over the
        table, so that the answers also reveal errors that the features hide, and their rate.

        Parameters
        ----------
        n : int
            How many. Fewer come back if fewer are left.

        Returns
        -------
        positions : ndarray of int
            Best first, and the same for the same fit. Pass what you find to `fit` as `reviewed`.
        """
        rows = self._ask(n)
        return self.target_.rows[rows]

    def expected_fixes(self, n: int | None = None) -> float:
        """Return how many wrong labels a review is expected to remove from `labels_`.

        Stop reviewing when that is no longer worth the time. It counts the checked rows alone:
        what the cleaner learns from them comes on top.

        Parameters
        ----------
        n : int, default=None
            The rows to check, as `to_review` picks them. None is all, and so gives the number of
            wrong labels that are probably left.

        Returns
        -------
        n_fixed : float
        """
        rows = slice(None) if n is None else self._ask(n)
        return float(self._doubt()[rows].sum())

    def explain(self, rows: Any) -> list[Explanation]:
        """Return the case for and against the labels of some rows.

        Parameters
        ----------
        rows : array-like of int or of bool
            Positions in the fitted table, as from `to_review`, or a mask over its rows.

        Returns
        -------
        explanations : list of sklnoise.review.Explanation
            One a row. With tags, one for each of a row's flagged tags, or else its most doubtful.
        """
        check_is_fitted(self, "result_")
        if not hasattr(self, "_features_"):
            raise InputError("A saved or copied cleaner keeps no table. Fit it again to explain.")
        return Explainer(self._features_, self.target_, self.result_).explain_rows(rows)

    @property
    def transform(self) -> NoReturn:
        """Absent on purpose: a transformer cannot change y, so it would silently clean nothing."""
        raise AttributeError(
            f"{type(self).__name__} changes labels, which a transformer cannot. Put it in "
            "sklnoise.Pipeline, or use CleanedClassifier(cleaner, classifier) as the last step "
            "of scikit-learn's Pipeline."
        )

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = True
        return tags

    def get_metadata_routing(self) -> MetadataRequest:
        """Return the requests, with those of `fit` for imbalanced-learn's `fit_resample` too."""
        request = super().get_metadata_routing()
        request.fit_resample = request.fit
        return request

    def __getstate__(self) -> dict[str, Any]:
        # A stored model must not carry the table that it was fitted on.
        return {key: value for key, value in super().__getstate__().items() if key != "_features_"}

    def _doubt(self) -> np.ndarray:
        check_is_fitted(self, "result_")
        doubt = self.target_.doubt(self.result_) * ~self._rows_.settled().known
        return doubt.reshape(len(doubt), -1).sum(axis=1)

    def _ask(self, n: int) -> np.ndarray:
        check_number("n", n, 0, integer=True)
        doubt = self._doubt()
        is_open = np.logical_not(self._rows_.settled().known.reshape(len(doubt), -1).all(axis=1))
        return review_order(doubt, is_open, self.target_.rows)[:n]

    def _check_parameters(self) -> None:
        check_choice("action", self.action, self._actions)

    def _read_features(self, X: Any, target: Target) -> Features:
        return read_features(self, X, target.key_columns())

    def _fit(self, X: Any, y: Any, **facts: Any) -> Self:
        """Read, clean and store. Any cleaner honours `verified` and `reviewed` here."""
        forget_fit(self)
        self._check_parameters()
        table = read_labelled(X, y, self._kinds, self._read_features, **facts)
        return self._store(table, self._clean(table))

    def _store(self, table: LabelledTable, result: Result) -> Self:
        result = table.target.settle(result, table.rows.settled())
        self._features_, self.target_, self._rows_ = table
        self.result_, self.labels_ = result, table.target.decode(result.codes)
        self.noise_mask_, self.noise_score_ = result.flagged, result.score
        for field, attribute in _PUBLISHED.items():
            if (value := getattr(result, field)) is not None:
                setattr(self, attribute, value)
        return self
