"""The rows whose class is least in doubt, and the labels that they carry."""

from typing import NamedTuple, Self

import numpy as np

from sklnoise._models.stack import Sample

RARE_SHARE = 0.07
_SINGLED_OUT = 3
_IMPURITY = 0.1
_FEW_CLASSES = 50


class Anchors(NamedTuple):
    """A sample's rows by confidence. The surer half of each predicted class are its anchors."""

    n_classes: int
    predicted: np.ndarray
    labels: np.ndarray
    """The given label, or the prediction where that label is never doubted."""
    margin: np.ndarray
    """The log-odds of the predicted class against the runner-up."""
    depth: np.ndarray
    """The share of the predicted class that is surer than this row."""
    weights: np.ndarray
    """Zero for a row that could not show an error."""

    @classmethod
    def of(cls, proba: np.ndarray, sample: Sample, doubted: np.ndarray) -> Self:
        """Rank the rows by `proba`, of shape (n_classes, n_rows)."""
        predicted = proba.argmax(axis=0)
        runner_up, best = np.log(np.partition(proba, -2, axis=0)[-2:])
        weights = sample.weights * ~sample.verified * (doubted.sum() > doubted[predicted])
        weights = weights.astype(np.float64)
        sizes = np.bincount(predicted, weights, len(proba))
        order, ahead = np.lexsort([-best, predicted]), np.empty(len(weights))
        ahead[order] = weights[order].cumsum() - weights[order]
        depth = (ahead - (sizes.cumsum() - sizes)[predicted]) / np.maximum(sizes[predicted], 1e-9)
        labels = np.where(doubted[sample.codes], sample.codes, predicted)
        return cls(len(proba), predicted, labels, best - runner_up, depth, weights)

    @property
    def contradicted(self) -> np.ndarray:
        return self.labels != self.predicted

    def counts(self, share: float = 0.5) -> np.ndarray:
        """Count each label (column) in the surest `share` of each predicted class (row)."""
        n, weights = self.n_classes, self.weights * (self.depth < share)
        return np.bincount(self.predicted * n + self.labels, weights, n**2).reshape(n, n)

    def contradictions(self, share: float) -> float:
        """Count those of the same rows that carry another label."""
        return float(self.weights @ (self.contradicted & (self.depth < share)))


def chance_labels(counts: np.ndarray, label_counts: np.ndarray) -> np.ndarray:
    """Mark the labels that may be outcomes which strike rows of any kind, as fraud does.

    Such a label turns up among other classes' anchors far more than the other labels do, and it is
    rare or has no region of its own. Or it turns up among most classes, and even its surest rows
    bear other labels clearly more often than that: no even noise would do both.
    """
    n_classes, sizes = len(counts), counts.sum(axis=1)
    strays = counts.sum(axis=0) - counts.diagonal()
    typical = _median_of_others(np.broadcast_to(strays, counts.shape))
    rare = label_counts < min(RARE_SHARE, 0.5 / n_classes) * label_counts.sum()
    homeless = counts.diagonal() < np.maximum(3, sizes / 2)
    inflow = strays / np.maximum(sizes.sum() - sizes, 1e-9)
    usual_inflow = _median_of_others(counts.T / np.maximum(sizes, 1e-9))
    outflow = (sizes - counts.diagonal() + 1) / (sizes + 2)
    impure = (usual_inflow > inflow / 2) & (outflow > inflow + _IMPURITY)
    # Among very many labels, each with few anchors, some collect a few strays by luck.
    luck = max(0, 2 * np.log(n_classes / _FEW_CLASSES))
    return (strays > _SINGLED_OUT * typical + luck) & (rare | homeless | impure)


def _median_of_others(square: np.ndarray) -> np.ndarray:
    """Return each row's median, without its diagonal cell."""
    return np.median(square[~np.eye(len(square), dtype=bool)].reshape(len(square), -1), axis=1)
