"""Quick held-out models of a numeric target."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sklnoise._core.decimals import quantile_bins
from sklnoise._core.threads import map_threads
from sklnoise._models.learners.regression_forest import RegressionForest
from sklnoise._models.learners.ridge import AdditiveRidge, KernelRidge
from sklnoise._models.learners.training import Learner, Training
from sklnoise._models.learners.wide import WideRidge
from sklnoise._models.views import Viewer, Views

_N_BINS = 4


def viewer_for(X: Any, training: Training, rng: np.random.Generator) -> Viewer:
    """Return the views of standardised rows, with relevance judged by the target's quartiles."""
    bins = quantile_bins(training.targets[:, 0], _N_BINS)
    return Viewer(X, replace(training, targets=np.eye(_N_BINS, dtype=np.float32)[bins]), rng)


def tree_view(views: Views) -> np.ndarray:
    """Return the columns that trees split on."""
    return views.plain if views.wide is None else views.relevant


class Lesson(NamedTuple):
    """The training rows, and the means to learn from them."""

    views: Views
    stretch: np.ndarray
    training: Training
    rng: np.random.Generator
    n_jobs: int | None

    def weighted(self, weights: np.ndarray) -> Lesson:
        """Return the lesson with each row's weight multiplied."""
        weights = np.maximum(self.training.weights * weights, 1e-9).astype(np.float32)
        return self._replace(training=replace(self.training, weights=weights))

    def held_out(self, score: Callable[[Views, int], Sequence[np.ndarray]]) -> list[np.ndarray]:
        """Call `score` on each fold's rows, and join each of its results."""

        def score_fold(fold: int) -> Sequence[np.ndarray]:
            rows = self.training.rows_of(fold)
            return score(Views._make(None if v is None else v[rows] for v in self.views), fold)

        parts = map_threads(score_fold, range(self.training.n_folds), self.n_jobs)
        return [np.concatenate(part) for part in zip(*parts, strict=True)]

    def grow_forest(
        self, targets: np.ndarray, effort: float, min_leaf: int, columns: np.ndarray | None = None
    ) -> RegressionForest:
        """Return a forest. Long tables have less need of averaging, and more need of speed."""
        X = tree_view(self.views) if columns is None else columns
        return RegressionForest(
            X,
            replace(self.training, targets=targets.astype(np.float32)[:, None]),
            n_rounds=max(2, round(effort * np.clip(20 * (1000 / len(X)) ** 0.5, 6, 20))),
            n_trials=max(4, int(3 * X.shape[1] ** 0.5)),
            min_leaf=min_leaf,
            rng=self.rng,
            n_jobs=self.n_jobs,
        )


class Regressors:
    """Ridge models of two targets, and forests of the first.

    One forest learns the target. The other learns what the additive model leaves, and so follows
    trends that trees alone would cut into steps.
    """

    def __init__(self, lesson: Lesson, effort: float) -> None:
        views, stretch, training, rng, n_jobs = lesson
        self.is_wide = views.wide is not None
        additive, curved = self._ridge_views(views)
        n_rows = len(curved)
        n_landmarks = int(effort * min(150 + n_rows // 20, 300))
        landmarks = np.argsort(rng.exponential(size=n_rows) / training.weights)[:n_landmarks]
        self.ridges: list[Learner] = [
            WideRidge(additive, training, 4, n_jobs)
            if self.is_wide
            else AdditiveRidge(additive, training, 0.3, n_jobs, stretch=stretch),
            KernelRidge(curved, training, 0.1, n_jobs, sharpness=0.7, landmark_rows=landmarks),
        ]
        targets = training.targets[:, 0]
        (trend,) = lesson.held_out(
            lambda v, fold: self.ridges[0].score(self._ridge_views(v)[0], fold)
        )
        self.forests = [
            lesson.grow_forest(targets, effort, min_leaf=2),
            lesson.grow_forest(targets - trend[:, 0], effort, min_leaf=3),
        ]

    def score(self, views: Views, fold: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return opinions of the first target and of the second, and the trees' disagreement."""
        pairs = zip(self.ridges, self._ridge_views(views), strict=True)
        ridges = np.stack([ridge.score(view, fold)[0] for ridge, view in pairs], axis=-1)
        (plain, doubt), (rest, _) = (f.score(tree_view(views), fold) for f in self.forests)
        return np.column_stack([ridges[:, 0], plain, ridges[:, 0, 0] + rest]), ridges[:, 1], doubt

    def _ridge_views(self, views: Views) -> tuple[Any, np.ndarray]:
        return (views.wide, views.compact) if self.is_wide else (views.relevant, views.relevant)
