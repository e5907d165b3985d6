"""How well wrong labels were found and corrected, when the true ones are known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from sklnoise._core.containers import as_dense
from sklnoise._core.errors import InputError
from sklnoise._core.labels import as_array, read_labels, read_tags, refuse_missing


@dataclass(frozen=True)
class DetectionQuality:
    """How well flags and scores single out wrong labels. An undefined measure is NaN.

    Attributes
    ----------
    precision : float
        Share of the flagged labels that are wrong.
    recall : float
        Share of the wrong labels that are flagged.
    f1 : float
        Harmonic mean of the two.
    average_precision, roc_auc : float
        Quality of the ranking by ``noise_score``, free of any threshold.
    """

    precision: float
    recall: float
    f1: float
    average_precision: float
    roc_auc: float


@dataclass(frozen=True)
class CorrectionQuality:
    """What cleaning did to the labels (to the cells, for a 2-D Y).

    Attributes
    ----------
    n_labels : int
        Labels compared.
    errors_before, errors_left : int
        Wrong labels before and after cleaning.
    changed : int
        Labels that cleaning altered, which includes moves from one wrong class to another.
    fixed : int
        Wrong labels made right.
    broken : int
        Right labels made wrong.
    """

    n_labels: int
    errors_before: int
    errors_left: int
    changed: int
    fixed: int
    broken: int

    @property
    def error_rate(self) -> float:
        """Share of the labels that are wrong after cleaning."""
        return _ratio(self.errors_left, self.n_labels)

    @property
    def error_reduction(self) -> float:
        """Net share of the errors removed: 1 is perfect, below 0 is harm, NaN if none existed."""
        return _ratio(self.fixed - self.broken, self.errors_before)


def detection_quality(
    y_true: Any,
    y_given: Any,
    noise_mask: Any,
    noise_score: Any = None,
) -> DetectionQuality:
    """Measure how well a cleaner found the wrong labels.

    Parameters
    ----------
    y_true, y_given : array-like or sparse of shape (n_samples,) or (n_samples, n_labels)
        The true labels and those that the cleaner saw. Rows are matched by position.
    noise_mask : array-like or sparse of bool, of the same shape
        The cleaner's ``noise_mask_``.
    noise_score : array-like or sparse of the same shape, optional
        The cleaner's ``noise_score_``. Without it the two ranking measures are NaN.

    Returns
    -------
    DetectionQuality

    Examples
    --------
    >>> from sklnoise.metrics import detection_quality
    >>> found = detection_quality([0, 0, 1, 1], [0, 1, 0, 1], [False, True, False, False])
    >>> found.precision, found.recall
    (1.0, 0.5)
    """
    true = _labels(y_true, "y_true")
    wrong = true != _labels(y_given, "y_given", true)
    flagged = _cells(noise_mask, "noise_mask", true.shape)
    if not np.isin(flagged, (0, 1)).all():
        raise InputError("noise_mask must be boolean. Pass scores as noise_score.")
    n_wrong, n_flagged = int(wrong.sum()), int(flagged.sum())
    n_found = int(flagged[wrong].sum())

    average_precision = roc_auc = np.nan
    if noise_score is not None:
        score = _cells(noise_score, "noise_score", true.shape).ravel()
        if n_wrong > 0:
            average_precision = float(average_precision_score(wrong.ravel(), score))
        if 0 < n_wrong < wrong.size:
            roc_auc = float(roc_auc_score(wrong.ravel(), score))
    return DetectionQuality(
        precision=_ratio(n_found, n_flagged),
        recall=_ratio(n_found, n_wrong),
        f1=_ratio(2 * n_found, n_flagged + n_wrong),
        average_precision=average_precision,
        roc_auc=roc_auc,
    )


def correction_quality(y_true: Any, y_given: Any, y_cleaned: Any) -> CorrectionQuality:
    """Count the errors that a cleaner fixed, made and left.

    Parameters
    ----------
    y_true, y_given : array-like or sparse of shape (n_samples,) or (n_samples, n_labels)
        The true labels and those that the cleaner saw. Rows are matched by position.
    y_cleaned : array-like or sparse of the same shape
        The cleaner's ``labels_``.

    Returns
    -------
    CorrectionQuality

    Examples
    --------
    >>> from sklnoise.metrics import correction_quality
    >>> result = correction_quality(list("aabb"), list("abab"), list("aaab"))
    >>> result.errors_before, result.errors_left, result.error_reduction
    (2, 1, 0.5)
    """
    true = _labels(y_true, "y_true")
    given = _labels(y_given, "y_given", true)
    cleaned = _labels(y_cleaned, "y_cleaned", true)
    before, after = true != given, true != cleaned
    return CorrectionQuality(
        n_labels=true.size,
        errors_before=int(before.sum()),
        errors_left=int(after.sum()),
        changed=int((given != cleaned).sum()),
        fixed=int((before & ~after).sum()),
        broken=int((~before & after).sum()),
    )


def _cells(values: Any, name: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
    cells = as_array(as_dense(values), name)
    if cells.ndim == 2 and cells.shape[1] == 1:
        cells = cells[:, 0]
    if cells.ndim not in (1, 2) or not cells.size:
        raise InputError(f"{name} must be a non-empty vector or matrix; got shape {cells.shape}.")
    if shape is not None and cells.shape != shape:
        raise InputError(
            f"{name} has shape {cells.shape} but y_true has shape {shape}. "
            "Pass arrays that are aligned with the rows given to the cleaner."
        )
    refuse_missing(cells, name=name)
    return cells


def _labels(values: Any, name: str, like: np.ndarray | None = None) -> np.ndarray:
    cells = _cells(values, name, None if like is None else like.shape)
    if cells.ndim == 2:
        return read_tags(cells, len(cells)).present
    codes, classes = read_labels(cells, len(cells), min_classes=1)
    # numpy would call every label wrong when "1" is compared with 1.
    if like is not None and isinstance(like[0], str) != isinstance(classes[0], str):
        raise InputError(f"One of y_true and {name} holds text and the other does not.")
    return classes[codes]


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan
