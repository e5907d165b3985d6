"""Sources that each gave their rows' only label, and so are judged by the features alone.

The noise model finds the noise that sources share, since only it can tell that from overlap. An
ordinary source then scales its odds. One that stands out gets a transition matrix of its own.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, logit

from sklnoise._core.data import Answers, Result
from sklnoise._core.data.votes import Votes
from sklnoise._kernels.votes import expected_levels, level_likelihoods
from sklnoise._noise.sources.model import Fit, fit_votes, posterior
from sklnoise._noise.sources.patterns import with_a_pattern
from sklnoise._noise.sources.prior import Prior
from sklnoise._noise.sources.rates import Rates, even_levels, likelier_lower, prior_about


@dataclass(frozen=True, eq=False)
class LoneVotes:
    """The labels, sorted by source. Only those that are `counted` tell of their source."""

    votes: Votes
    counted: np.ndarray
    answers: Answers

    @classmethod
    def of(
        cls, sources: np.ndarray, labels: np.ndarray, counted: np.ndarray, answers: Answers
    ) -> Self:
        votes = Votes.of(np.arange(len(labels)), sources, labels, sources.max() + 1)
        return cls(votes, counted[votes.rows], answers)

    @property
    def sizes(self) -> np.ndarray:
        """The number of each source's counted labels."""
        return np.bincount(self.votes.sources, self.counted)

    def rate(self, result: Result) -> Rates:
        """Rate the sources by the held-out chance of their labels.

        A source's rows may differ from the rest in their features or in their mix of classes. The
        likelihood of its labels given the features allows for the first, and that of its features
        given the labels for the second. It gets the one under which it errs less.
        """
        assert result.held_out is not None
        (rows, labels, starts), shares = self.votes, result.held_out.mean(axis=0)
        levels = even_levels(len(shares))
        given_features, of_labels = (
            level_likelihoods(starts, support, self.counted, levels)
            for support in (self._support(result.held_out), _as_support(shares[labels]))
        )
        typical = np.average(result.score[rows], weights=self.counted + 1e-9)
        chosen = likelier_lower(given_features, given_features - of_labels)
        return Rates.of(chosen, prior_about(typical))

    def suspects(self, result: Result) -> np.ndarray:
        """Mark the sources that stand out, or might to models that had not learnt from them."""
        assert result.held_out is not None
        patterned = with_a_pattern(self.votes, self.counted, result.held_out)
        few = self.sizes @ patterned < self.sizes.sum() / 2
        return self.rate(result).standing_out(self.sizes) | (patterned & few)

    def fit(self, held_out: np.ndarray) -> Fit:
        """Fit each source's transition matrix. The noise model has calibrated `held_out`."""
        prior = Prior.of(held_out, self.answers, is_calibrated=True)
        return fit_votes(self.votes, prior, self.counted)

    def revise(self, result: Result, rates: Rates, fit: Fit | None, own: np.ndarray) -> Result:
        """Allow for each row's source. The rows marked `own` take their noise from `fit`."""
        assert result.proba is not None
        assert result.held_out is not None
        (rows, labels, starts), n_classes = self.votes, result.proba.shape[1]
        support, levels = self._support(result.held_out), even_levels(n_classes)
        expected = np.empty(len(rows))
        flips = expected_levels(starts, support, self.counted, levels, rates.posterior)[:, 2]
        expected[rows] = flips * np.float64(n_classes - 1)
        shift = logit(expected) - logit(np.average(expected, weights=~own + 1e-9))
        score = expit(logit(result.score) + shift)
        proba = result.proba * (score / np.maximum(result.score, 1e-300))[:, None]
        proba[rows, labels] = 1 - score[rows]
        if fit is not None:
            # A row's own answer stays out, or the review could learn nothing from it.
            judged = posterior(
                self.votes, Prior.of(result.held_out, self.answers).predicted, fit.messages
            )
            proba[own] = judged[own]
            score[rows] = np.where(own[rows], 1 - proba[rows, labels], score[rows])
        return replace(result, proba=proba, score=score)

    def _support(self, held_out: np.ndarray) -> np.ndarray:
        (rows, labels, _), (known, codes) = self.votes, self.answers
        return _as_support(np.where(known[rows], codes[rows] == labels, held_out[rows, labels]))


def _as_support(chances: np.ndarray) -> np.ndarray:
    """Give the kernels their other columns, in which even levels have no part."""
    return chances.astype(np.float32).repeat(3).reshape(-1, 3)
