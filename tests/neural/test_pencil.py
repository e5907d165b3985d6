import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

from sklnoise import PENCILClassifier
from sklnoise.neural.pencil import LabelDistributions


def label_history(prediction, compatibility, rate, n_steps):
    """The distribution of a row labelled 0, step by step, under a fixed prediction."""
    distributions = LabelDistributions(np.array([0]), len(prediction), compatibility, 0.4)
    history = []
    for _ in range(n_steps):
        logits = np.log([prediction], dtype=np.float32)
        distributions.correction_loss(logits, np.array([0]), np.ones(1))
        distributions.step(np.array([rate], dtype=np.float32))
        history.append(softmax(distributions.logits[0]))
    return np.array(history)


@pytest.mark.parametrize(("alpha", "first_flip"), [(0.01, [12]), (0.1, [])])
def test_the_published_alpha_never_flips_a_label_of_ten_classes(alpha, first_flip):
    history = label_history(np.eye(10)[1] + 1e-12, 10 * alpha, 600 / (128 * 10), 130)
    assert list(np.flatnonzero(history.argmax(axis=1))[:1] + 1) == first_flip


def test_labels_settle_between_the_prediction_and_the_given_label():
    prediction = np.array([0.2, 0.7, 0.1])
    settled = label_history(prediction, 0.25, 1.0, 200)[-1]
    assert_allclose(settled, (prediction + np.array([0.25, 0, 0])) / 1.25, atol=1e-4)


@pytest.mark.parametrize(("n_classes", "batch_size"), [(2, 8), (2, 128), (10, 64), (100, 128)])
def test_defaults_correct_labels_for_any_classes_and_batch(noisy_blobs, n_classes, batch_size):
    X, y, true = noisy_blobs(max(300, 15 * n_classes), n_classes, rate=0.2, n_features=30)
    model = PENCILClassifier(safeguards=False, batch_size=batch_size).fit(X, y)
    assert (model.labels_ != true).sum() < (y != true).sum() / 3
    assert_array_equal(model.labels_, model.label_proba_.argmax(axis=1))
    guarded = model.set_params(safeguards=True).fit(X, y)
    assert (guarded.labels_ != true).sum() < (y != true).sum() / 3


def test_without_a_label_rate_nothing_changes(noisy_blobs):
    X, y, _ = noisy_blobs()
    assert not PENCILClassifier(label_rate=0, max_iter=10).fit(X, y).noise_mask_.any()


def test_a_rare_class_is_not_absorbed():
    X = np.random.default_rng(0).normal(size=(500, 2))
    model = PENCILClassifier(safeguards=False, max_iter=30).fit(X, np.arange(500) < 50)
    assert model.labels_.sum() >= 5
