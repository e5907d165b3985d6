"""Say in plain words what is known of the labels, and what to do next."""

import shlex
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from sklnoise._core.wording import listed, plural
from sklnoise.io.storage import default_output

ROUND = 25
"""The rows in one round of a review."""

_FEW_ROWS = 100
_HIGH_PRECISION = 0.95


class Estimate(NamedTuple):
    """How many labels are wrong. A figure is None if the cleaner gives no probabilities.

    Attributes
    ----------
    rate : float or None
        The share of wrong labels, as they were given.
    interval : (float, float) or None
        A 90% interval for it.
    covers_all : bool
        False until the cleaner has learnt from answers. The figures then cover only the errors
        that the features can reveal.
    n_reviewed, n_corrected : int
        The labels that a reviewer checked, and those of them that were wrong.
    n_left : float or None
        The wrong labels that would probably be left after cleaning.
    next_round : float or None
        How many of those a review of the next 25 rows is expected to remove.
    """

    rate: float | None
    interval: tuple[float, float] | None
    covers_all: bool
    n_reviewed: int
    n_corrected: int
    n_left: float | None
    next_round: float | None

    @classmethod
    def of(cls, cleaner: Any) -> Self:
        """Read a fitted cleaner."""
        result, (known, codes) = cleaner.result_, cleaner._rows_.answers
        counts = int(known.sum()), int((codes != cleaner.target_.codes).sum())
        if result.conclusive is None:
            return cls(None, None, False, *counts, None, None)
        has_learnt = bool(known.any()) and has_fit_parameter(cleaner, "reviewed")
        left = cleaner.expected_fixes(), cleaner.expected_fixes(ROUND)
        return cls(result.rate, result.interval, has_learnt, *counts, *left)

    @property
    def has_stopped_paying(self) -> bool:
        """Whether a round has been reviewed, and the next would remove less than one error."""
        is_small = self.next_round is not None and self.next_round < 1
        return is_small and self.n_reviewed >= ROUND


def write_verdict(cleaner: Any, estimate: Estimate, flagged_scores: np.ndarray) -> str:
    """Return a few sentences on a fitted cleaner, given the scores of the labels it flagged."""
    sentences = [_judge(cleaner, estimate, flagged_scores), cleaner.result_.diagnosis]
    noun = cleaner.target_.noun
    if estimate.covers_all and estimate.interval:  # the diagnosis says what the review found
        low, high = estimate.interval
        sentences.append(
            f"Of the {noun}s as given, about {estimate.rate:.1%} were wrong (90% interval: "
            f"{low:.1%} to {high:.1%})."
        )
    elif estimate.n_reviewed:
        checked = plural(estimate.n_reviewed, noun)
        sentences.append(f"The review found {estimate.n_corrected:,} wrong among {checked}.")
    if estimate.n_reviewed and estimate.n_left is not None:
        sentences.append(
            f"Errors probably left after cleaning: {roughly(estimate.n_left)}. Checking {ROUND} "
            f"more rows should remove {roughly(estimate.next_round or 0)}."
        )
    return " ".join(filter(None, sentences))


def next_step(cleaner: Any, estimate: Estimate, command: str | None, sheet: str) -> tuple[str, str]:
    """Return a sentence of advice, and the command or the Python that follows it."""
    if changed := _changed_columns(cleaner):
        advice = f"Check {changed} against the reference, and then audit again."
        return advice, "audit(...)" if command is None else f"sklnoise audit {command}"
    if estimate.has_stopped_paying:
        advice = "More answers would remove little. Clean the table with those that you have."
        if command is None:
            return advice, "cleaned = report.cleaner.labels_  # for the rows that have a label"
        output = shlex.quote(str(default_output(Path(shlex.split(command)[0]))))
        return advice, f"sklnoise clean {command} --reviewed {shlex.quote(sheet)} -o {output}"
    if estimate.n_reviewed:
        advice = f"Check another {ROUND} rows."
    elif cleaner.result_.conclusive is False:
        advice = f"The table alone cannot settle it, but your answers can. Check {ROUND} rows."
    else:
        advice = f"Check {ROUND} rows before you clean: answers reveal errors that features hide."
    if command is None:
        return advice, (
            f"for suspect in report.to_review({ROUND}):\n"
            "    answers[suspect.position] = ...  # the right label; None where nobody checked\n"
            "report = audit(..., reviewed=answers)  # the same call as before"
        )
    return advice, f"sklnoise review {command} --sheet {shlex.quote(sheet)}"


def roughly(count: float) -> str:
    """Write an expected count. It is never "0", which would call the table clean."""
    return "under 1" if count < 1 else f"about {count:,.0f}"


def _judge(cleaner: Any, estimate: Estimate, flagged_scores: np.ndarray) -> str:
    conclusive = cleaner.result_.conclusive
    if conclusive is None:
        return (
            f"Check the suspects before you apply them. {type(cleaner).__name__} does not test "
            "whether the classes merely overlap, and its scores rank the labels but are not "
            "probabilities."
        )
    if changed := _changed_columns(cleaner):
        return f"Cannot tell how many labels are wrong, since {changed} changed from the reference."
    other, noun = "other " * bool(estimate.n_corrected), cleaner.target_.noun
    if not conclusive:
        return f"Cannot tell that any {other}{noun} is wrong."
    if not len(flagged_scores):
        return f"No {other}{noun} is likely enough to be wrong to be flagged."
    precision = min(flagged_scores.mean(), 0.99)  # rounding must not promise certainty
    is_high = precision >= _HIGH_PRECISION and len(cleaner.target_.rows) >= _FEW_ROWS
    # No table can rule out the last clause: a clean one of chance outcomes looks just the same.
    return (
        f"{'Spot-check' if is_high else 'Check'} the suspects before you apply them. About "
        f"{precision:.0%} of the flags should be right, unless the label is partly chance: an "
        "unusual outcome looks like a wrong label."
    )


def _changed_columns(cleaner: Any) -> str:
    names = list(map(repr, cleaner.result_.changed_columns))
    return f"the column{'s' * (len(names) > 1)} {listed(names)}" if names else ""
