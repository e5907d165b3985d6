"""LabelCleaner on a matrix of tags."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.multiclass import OneVsRestClassifier

from sklnoise import LabelCleaner


def tagged(n_rows=800, false=0.08, missing=0.15, distance=5):
    rng = np.random.default_rng(0)
    true = rng.random((n_rows, 6)) < 0.25
    flipped = rng.random(true.shape) < np.where(true, missing, false)
    return distance * true + rng.normal(size=true.shape), (true ^ flipped) * 1, true * 1


def share_left(labels, Y, true):
    return (labels != true).sum() / (true != Y).sum()


def test_false_and_missing_tags_are_fixed_and_their_rates_found():
    X, Y, true = tagged()
    cleaner = LabelCleaner().fit(X, Y)
    assert not Y.any(axis=1).all()
    assert share_left(cleaner.labels_, Y, true) < 0.2
    assert cleaner.diagnosis_.startswith("Missing and false tags")
    assert_allclose(
        cleaner.transition_matrix_.mean(axis=0), [[0.92, 0.08], [0.15, 0.85]], atol=0.04
    )
    assert_array_equal(cleaner.labels_, cleaner.label_proba_ > 0.5)


@pytest.mark.parametrize("distance", [0, 0.5, 1, 1.5, 3])
def test_clean_tags_are_left_alone(distance):
    X, Y, _ = tagged(false=0, missing=0, distance=distance)
    assert not LabelCleaner().fit(X, Y).noise_mask_.any()


def test_a_few_plain_errors_in_a_small_table_are_fixed():
    X, Y, true = tagged(150, false=0.02, missing=0, distance=10)
    assert share_left(LabelCleaner().fit(X, Y).labels_, Y, true) < 0.3


def test_one_noisy_tag_among_clean_ones_is_fixed():
    X, Y, true = tagged()
    Y[:, 1:] = true[:, 1:]
    assert share_left(LabelCleaner().fit(X, Y).labels_, Y, true) < 0.3


@pytest.mark.parametrize("seed", range(4))
def test_one_noisy_tag_of_two_is_fixed_in_a_short_table(seed):
    rng = np.random.default_rng(seed)
    true = np.eye(2, dtype=int)[rng.integers(2, size=300)]
    Y = true ^ np.c_[rng.random(300) < 0.1, np.zeros(300, bool)]
    X = 6 * true[:, :1] + rng.uniform(-1, 1, (300, 1))
    assert share_left(LabelCleaner().fit(X, Y).labels_, Y, true) < 0.1


def test_candidates_are_only_removed_and_never_a_rows_last():
    X, Y, _ = tagged()
    labels = LabelCleaner(candidates=True).fit(X, Y).labels_
    assert (labels <= Y).all()
    assert labels.sum() < 0.9 * Y.sum()
    assert_array_equal(labels.any(axis=1), Y.any(axis=1))


def test_tags_that_go_together_correct_each_other():
    rng = np.random.default_rng(0)
    true = np.repeat(rng.random((1500, 2)) < 0.3, 5, axis=1)
    Y = true ^ (rng.random(true.shape) < 0.05)
    assert share_left(LabelCleaner().fit(rng.normal(size=(1500, 3)), Y).labels_, Y, true) < 0.3


def test_rare_trusted_and_verified_cells_stay():
    X, Y, _ = tagged()
    frame = pd.DataFrame(Y, columns=list("abcdef")).assign(rare=np.arange(len(Y)) >= 797, none=0)
    flagged = (
        LabelCleaner(trusted_classes=["b"])
        .fit(X, frame, verified=np.arange(len(Y)) < 50)
        .noise_mask_
    )
    assert flagged[50:, 0].any()
    assert not flagged[:50].any()
    assert not flagged[:, [1, 6, 7]].any()


def test_a_new_batch_is_checked():
    X, Y, true = tagged(1100)
    frame = pd.DataFrame(Y, columns=list("abcdef"))
    cleaner = LabelCleaner().fit(X[:800], frame[:800])
    assert share_left(cleaner.check(X[800:], frame[800:]).labels, Y[800:], true[800:]) < 0.25
    with pytest.raises(ValueError, match="fitted tags in their order"):
        cleaner.check(X, frame[list("bacdef")])


def test_a_clean_fit_finds_errors_in_a_noisy_batch_and_none_in_a_clean_one():
    X, Y, true = tagged(1100)
    cleaner = LabelCleaner().fit(X[:800], true[:800])
    assert share_left(cleaner.check(X[800:], Y[800:]).labels, Y[800:], true[800:]) < 0.25
    assert not cleaner.check(X[800:], true[800:]).noise_mask.any()


def test_the_callers_models_and_probabilities_work_on_tags():
    X, Y, true = tagged()
    models = [OneVsRestClassifier(LogisticRegression()), RandomForestClassifier(5)]
    assert share_left(LabelCleaner(estimator=models).fit(X, Y).labels_, Y, true) < 0.2
    proba = cross_val_predict(models[0], X, Y, method="predict_proba")
    assert share_left(LabelCleaner(estimator="precomputed").fit(proba, Y).labels_, Y, true) < 0.4


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda Y: 2 * Y - 1, "only 0 and 1"),
        (lambda Y: Y + 1, "only 0 and 1"),
        (lambda Y: [np.flatnonzero(row).tolist() for row in Y], "MultiLabelBinarizer"),
    ],
)
def test_an_ambiguous_matrix_is_refused(spoil, message):
    X, Y, _ = tagged(60)
    with pytest.raises(ValueError, match=message):
        LabelCleaner().fit(X, spoil(Y))
