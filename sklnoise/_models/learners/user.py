"""The caller's own classifiers, as learners."""

import warnings
from itertools import product
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.multiclass import OneVsRestClassifier
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from sklnoise._core.containers import take_rows
from sklnoise._core.data import Features
from sklnoise._core.encoding import Table
from sklnoise._core.encoding.encoder import column_medians
from sklnoise._core.seeding import seeded_clone
from sklnoise._models.learners.training import Training

_N_MODELS = 6


def check_classifiers(estimator: Any) -> list[Any]:
    """Return one classifier, or a list of them, as a list."""
    estimators = list(estimator) if isinstance(estimator, list | tuple) else [estimator]
    for each in estimators:
        if not (hasattr(each, "predict_proba") or hasattr(each, "decision_function")):
            raise TypeError(
                "estimator must be a classifier with predict_proba or decision_function, a list "
                f"of them, or 'precomputed'; got {each!r}."
            )
    return estimators


class UserClassifier:
    """Six clones. Each gets X and the labels as the caller gave them if it takes them so, and
    otherwise encoded: many models take no text, and XGBoost takes only the labels 0, 1, 2..."""

    def __init__(
        self,
        features: Features,
        rows: np.ndarray,
        training: Training,
        estimator: Any,
        names: np.ndarray | None,
        seed: int,
    ) -> None:
        """`rows` are the training rows among `features`, and `names` is None for tags."""
        self.names = names
        if names is None and not _takes_tags(estimator):
            estimator = OneVsRestClassifier(estimator)
        numbers = features.numbers
        has_gaps = isinstance(numbers, np.ndarray) and np.isnan(numbers).any()
        self.medians = column_medians(numbers) if has_gaps else 0.0
        weighted = (training.weights != 1).any() and has_fit_parameter(estimator, "sample_weight")
        self.models = []
        for model in range(_N_MODELS):
            own = np.flatnonzero(training.folds % _N_MODELS != model)
            weights = {"sample_weight": training.weights[own]} if weighted else {}
            fresh = seeded_clone(estimator, seed)
            self.models.append(
                self._fit(fresh, features, rows[own], training.targets[own], weights)
            )

    @property
    def reads_raw_cells(self) -> bool:
        return not all(encoded for _, encoded, _ in self.models)

    def score(self, features: Features, rows: np.ndarray, fold: int) -> np.ndarray:
        model, encoded, columns = self.models[fold % _N_MODELS]
        X = self._inputs(features, rows, encoded)
        if self.names is None:
            return _tag_proba(model, X).astype(np.float32)
        scores = np.zeros((len(rows), len(self.names)), np.float32)
        scores[:, columns] = _class_proba(model, X)
        return scores

    def _fit(
        self, model: Any, features: Features, rows: np.ndarray, targets: np.ndarray, weights: Any
    ) -> tuple[Any, bool, Any]:
        """Return the fitted model, whether it takes encoded rows, and the class of each output."""
        spellings, columns = [targets.astype(np.int64)], None
        if self.names is not None:
            labels = self.names[codes := targets.argmax(axis=1)]
            _, first, numbered = np.unique(labels, return_index=True, return_inverse=True)
            spellings, columns = [labels, numbered], codes[first]
        # A copy of the label would vouch for every error, and only we can read a Table.
        must_encode = features.label_copies or isinstance(features.given, Table)
        errors = []
        for encoded, y in product([True] if must_encode else [False, True], spellings):
            try:
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Label .* is present in all training")
                    model.fit(self._inputs(features, rows, encoded), y, **weights)
                return model, encoded, columns
            except (TypeError, ValueError) as error:
                errors.append(error)
        if features.label_copies:
            errors[0].add_note(f"Drop {features.label_copies} from X: they merely copy the label.")
        raise errors[0]

    def _inputs(self, features: Features, rows: np.ndarray, encoded: bool) -> Any:
        if not encoded:
            return take_rows(features.given, rows)
        X = features.numbers[rows]
        return np.where(np.isnan(X), self.medians, X) if isinstance(X, np.ndarray) else X


def _takes_tags(estimator: Any) -> bool:
    if not hasattr(estimator, "__sklearn_tags__"):
        return True
    tags = get_tags(estimator)
    return bool(tags.target_tags.multi_output or getattr(tags.classifier_tags, "multi_label", 0))


def _class_proba(model: Any, X: Any) -> np.ndarray:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)
    margins = model.decision_function(X)
    return softmax(np.c_[-margins, margins] if margins.ndim == 1 else margins, axis=1)


def _tag_proba(model: Any, X: Any) -> np.ndarray:
    if not hasattr(model, "predict_proba"):
        return expit(model.decision_function(X))
    proba = model.predict_proba(X)
    if isinstance(proba, list):  # a multi-output model gives each tag its own classes
        return np.column_stack([p @ v for p, v in zip(proba, model.classes_, strict=True)])
    return proba
