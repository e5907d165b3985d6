"""Which learners are consulted, and how large each may be."""

from typing import Any

import numpy as np

from sklnoise._core.progress import Advance
from sklnoise._models.learners.forest import Forest
from sklnoise._models.learners.gaussian import Discriminants
from sklnoise._models.learners.ridge import AdditiveRidge, KernelRidge
from sklnoise._models.learners.training import Learner, Training
from sklnoise._models.learners.wide import WideRidge
from sklnoise._models.views import Viewer

N_LEARNERS = 6
_MAX_PICKED_COLUMNS = 64
_ROWS_A_LANDMARK = 50
"""More rows than this barely improve a kernel ridge."""
_SHORT_ROWS = 3000
"""Beyond this, leaves grow faster and the smooth kernel ridge sheds landmarks."""


class BuiltInLearners:
    """The built-in learners, each with the view that it works on."""

    def __init__(
        self,
        X: Any,
        training: Training,
        rng: np.random.Generator,
        n_jobs: int | None,
        advance: Advance,
        categories: np.ndarray | None,
    ) -> None:
        self.viewer = Viewer(X, training, rng, categories)
        views = self.viewer.transform(X)
        n_rows, n_classes = training.targets.shape
        self.learners: list[tuple[str, Learner]] = []

        def add(view: str, build: Any, rows: slice = slice(None), **settings: Any) -> None:
            learner = build(getattr(views, view)[rows], training.take(rows), **settings)
            self.learners.append((view, learner))
            advance()

        # Long tables have less need of averaging, and more need of speed.
        n_rounds = int(np.clip(36 * (1000 / n_rows) ** 0.5, 8, 40))
        # Their larger leaves are quicker to grow, and outvote more wrong labels.
        extra_leaf = n_rows // (5000 * n_classes)
        extra_leaf += min(max(n_rows - _SHORT_ROWS, 0) // (2000 * n_classes), 4)
        for view, greed, min_leaf, rounds in (
            ("ordinal", 2, 2, n_rounds),
            ("relevant" if self.viewer.is_wide else "ordinal", 6, 5, n_rounds // 2),
        ):
            n_trials = max(3, int(greed * getattr(views, view).shape[1] ** 0.5))
            min_leaf = min(min_leaf, 1 + int(training.weights.sum()) // 20) + extra_leaf
            shape = {"n_rounds": rounds, "n_trials": n_trials, "min_leaf": min_leaf}
            add(view, Forest, **shape, rng=rng, n_jobs=n_jobs)

        n_landmarks = min(n_rows, 200 + min(n_rows // 10, 50 * n_classes, 600))
        rows = slice(None, None, 1 + n_rows // (_ROWS_A_LANDMARK * n_landmarks))
        weights = training.weights[rows]
        # Each label has a say in which columns are relevant. Over many sparse ones, that adds up.
        diffuse = self.viewer.is_wide and views.relevant.shape[1] > _MAX_PICKED_COLUMNS
        n_smooth = int(n_landmarks * np.clip((_SHORT_ROWS / n_rows) ** 0.5, 0.4, 1))
        n_smooth = max(n_smooth, min(n_landmarks, 60 * n_classes))  # each class needs its own
        for view, sharpness, size in (
            ("plain", 3.0, n_landmarks),
            ("compact" if diffuse else "relevant", 1.0, n_smooth),
        ):
            landmark_rows = np.argsort(rng.exponential(size=len(weights)) / weights)[:size]
            shape = {"sharpness": sharpness, "landmark_rows": landmark_rows}
            add(view, KernelRidge, rows, **shape, penalty=1.0, n_jobs=n_jobs)

        if self.viewer.is_wide:
            add("wide", WideRidge, n_models=12 if n_rows <= 2000 else 4, n_jobs=n_jobs)
        else:
            stretch = self.viewer.stretch
            add("relevant", AdditiveRidge, penalty=5.0, n_jobs=n_jobs, stretch=stretch)
        if not training.multilabel:
            add("compact", Discriminants)

    def score(self, X: Any, fold: int, *, quick: bool = False) -> list[np.ndarray]:
        """With `quick`, leave out the kernel ridges, which take most of the time."""
        views = self.viewer.transform(X)
        return [
            opinion
            for view, learner in self.learners
            if not (quick and isinstance(learner, KernelRidge))
            for opinion in learner.score(getattr(views, view), fold)
        ]
