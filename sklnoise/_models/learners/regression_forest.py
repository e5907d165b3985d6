"""Out-of-bag predictions of randomised regression trees."""

import numpy as np

from sklnoise._kernels.regression_trees import grow_regression_tree, predict_trees
from sklnoise._models.learners.bagging import grow_out_of_bag
from sklnoise._models.learners.training import Training

_MAX_TREE_ROWS = 15_000


class RegressionForest:
    """A tree predicts the first column of the targets, in the folds it was denied."""

    def __init__(
        self,
        X: np.ndarray,
        training: Training,
        *,
        n_rounds: int,
        n_trials: int,
        min_leaf: int,
        rng: np.random.Generator,
        n_jobs: int | None,
    ) -> None:
        columns = np.ascontiguousarray(X.T)
        targets = np.ascontiguousarray(training.targets[:, 0])

        def grow(in_bag: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
            rows = np.flatnonzero(in_bag).astype(np.uint32)
            return grow_regression_tree(columns, targets, rows, n_trials, min_leaf, rng)

        self.trees = grow_out_of_bag(grow, training, n_rounds, _MAX_TREE_ROWS, rng, n_jobs)

    def score(self, X: np.ndarray, fold: int) -> list[np.ndarray]:
        """Return the trees' mean and their standard deviation."""
        roots = self.trees.starts[self.trees.of_fold[fold], 0]
        predictions = predict_trees(X, roots, *self.trees.arrays)
        return [predictions.mean(axis=0), predictions.std(axis=0)]

    def held_out(self, X: np.ndarray, training: Training) -> np.ndarray:
        """Return the mean prediction for each training row."""
        folds = range(training.n_folds)
        return np.concatenate([self.score(X[training.rows_of(fold)], fold)[0] for fold in folds])
