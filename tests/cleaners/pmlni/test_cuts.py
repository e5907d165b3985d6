from itertools import pairwise

import numpy as np
import pytest
from sklearn.datasets import make_multilabel_classification
from sklearn.metrics import f1_score

from sklnoise import PMLNI


@pytest.mark.parametrize("ratio", [0.3, 1.0])
def test_random_candidates_are_counted_and_removed(make_tags, ratio):
    X, Y, true = make_tags(4000, ratio=ratio)
    model = PMLNI().fit(X, Y)
    assert model.noise_rate_ == pytest.approx(1 - true.sum() / Y.sum(), abs=0.07)
    assert (model.labels_ != true).sum() < 0.4 * (true != Y).sum()


@pytest.mark.parametrize("signal", [0, 0.5, 1, 4])
@pytest.mark.parametrize("n_rows", [30, 300, 3000])
def test_clean_tags_stay_however_weak_the_model(make_tags, signal, n_rows):
    X, Y, _ = make_tags(n_rows, ratio=0, signal=signal)
    assert PMLNI().fit(X, Y).noise_mask_.sum() <= 0.01 * Y.sum()


@pytest.mark.parametrize("signal", [0, 0.3, 0.5])
@pytest.mark.parametrize(("n_rows", "n_tags"), [(500, 20), (4000, 8), (4000, 50)])
def test_several_clean_tags_a_row_stay_under_weak_features(n_rows, n_tags, signal):
    rng = np.random.default_rng(0)
    Y = rng.random((n_rows, n_tags)) < 3 / n_tags
    X = signal * Y + rng.normal(size=Y.shape)
    assert not PMLNI().fit(X, Y).noise_mask_.any()


@pytest.mark.parametrize("n_tags", [5, 10, 20])
def test_clean_tags_that_a_rows_main_tag_drowns_out_stay(n_tags):
    X, Y = make_multilabel_classification(
        2000, 40, n_classes=n_tags, n_labels=3, allow_unlabeled=False, random_state=0
    )
    assert not PMLNI().fit(X, Y).noise_mask_.any()


def test_a_given_rate_is_removed_and_a_higher_one_removes_a_superset(make_tags):
    X, Y, _ = make_tags(ratio=1)
    rates = [0, 0.1, 0.3, 0.5]
    masks = [PMLNI(noise_rate=rate).fit(X, Y).noise_mask_ for rate in rates]
    assert [mask.sum() / Y.sum() for mask in masks] == pytest.approx(rates, abs=0.005)
    assert all((fewer <= more).all() for fewer, more in pairwise(masks))


@pytest.mark.parametrize("seed", range(10))
def test_no_tag_is_added_and_no_last_candidate_is_removed(each_path, seed):
    rng = np.random.default_rng(seed)
    n_rows, n_features, n_tags = rng.integers([3, 1, 2], [60, 40, 12])
    Y = rng.random((n_rows, n_tags)) < rng.random(n_tags) ** 2
    Y[0, 0] = True
    model = PMLNI(noise_rate=0.99).fit(rng.normal(size=(n_rows, n_features)), Y)
    assert (model.labels_ <= Y).all()
    assert (model.labels_.any(axis=0) == Y.any(axis=0)).all()
    assert (model.labels_.any(axis=1) == Y.any(axis=1)).all()
    assert (model.noise_mask_ == (model.noise_score_ > 0.5)).all()


def test_predictions_aim_at_the_true_tags_not_the_candidates(make_tags):
    X, Y, true = make_tags(3000, ratio=1)
    predicted = PMLNI().fit(X[:2000], Y[:2000]).predict(X[2000:])
    assert predicted.sum() == pytest.approx(true[2000:].sum(), rel=0.15)
    assert f1_score(true[2000:], predicted, average="micro") > 0.8
    assert predicted.any(axis=1).all()


def test_rows_may_be_predicted_empty_if_training_rows_were():
    X = np.random.default_rng(0).normal(size=(500, 3))
    assert not PMLNI().fit(X, X > 1).predict([[-1, -1, -1]]).any()
