import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklnoise import NLNLClassifier
from sklnoise.neural.nlnl import draw_complementary


def test_complementary_labels_are_uniform_over_the_other_classes():
    draws = draw_complementary(np.arange(4), 4, 9000, np.random.default_rng(0))
    shares = np.array([np.bincount(row, minlength=4) for row in draws]) / 9000
    assert not shares.diagonal().any()
    assert_allclose(shares, (1 - np.eye(4)) / 3, atol=0.02)


@pytest.mark.parametrize("safeguards", [True, False])
@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_the_noise_rate_is_recovered(noisy_blobs, rate, safeguards):
    X, y, _ = noisy_blobs(600, n_classes=6, rate=rate)
    model = NLNLClassifier(safeguards=safeguards).fit(X, y)
    assert model.noise_rate_ == pytest.approx(rate, abs=0.04)


def test_only_flagged_rows_get_soft_labels(noisy_blobs):
    X, y, _ = noisy_blobs()
    model = NLNLClassifier(safeguards=False, max_iter=30, n_complementary=1).fit(X, y)
    clean = ~model.noise_mask_
    assert_array_equal(model.noise_mask_, model.noise_score_ > 0.5)
    assert_array_equal(model.label_proba_[clean], np.eye(3)[y[clean]])
    assert (model.label_proba_[~clean] > 0).all()


def test_a_selection_that_nothing_passes_still_trains(noisy_blobs):
    X, y, true = noisy_blobs()
    model = NLNLClassifier(0.0, gamma=1.0, max_iter=30).fit(X, y)
    assert set(y[~model.noise_mask_]) == {0, 1, 2}
    assert model.score(X, true) > 0.95
