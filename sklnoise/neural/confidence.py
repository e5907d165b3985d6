"""Choose rows by a network's confidence in their labels, without ever losing a class."""

import numpy as np

from sklnoise._core.grouping import rank_within
from sklnoise.neural.training import Trainer

_ANCHOR_SHARE = 0.1


def label_confidence(trainer: Trainer) -> np.ndarray:
    """Return the probability that the current network gives to each row's label."""
    data = trainer.data
    return trainer.predict_proba(data.X)[np.arange(len(data.labels)), data.labels]


def find_anchors(confidence: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Mark the most confident tenth of each class, and at least one row of it.

    A network that learns from its own verdicts lets a rare or hard class fade away, unless some
    of its rows are trusted however low their confidence is.
    """
    return rank_within(labels, confidence) < _ANCHOR_SHARE * np.bincount(labels)[labels]


def select_confident(confidence: np.ndarray, labels: np.ndarray, least: float) -> np.ndarray:
    """Mark the rows whose confidence reaches `least`, and the anchors."""
    return (confidence >= least) | find_anchors(confidence, labels)
