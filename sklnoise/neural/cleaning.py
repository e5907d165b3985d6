"""The cleaner's side of a network that judges its training labels."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sklnoise._core.base import BaseCleaner
from sklnoise._core.data import LabelledTable, Result
from sklnoise._core.labels import Labels
from sklnoise._core.validation import check_choice, check_number
from sklnoise._noise.decisions import summarise_labels
from sklnoise._noise.veto import veto
from sklnoise.neural.base import NetworkClassifier
from sklnoise.neural.safeguards import judge_held_out
from sklnoise.neural.training import Trainer
from sklnoise.neural.training_set import Placement


class Verdict(NamedTuple):
    """What a method concludes about each row of a training set."""

    label_proba: np.ndarray
    score: np.ndarray
    flagged: np.ndarray


def judge_by_proba(label_proba: np.ndarray, labels: np.ndarray, threshold: float) -> Verdict:
    """Flag the labels that are improbable enough and that another class beats."""
    score = 1.0 - label_proba[np.arange(len(labels)), labels]
    return Verdict(label_proba, score, (score > threshold) & (label_proba.argmax(axis=1) != labels))


class NetworkCleaner(NetworkClassifier, BaseCleaner):
    """Base class of the networks that are also cleaners: their `_train` returns a `Verdict`.

    The network always learns from that verdict. With `safeguards` the noise model gives the
    scores, and a label changes only if both reject it.
    """

    threshold: float
    safeguards: bool

    _fit = BaseCleaner._fit
    _read_features = BaseCleaner._read_features

    def _check_parameters(self) -> None:
        super()._check_parameters()
        BaseCleaner._check_parameters(self)
        check_number("threshold", self.threshold, 0, 1)
        check_choice("safeguards", self.safeguards, (True, False))

    def _clean(self, table: LabelledTable) -> Result:
        result = self._learn(table)
        if self.safeguards:
            return summarise_labels(result, table.target.codes, table.rows.weights)
        return replace(result, rate=float(table.target.spare(result).mean()))

    def _conclude(
        self, X: Any, given: Labels, placement: Placement, trainer: Trainer, outcome: Verdict
    ) -> Result:
        proba, score, flagged = (values[placement.rows] for values in outcome)
        proba = proba[:, placement.classes].astype(np.float64)
        unseen = np.flatnonzero(placement.rows < 0)
        if len(unseen):
            proba[unseen], score[unseen], flagged[unseen] = judge_by_proba(
                self._proba(X[unseen]), given.codes[unseen], self.threshold
            )
        if self.safeguards:
            weightless, seed = self._inputs.transform(X[unseen]), int(trainer.rng.integers(2**31))
            posteriors = judge_held_out(trainer.data, weightless, given, placement, seed)
            return veto(posteriors, flagged, self.threshold)
        proba /= proba.sum(axis=1, keepdims=True)
        return Result(np.where(flagged, proba.argmax(axis=1), given.codes), flagged, score, proba)
