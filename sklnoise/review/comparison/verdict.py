"""From the scores of each fold to paired gains, intervals and a recommendation."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

NO_CLEANING = "none"

# Both are in standard errors. Asking for significance instead would pass over most real gains on
# a small table; with these, about one table of random labels in twenty gets a recommendation.
_DISCOUNT_ON_GAIN = 0.5
_LEAD_OVER_CHANCE = 1.0


class FoldResult(NamedTuple):
    """One option on one fold."""

    score: float
    chance: float
    """The score against shuffled labels."""
    flagged: float


@dataclass(frozen=True)
class Option:
    """How one cleaner, or no cleaning, did.

    Attributes
    ----------
    score : float
        The mean score over the folds.
    gain, low, high : float
        The mean of its score minus that of no cleaning, and the interval around it.
    flagged : float
        The mean share of training labels that it flagged.
    fold_scores : tuple of float
        Its score on each fold.
    """

    score: float
    gain: float
    low: float
    high: float
    flagged: float
    fold_scores: tuple[float, ...] = field(repr=False)


@dataclass(frozen=True, repr=False)
class CleaningComparison:
    """The result of :func:`~sklnoise.compare_cleaning`. Print it for a table and the verdict.

    Attributes
    ----------
    options : dict of str to Option
        ``"none"``, then each cleaner.
    recommendation : str
        The name of the option to use, which may be ``"none"``.
    conclusive : bool
        Whether the intervals bear the recommendation out: the recommended cleaner's lies above
        zero, or for ``"none"``, no cleaner's reaches above zero.
    reason : str
        The verdict in words.
    confidence : float
        The probability that all the intervals hold together.
    estimator : estimator
        The recommended model, unfitted, with its cleaner if any.
    """

    options: dict[str, Option]
    recommendation: str
    conclusive: bool
    reason: str
    confidence: float
    estimator: Any

    def to_dict(self) -> dict[str, Any]:
        """Return all but `estimator`, ready for JSON."""
        plain = {name: value for name, value in vars(self).items() if name != "estimator"}
        return plain | {"options": {name: asdict(each) for name, each in self.options.items()}}

    def __repr__(self) -> str:
        width = max(len(name) for name in ["option", *self.options])
        interval = f"{self.confidence * 100:g}% interval"
        lines = [f"{'option':{width}}  {'score':>7}  {'gain':>7}  {interval:>18}  flagged"]
        for name, option in self.options.items():
            line = f"{name:{width}}  {option.score:7.4f}"
            if name != NO_CLEANING:
                line += f"  {option.gain:+7.4f}  {option.low:+7.4f} to {option.high:+7.4f}"
                line += f"  {option.flagged:7.1%}"
            lines.append(line)
        return "\n".join([*lines, "", f"Recommendation: {self.recommendation}. {self.reason}"])


def standard_error(differences: np.ndarray, test_to_train: float) -> float:
    """Return the standard error of a mean over folds that share training rows.

    This is the correction of Nadeau and Bengio (2003); folds taken as independent would give
    intervals that are far too narrow.
    """
    return float(np.sqrt(differences.var(ddof=1) * (1 / len(differences) + test_to_train)))


def judge(
    results: Mapping[str, list[FoldResult]],
    models: Mapping[str, Any],
    test_to_train: float,
    confidence: float,
) -> CleaningComparison:
    """Compare each option with no cleaning, fold by fold."""
    baseline = np.array([fold.score for fold in results[NO_CLEANING]])
    # Bonferroni: trying more cleaners must not make a false gain more likely.
    reach = stats.t.isf((1 - confidence) / 2 / (len(results) - 1), len(baseline) - 1)

    options, discounted, has_signal = {}, {}, False
    for name, folds in results.items():
        scores, chance, flagged = np.array(folds).T
        gain, error = (scores - baseline).mean(), standard_error(scores - baseline, test_to_train)
        summary = scores.mean(), gain, gain - reach * error, gain + reach * error, flagged.mean()
        score, gain, low, high, share = map(float, summary)
        options[name] = Option(score, gain, low, high, share, tuple(scores.tolist()))
        discounted[name] = gain - _DISCOUNT_ON_GAIN * error
        lift = scores - chance
        has_signal |= bool(lift.mean() > _LEAD_OVER_CHANCE * standard_error(lift, test_to_train))

    best = max(discounted, key=discounted.__getitem__)  # no cleaning comes first, and wins ties
    best, conclusive, reason = _verdict(options, best, has_signal)
    return CleaningComparison(options, best, conclusive, reason, confidence, models[best])


def _verdict(options: Mapping[str, Option], best: str, has_signal: bool) -> tuple[str, bool, str]:
    if not has_signal:
        reason = (
            "No option predicts these labels clearly better than chance, so a difference between "
            "them says nothing about wrong labels."
        )
        return NO_CLEANING, False, reason
    if best != NO_CLEANING and options[best].low > 0:
        return (
            best,
            True,
            f"It raises the score by {options[best].gain:.3g}, beyond the margin of error.",
        )
    if best != NO_CLEANING:
        return best, False, "It is the best bet, though its interval includes zero."
    if all(option.high <= 0 for option in options.values()):
        return best, True, "No cleaner raises the score."
    return best, False, "No cleaner shows a clear gain, though the intervals do not rule one out."
