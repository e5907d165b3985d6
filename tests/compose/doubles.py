"""Steps whose verdicts are known beforehand, and that remember what they were given."""

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.callback import ProgressBar

from sklnoise._core.base import BaseCleaner
from sklnoise._core.data import Features, Result

WRONG_ROWS = [1, 4, 7]
KEPT_ROWS = [0, 2, 3, 5, 6, 8, 9]


def table():
    """Return X (the true class, then the row's number), the given labels and the true ones."""
    true = np.arange(10) % 2
    given = true.copy()
    given[WRONG_ROWS] ^= 1
    return np.column_stack([true, np.arange(10)]).astype(float), given, true


class Oracle(BaseCleaner):
    """Reads the true class off the first column, and is 75% sure of each error."""

    _kinds = ("classes", "tags")

    def __init__(self, action="relabel"):
        self.action = action

    def fit(self, X, y, groups=None, sample_weight=None, verified=None, **evidence):
        self._fit(X, y)
        self.seen_ = {"groups": groups, "sample_weight": sample_weight, "verified": verified}
        self.seen_ |= evidence
        return self

    def _read_features(self, X, target):
        return Features(np.asarray(X))

    def _clean(self, table):
        given, true = table.target.codes, table.features.numbers[:, 0] > 0
        true = np.column_stack([true, ~true]) if given.ndim == 2 else true.astype(int)
        return Result(true, true != given, 0.75 * (true != given))


class Softener(BaseCleaner):
    """Flags nothing, and leans towards the class in the first column."""

    trust = 0.3

    def __init__(self, action="soft"):
        self.action = action

    def fit(self, X, y):
        return self._fit(X, y)

    def _read_features(self, X, target):
        return Features(X.toarray() if sparse.issparse(X) else np.asarray(X))

    def _clean(self, table):
        given, classes = table.target.codes, np.eye(len(table.target.names))
        true = np.unique(table.features.numbers[:, 0].round(), return_inverse=True)[1]
        held_out = 0.6 * classes[true] + 0.4 / len(classes)
        proba = (classes[given] + held_out) / 2
        score = 1 - proba[np.arange(len(given)), given]
        return Result(given, np.zeros(len(given), dtype=bool), score, proba, held_out)


class Recorder(ClassifierMixin, BaseEstimator):
    """Keeps its training data, and predicts from the first column."""

    def fit(self, X, y, sample_weight=None, extra=None, X_val=None):
        self.X_, self.y_, self.sample_weight_ = X, y, sample_weight
        self.extra_, self.X_val_ = extra, X_val
        return self

    def predict(self, X):
        return (np.asarray(X)[:, 0] > 0).astype(int)


class Doubler(TransformerMixin, BaseEstimator):
    """Doubles X, and keeps what it was fitted on."""

    def fit(self, X, y=None, extra=None):
        self.X_, self.y_, self.extra_ = X, y, extra
        return self

    def transform(self, X):
        return X * 2


class TaskLog(ProgressBar):
    """A callback that follows a fit into its steps, as the bar does."""

    def __init__(self):
        super().__init__(max_propagation_depth=None)
        self.events = []

    def setup(self, estimator, context):
        self.events.append("setup")

    def teardown(self, estimator, context):
        self.events.append("teardown")

    def on_fit_task_begin(self, estimator, context):
        self.events.append(("begin", type(estimator).__name__))

    def on_fit_task_end(self, estimator, context):
        self.events.append(("end", type(estimator).__name__))
