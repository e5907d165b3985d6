"""Fit the noise model to a table with one label a row, and report what it found."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sklnoise._core.data import Result
from sklnoise._models.stack import Sample
from sklnoise._noise import constants
from sklnoise._noise.diagnosis import diagnose, question_belief
from sklnoise._noise.model import NoiseModel, infer, open_shares
from sklnoise._noise.survey import Survey, survey
from sklnoise._noise.verified import are_handpicked, before_review


class NoiseFit(NamedTuple):
    model: NoiseModel
    survey: Survey
    objection: str
    """What the table has against the stated rate, if anything."""

    def conclude(
        self, result: Result, verified: np.ndarray, weights: np.ndarray, names: Sequence[Any]
    ) -> Result:
        """Clear the verified rows of an undecided result in place, and add the findings."""
        assert result.proba is not None
        result.proba[verified] = result.score[verified] = 0
        result.proba[verified, result.codes[verified]] = 1
        low, high = np.multiply(self.model.interval, np.average(~verified, weights=weights))
        diagnosis = diagnose(self.survey, self.model.conclusive, names) + self.objection
        return replace(
            result, interval=(low, high), conclusive=self.model.conclusive, diagnosis=diagnosis
        )


def kind_of(n_classes: int, single_model: bool) -> str:
    """Name the table of constants that such scores take."""
    return f"{'two' if n_classes == 2 else 'more'} classes{', single model' * single_model}"


def fit_noise_model(
    sample: Sample,
    label_counts: np.ndarray,
    doubted: np.ndarray,
    coarseness: float = 0.0,
    stated: float | None = None,
    single_model: bool = False,
) -> NoiseFit:
    """Fit on a sample of rows.

    `label_counts` is over all rows, `doubted` marks the labels that may be wrong, and `stated` is
    the caller's belief about the share of wrong ones. With `single_model` the scores are one
    method's, and not the ensemble's.
    """
    fitted = constants.TABLES[kind_of(len(doubted), single_model)]

    def fit(found: Survey, stated: float | None) -> NoiseModel:
        return infer(found, sample, fitted, stated)

    found = survey(sample, label_counts, doubted, coarseness)
    earlier = before_review(sample, found.anchors, found.proba)
    if are_handpicked(sample, found.anchors):
        doubted = doubted & (np.bincount(sample.codes, ~sample.verified, len(doubted)) > 0)
        sample = sample._replace(verified=np.zeros_like(sample.verified))
        found = survey(sample, label_counts, doubted, coarseness)
    model, objection = fit(found, None), ""
    if stated is not None:
        disputed = open_shares(sample) @ found.anchors.contradicted
        model, objection = fit(found, stated), question_belief(stated, model.interval[0], disputed)
    if earlier is not None and not model.conclusive:
        # What the review removed tells the rate, but is too much of a guess to warrant changes.
        found = survey(earlier, label_counts, doubted, coarseness)
        model = replace(fit(found, stated), conclusive=False)
    return NoiseFit(model, found, objection)
