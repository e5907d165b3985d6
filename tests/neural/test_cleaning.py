import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier

from sklnoise import CleanedClassifier, NLNLClassifier, PENCILClassifier


@pytest.fixture(params=[NLNLClassifier, PENCILClassifier])
def cleaner(request):
    return request.param(max_iter=20, random_state=0)


def test_it_cleans_for_another_model(cleaner, noisy_blobs):
    X, y, true = noisy_blobs()
    assert CleanedClassifier(cleaner, KNeighborsClassifier(1)).fit(X, y).score(X, true) > 0.95


def test_raising_the_threshold_never_flags_more(cleaner, noisy_blobs):
    X, y, _ = noisy_blobs(n_features=2)
    masks = [cleaner.set_params(threshold=t).fit(X, y).noise_mask_ for t in (0.2, 0.5, 0.8, 1)]
    assert (np.diff(np.array(masks, int), axis=0) <= 0).all()
    assert masks[0].any()
    assert not masks[-1].any()


def test_weightless_rows_are_judged_and_influence_nothing(cleaner, noisy_blobs):
    X, y, true = noisy_blobs()
    without = cleaner.fit(X[60:], y[60:]).noise_score_
    cleaner.fit(X, y, sample_weight=[0] * 60 + [1] * 240)
    assert_array_equal(cleaner.noise_score_[60:], without)
    assert_array_equal(cleaner.labels_[:60], true[:60])
    assert_allclose(cleaner.label_proba_.sum(axis=1), 1)


def test_copies_of_a_row_share_one_verdict(cleaner, noisy_blobs):
    X, y, _ = noisy_blobs()
    cleaner.fit(np.vstack([X, X[:50]]), np.r_[y, y[:50]])
    assert_array_equal(cleaner.noise_score_[300:], cleaner.noise_score_[:50])


def test_equal_rows_are_no_evidence(cleaner):
    assert not cleaner.fit(np.ones((40, 3)), np.arange(40) < 10).noise_mask_.any()


def test_a_column_that_copies_the_label_is_left_out(cleaner, noisy_blobs):
    X, y, true = noisy_blobs()
    with pytest.warns(UserWarning, match="copy the label"):
        cleaner.fit(np.column_stack([X, y]), y)
    assert (cleaner.labels_ == true).mean() > 0.95


def test_overlap_is_spared_unless_the_papers_verdict_is_asked_for(cleaner):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=900)
    X = rng.normal(size=(900, 4)) + 1.5 * np.eye(3, 4)[y]
    guarded, published = cleaner.fit(X, y), clone(cleaner).set_params(safeguards=False).fit(X, y)
    assert (guarded.labels_ != y).mean() < 0.01
    assert (published.labels_ != y).mean() > 0.1
    assert_array_equal(guarded.predict_proba(X), published.predict_proba(X))


def test_scores_and_the_interval_tell_the_share_of_wrong_labels(cleaner, noisy_blobs):
    X, y, true = noisy_blobs(900, rate=0.2, n_features=6)
    low, high = cleaner.fit(X, y).noise_rate_interval_
    assert 0.1 < low < 0.2 < high < 0.3
    for band in (cleaner.noise_score_ < 0.5, cleaner.noise_score_ >= 0.5):
        assert cleaner.noise_score_[band].mean() == pytest.approx(
            (y != true)[band].mean(), abs=0.07
        )


def test_a_label_changes_only_if_the_method_and_the_noise_model_reject_it(cleaner, noisy_blobs):
    X, y, _ = noisy_blobs(900, rate=0.2, n_features=4)
    rejected = clone(cleaner).set_params(safeguards=False).fit(X, y).noise_mask_
    doubted = cleaner.fit(X, y).label_proba_.argmax(axis=1) != y
    assert (rejected & ~doubted).any()
    assert_array_equal(cleaner.labels_ != y, rejected & doubted)


def test_scores_are_held_out_even_from_a_network_that_memorises_every_label(noisy_blobs):
    X, y, true = noisy_blobs(n_features=100)
    model = PENCILClassifier(max_iter=150, label_rate=0, dropout=0, weight_decay=0).fit(X, y)
    assert model.score(X, y) > 0.99
    assert np.mean((model.noise_score_ > 0.5) == (y != true)) > 0.97


def test_row_order_and_class_names_change_no_score(cleaner, noisy_blobs):
    X, y, _ = noisy_blobs()
    renamed = clone(cleaner).fit(X[::-1], np.array(["c", "a", "b"])[y[::-1]])
    assert_array_equal(renamed.label_proba_[::-1, [2, 0, 1]], cleaner.fit(X, y).label_proba_)


def test_a_class_that_has_no_weight_keeps_its_labels(cleaner, noisy_blobs):
    X, y, true = noisy_blobs(400, n_classes=4)
    weights = (y != 1) & (true != 1) & (np.arange(400) >= 40)
    cleaner.fit(X, y, sample_weight=weights.astype(float))
    assert (cleaner.labels_[y == 1] == 1).all()
    judged = (y != 1) & (true != 1)
    assert np.mean(cleaner.labels_[judged] == true[judged]) > 0.97
    assert_allclose(cleaner.label_proba_.sum(axis=1), 1)
