"""A published method rejects labels, and the noise model must agree before any changes."""

from dataclasses import replace

import numpy as np

from sklnoise._core.data import Result
from sklnoise._noise.decisions import decide_labels


def veto(posteriors: Result, rejected: np.ndarray, threshold: float) -> Result:
    """Correct those of the `rejected` labels that the undecided `posteriors` would correct too."""
    given = posteriors.codes
    codes = np.where(rejected, decide_labels(posteriors, given, threshold).codes, given)
    return replace(posteriors, codes=codes, flagged=codes != given)
