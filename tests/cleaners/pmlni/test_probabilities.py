import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score

from sklnoise import PMLNI


@pytest.mark.parametrize("ratio", [0.4, 1.0])
def test_the_chances_are_calibrated_at_the_true_rate(make_tags, ratio):
    X, Y, true = make_tags(5000, ratio=ratio)
    result = PMLNI(noise_rate=1 - true.sum() / Y.sum()).fit(X, Y).result_
    assert not result.proba[Y == 0].any()
    assert (result.proba.sum(axis=1) > 1 - 1e-9).all()
    for chances, truth in [(result.proba[Y == 1], true[Y == 1]), (result.held_out, true)]:
        found, claimed = calibration_curve(
            truth.ravel(), chances.ravel(), n_bins=5, strategy="quantile"
        )
        assert np.abs(found - claimed).max() < 0.1


def test_held_out_chances_know_nothing_of_the_rows_own_tags(each_path, make_tags):
    X, Y, _ = make_tags(200, 400, signal=0)
    assert roc_auc_score(Y, PMLNI().fit(X, Y).result_.held_out) < 0.56
