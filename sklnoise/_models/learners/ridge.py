"""Ridge regression on the 0/1 targets: on bent lines, or on Gaussian bumps at landmark rows."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.linalg import lapack

from sklnoise._core.threads import map_threads, row_blocks
from sklnoise._models.learners.training import Training

_BLOCK_ROWS = 1024


class _Ridge(ABC):
    """Each fold's normal equations are the whole table's less that fold's own."""

    def __init__(
        self, X: np.ndarray, training: Training, penalty: float, n_jobs: int | None
    ) -> None:
        penalty_matrix = penalty * self._penalty_matrix()
        size, n_classes = len(penalty_matrix), training.targets.shape[1]

        def normal_equations(fold: int) -> tuple[np.ndarray, np.ndarray]:
            own = training.rows_of(fold)
            gram, moments = np.zeros((size, size), order="F"), np.zeros((size, n_classes))
            for rows in row_blocks(own.stop - own.start, _BLOCK_ROWS):
                root = np.sqrt(training.weights[own][rows, None], dtype=np.float64)
                basis = self._basis(X[own][rows]) * root
                gram += (basis.T @ basis).T  # SciPy's BLAS would hold the GIL
                moments += basis.T @ (training.targets[own][rows] * root)
            return gram, moments

        parts = map_threads(normal_equations, range(training.n_folds), n_jobs)
        gram, moments = (sum(part) for part in zip(*parts, strict=True))
        gram += penalty_matrix

        def solve(part: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
            coef = lapack.dposv(gram - part[0], moments - part[1], lower=True, overwrite_a=True)[1]
            return coef.astype(np.float32)

        self.coef_of_fold = np.stack(map_threads(solve, parts, n_jobs))

    def score(self, X: np.ndarray, fold: int) -> list[np.ndarray]:
        return [self._basis(X) @ self.coef_of_fold[fold]]

    @abstractmethod
    def _basis(self, X: np.ndarray) -> np.ndarray:
        """Return the float32 regressors, the first of which is constant."""

    @abstractmethod
    def _penalty_matrix(self) -> np.ndarray:
        """Return the quadratic form that penalises the coefficients."""


class AdditiveRidge(_Ridge):
    """A line for each column, bent on both sides of the centre unless the column is binary."""

    def __init__(
        self,
        X: np.ndarray,
        training: Training,
        penalty: float,
        n_jobs: int | None,
        *,
        stretch: np.ndarray,
    ) -> None:
        has_middle = ((X.min(axis=0) < X) & (X.max(axis=0) > X)).any(axis=0)
        self.bent = np.argsort(-stretch * has_middle, kind="stable")[: min(has_middle.sum(), 64)]
        self.knots = stretch[self.bent] / 2
        self.n_columns = X.shape[1]
        super().__init__(X, training, penalty, n_jobs)

    def _basis(self, X: np.ndarray) -> np.ndarray:
        bent = X[:, self.bent]
        bends = np.maximum(bent - self.knots, 0), np.maximum(-bent - self.knots, 0)
        return np.column_stack([np.ones(len(X), np.float32), X, *bends])

    def _penalty_matrix(self) -> np.ndarray:
        return np.diag([1e-3, *[1.0] * (self.n_columns + 2 * len(self.bent))]).T


class KernelRidge(_Ridge):
    """Nystroem kernel ridge, with gamma = `sharpness` / mean squared distance."""

    def __init__(
        self,
        X: np.ndarray,
        training: Training,
        penalty: float,
        n_jobs: int | None,
        *,
        sharpness: float,
        landmark_rows: np.ndarray,
    ) -> None:
        gamma = sharpness / max(2 * float(X.var(axis=0).sum()), 1e-12)
        self.landmarks = X[landmark_rows]
        # One product gives -gamma * distance^2. Column 0 stays zero, which makes the intercept.
        self.exponents = np.zeros((X.shape[1] + 2, len(landmark_rows) + 1), np.float32)
        self.exponents[:-2, 1:] = 2 * gamma * self.landmarks.T
        self.exponents[-2, 1:] = -gamma
        self.exponents[-1, 1:] = -gamma * np.square(self.landmarks).sum(axis=1)
        super().__init__(X, training, penalty, n_jobs)

    def _basis(self, X: np.ndarray) -> np.ndarray:
        extended = np.column_stack([X, np.square(X).sum(axis=1), np.ones(len(X), np.float32)])
        exponents = extended @ self.exponents
        # The floor avoids subnormal numbers, which are slow. So is np.maximum with a scalar.
        return np.exp(np.clip(exponents, -30, np.inf, out=exponents), out=exponents)

    def _penalty_matrix(self) -> np.ndarray:
        matrix = np.eye(len(self.landmarks) + 1, order="F") * 1e-3  # outweighs float32 rounding
        matrix[1:, 1:] += self._basis(self.landmarks)[:, 1:]
        return matrix
