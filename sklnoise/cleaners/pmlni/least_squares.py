"""The squared error ``||Y - Z @ H.T||^2``, held on the smaller side of Z."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from sklnoise.cleaners.pmlni.design import Rows, Units
from sklnoise.cleaners.pmlni.factorisation import (
    Factorisation,
    ridged_inverse,
    ridged_inverse_diagonal,
)

Factorise = Callable[[np.ndarray], Factorisation]


@dataclass(frozen=True)
class Products:
    """Z'Z, Y'Z and the count of each tag. Those of partitions add up."""

    n_rows: int
    gram: np.ndarray
    cross: np.ndarray
    tag_counts: np.ndarray

    @classmethod
    def of(cls, X: Any, tags: np.ndarray, units: Units) -> Self:
        """Read X once."""
        n_rows, n_features = X.shape
        gram = np.zeros((n_features, n_features), order="F")
        cross = np.zeros((tags.shape[1], n_features))
        for rows, block in units.blocks(X):
            block.add_products(tags[rows], gram, cross)
        return cls(n_rows, gram, cross, np.einsum("ij->j", tags, dtype=np.int64))

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.n_rows + other.n_rows,
            self.gram + other.gram,
            self.cross + other.cross,
            self.tag_counts + other.tag_counts,
        )


class LeastSquares(ABC):
    """What the solver and the choice of penalties need to know of the data. G is Z'Z."""

    cross: np.ndarray
    """Y'Z."""
    factorisation: Factorisation

    def __init__(self, units: Units, n_rows: int, tag_counts: np.ndarray, centred: bool) -> None:
        self.units, self.n_rows, self.tag_counts, self.centred = units, n_rows, tag_counts, centred
        self.base = centred * tag_counts / n_rows
        """The scores of a row at the centre."""
        self.energy = float(tag_counts @ (1 - self.base))
        """``||Y - base||^2``."""

    @property
    def n_varying(self) -> int:
        """The number of columns of Z that are not zero."""
        return int(np.count_nonzero(self.units.factor))

    @property
    def eigenvalue_scale(self) -> float:
        """The mean eigenvalue of G, not counting those that its shape makes zero."""
        trace = float(self.factorisation.eigenvalues.sum())
        return trace / min(self.n_rows, self.n_varying) if trace else 1.0

    def degrees_of_freedom(self, ridge: float) -> float:
        """Return the sum of the rows' leverages in a ridge regression."""
        eigenvalues = self.factorisation.eigenvalues
        return self.centred + float((eigenvalues / (eigenvalues + ridge)).sum())

    @abstractmethod
    def times(self, matrix: np.ndarray) -> np.ndarray:
        """Return ``matrix @ G``."""

    @abstractmethod
    def solve(self, matrix: np.ndarray, ridge: float) -> np.ndarray:
        """Return ``matrix @ inv(G + ridge * I)``."""

    @abstractmethod
    def ridge_coef(self, ridge: float) -> np.ndarray:
        """Return the coefficients of a ridge regression."""

    @abstractmethod
    def ridge_errors(self, ridges: np.ndarray) -> list[float]:
        """Return the squared error of a ridge regression with each penalty."""

    @abstractmethod
    def leverages(self, ridge: float) -> Callable[[Any], np.ndarray]:
        """Return a function from training rows to their leverages, apart from the intercept's."""


class FeatureSide(LeastSquares):
    """Works from Z'Z, and needs no row."""

    def __init__(self, sums: Products, units: Units, centred: bool, factorise: Factorise) -> None:
        super().__init__(units, sums.n_rows, sums.tag_counts, centred)
        self.gram, self.cross, self.factorisation = sums.gram, sums.cross, factorise(sums.gram)
        self.rotated_cross = self.factorisation.rotate(self.cross)

    def times(self, matrix: np.ndarray) -> np.ndarray:
        return self.factorisation.times(matrix)

    def solve(self, matrix: np.ndarray, ridge: float) -> np.ndarray:
        return self.factorisation.solve(matrix, ridge)

    def ridge_coef(self, ridge: float) -> np.ndarray:
        basis = self.factorisation
        return basis.rotate_back(basis.tridiagonal.solve(self.rotated_cross, ridge))

    def ridge_errors(self, ridges: np.ndarray) -> list[float]:
        cross = self.rotated_cross
        fits = ((ridge, self.factorisation.tridiagonal.solve(cross, ridge)) for ridge in ridges)
        return [self.energy - np.vdot(coef, cross + ridge * coef) for ridge, coef in fits]

    def leverages(self, ridge: float) -> Callable[[Any], np.ndarray]:
        return partial(_quadratic_forms, self.units, ridged_inverse(self.gram, ridge))


class RowSide(LeastSquares):
    """Works from ZZ' by the Woodbury identity, for more features than rows."""

    def __init__(
        self, X: Any, tags: np.ndarray, units: Units, centred: bool, factorise: Factorise
    ) -> None:
        super().__init__(units, len(tags), tags.sum(axis=0), centred)
        self.rows: Rows = units.rows(X)
        self.targets = (tags - self.base).T
        self.gram, self.cross = self.rows.row_gram(), self.rows.combine(self.targets)
        self.factorisation = factorise(self.gram)

    def times(self, matrix: np.ndarray) -> np.ndarray:
        return self.rows.combine(self.rows.times(matrix))

    def solve(self, matrix: np.ndarray, ridge: float) -> np.ndarray:
        weights = self.factorisation.solve(self.rows.times(matrix), ridge)
        return (matrix - self.rows.combine(weights)) / ridge

    def ridge_coef(self, ridge: float) -> np.ndarray:
        return self.rows.combine(self.factorisation.solve(self.targets, ridge))

    def ridge_errors(self, ridges: np.ndarray) -> list[float]:
        targets = self.factorisation.rotate(self.targets)
        residuals = (r * self.factorisation.tridiagonal.solve(targets, r) for r in ridges)
        return [np.vdot(residual, residual) for residual in residuals]

    def leverages(self, ridge: float) -> Callable[[Any], np.ndarray]:
        return lambda _: 1 - ridge * ridged_inverse_diagonal(self.gram, ridge)


def _quadratic_forms(units: Units, matrix: np.ndarray, X: Any) -> np.ndarray:
    return np.concatenate([block.quadratic_forms(matrix) for _, block in units.blocks(X)])
