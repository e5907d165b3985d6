from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import precision_recall_fscore_support

from sklnoise import InputError
from sklnoise.metrics import correction_quality, detection_quality


def test_correction_counts_every_kind_of_change():
    # Untouched, fixed, broken, missed, and moved to another wrong class.
    result = correction_quality(list("aaaaa"), list("ababb"), list("aabbc"))
    assert astuple(result) == (5, 3, 3, 3, 1, 1)
    assert (result.error_rate, result.error_reduction) == (0.6, 0.0)


def test_detection_on_a_worked_example():
    found = detection_quality([0, 0, 0, 0], [1, 0, 1, 0], [1, 1, 1, 0], [0.9, 0.8, 0.7, 0.1])
    assert astuple(found) == pytest.approx((2 / 3, 1, 0.8, (1 + 2 / 3) / 2, 0.75))


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_a_matrix_is_judged_cell_by_cell(container):
    true, given, flagged = np.random.default_rng(0).random((3, 40, 5)) < 0.3
    expected = precision_recall_fscore_support(
        (true != given).ravel(), flagged.ravel(), average="binary"
    )
    found = detection_quality(container(true), container(given), container(flagged))
    assert astuple(found)[:3] == pytest.approx(expected[:3])
    result = correction_quality(container(true), container(given), given ^ flagged)
    assert (result.n_labels, result.changed) == (200, flagged.sum())
    assert result.errors_left == result.errors_before - result.fixed + result.broken


def test_undefined_measures_are_nan():
    assert np.isnan(astuple(detection_quality([0, 1], [0, 1], [False, False], [0.1, 0.2]))).all()
    assert np.isnan(correction_quality([0, 1], [0, 1], [1, 1]).error_reduction)


def test_a_column_vector_is_not_broadcast():
    assert correction_quality([0, 1, 2], [[0], [1], [1]], [0, 1, 2]).errors_before == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: correction_quality([0, 1], [0, 1], [0]), "y_cleaned has shape"),
        (lambda: correction_quality([0, 1], ["0", "1"], [0, 1]), "holds text"),
        (lambda: correction_quality([0, np.nan], [0, 1], [0, 1]), "missing"),
        (lambda: correction_quality(["a", "b"], ["a", None], ["a", "b"]), "missing"),
        (lambda: detection_quality([0, 1], [0, 1], [0.2, 0.9]), "must be boolean"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_missing_value_is_refused_under_its_arguments_name():
    with pytest.raises(InputError, match="y_cleaned is missing"):
        correction_quality([0, 1], [0, 1], [0, None])
    with pytest.raises(InputError, match="noise_score is missing"):
        detection_quality([0, 1], [1, 1], [True, False], [0.5, np.nan])
