"""LabelCleaner on one label a row, as users call it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_digits, make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from sklnoise import LabelCleaner, Pipeline
from sklnoise._noise.transitions import one_way
from sklnoise.cleaners.default import classes
from sklnoise.noise import flip_by_matrix, flip_uniform


def blobs(n_rows=600, n_classes=3, n_columns=6, distance=5.0, rate=0.15, seed=0):
    centers = distance * np.eye(n_classes, n_columns)
    X, true = make_blobs(n_rows, centers=centers, random_state=seed)
    return X, flip_uniform(true, rate, random_state=seed), true


def share_left(cleaner, y, true):
    return (cleaner.labels_ != true).sum() / (y != true).sum()


@pytest.fixture(scope="module")
def fitted():
    return LabelCleaner().fit(*blobs()[:2])


@parametrize_with_checks([LabelCleaner()])
@pytest.mark.filterwarnings("ignore:Left out the columns")  # some checks put y in X
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_scores_match_the_exact_posterior():
    X, y, _ = blobs(3000, distance=3.5)
    joint = softmax(3.5 * X[:, :3], axis=1) * np.where(np.eye(3)[y], 0.85, 0.075)
    exact = 1 - joint[np.arange(len(y)), y] / joint.sum(axis=1)
    assert np.abs(LabelCleaner().fit(X, y).noise_score_ - exact).mean() < 0.025


def test_attributes_agree_with_each_other(fitted):
    _, y, _ = blobs()
    assert fitted.conclusive_
    assert_allclose(fitted.label_proba_.sum(axis=1), 1)
    assert_allclose(1 - fitted.label_proba_[np.arange(len(y)), y], fitted.noise_score_, atol=1e-12)
    assert_array_equal(fitted.labels_, fitted.label_proba_.argmax(axis=1))
    assert_array_equal(fitted.noise_mask_, fitted.noise_score_ > 0.5)
    assert fitted.noise_rate_ == pytest.approx(0.15, abs=0.02)


def test_the_noise_matrix_is_recovered():
    X, _, true = blobs(3000)
    matrix = np.array([[0.7, 0.3, 0], [0, 1, 0], [0.1, 0, 0.9]])
    cleaner = LabelCleaner().fit(X, flip_by_matrix(true, matrix, random_state=0))
    assert_allclose(cleaner.transition_matrix_, matrix, atol=0.05)


def test_raising_the_threshold_never_flags_more():
    X, y, _ = blobs(600, distance=3)
    masks = [LabelCleaner(threshold).fit(X, y).noise_mask_ for threshold in (0.1, 0.5, 0.9, 1)]
    assert (np.diff(np.array(masks, dtype=int), axis=0) <= 0).all()
    assert masks[0].sum() > masks[1].sum() > masks[2].sum() > masks[3].sum() == 0


@pytest.mark.parametrize("load", [load_breast_cancer, load_digits])
def test_real_tables_are_cleaned_and_otherwise_left_alone(load):
    X, true = load(return_X_y=True)
    assert LabelCleaner().fit(X, true).noise_mask_.mean() <= 0.005
    y = flip_uniform(true, 0.15, random_state=0)
    assert share_left(LabelCleaner().fit(X, y), y, true) < 0.3


@pytest.mark.parametrize("slope", [0, 0.7, 2, 5])
def test_overlap_is_ranked_but_not_changed(slope):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 5))
    y = rng.random(1000) < expit(slope * X[:, 0])
    cleaner = LabelCleaner().fit(X, y)
    assert not cleaner.conclusive_
    assert not cleaner.noise_mask_.any()
    assert ("next to nothing" if slope == 0 else "overlap") in cleaner.diagnosis_
    against_the_odds = y != (X[:, 0] > 0)
    assert slope == 0 or against_the_odds[cleaner.noise_score_.argsort()[-20:]].mean() > 0.8


@pytest.mark.parametrize("distance", [1, 2.5, 4])
def test_a_clean_rare_class_survives(distance):
    y = np.arange(3030) < 30
    X = np.random.default_rng(0).normal(size=(3030, 5)) + np.outer(y, [distance, 0, 0, 0, 0])
    assert LabelCleaner().fit(X, y).noise_mask_[y].sum() <= 1


def test_classes_of_a_few_rows_are_not_doubted():
    X, y, _ = blobs()
    y[:6] = [3, 4, 4, 5, 5, 5]
    assert not LabelCleaner().fit(X, y).noise_mask_[:6].any()


def test_row_order_units_and_offsets_change_nothing(fitted):
    X, y, _ = blobs()
    order = np.random.default_rng(0).permutation(len(y))
    moved = LabelCleaner().fit(X[order] * [1e-6, 1, 1e9, 3, 1, 1] + [0, 1e6, 0, 0, -5, 0], y[order])
    assert_allclose(moved.noise_score_, fitted.noise_score_[order], atol=0.01)


def with_gaps(X):
    return np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X)


def with_outliers(X):
    return np.where(np.random.default_rng(0).random(X.shape) < 0.005, 1e30, X)


@pytest.mark.parametrize(
    "disguise",
    [
        with_gaps,
        with_outliers,
        lambda X: sparse.csc_matrix(with_gaps(X)),
        lambda X: np.c_[X, np.random.default_rng(0).normal(size=(len(X), 60))],
        lambda X: np.c_[X, np.random.default_rng(0).normal(size=(len(X), 2000))],
        lambda X: np.c_[X, np.full((len(X), 2), [np.nan, 7])],
        lambda X: np.tanh(X @ np.random.default_rng(0).normal(size=(6, 768)) / 5).astype("float32"),
    ],
)
def test_awkward_features_still_clean(disguise):
    X, y, true = blobs()
    assert share_left(LabelCleaner().fit(disguise(X), y), y, true) < 0.3


def test_sparse_text_gives_the_same_result_as_its_dense_form():
    rng = np.random.default_rng(0)
    true = rng.integers(4, size=600)
    topical = true[:, None] * 100 + rng.integers(100, size=(600, 10))
    words = np.c_[topical, rng.integers(3000, size=(600, 30))]
    X = sparse.csr_array((np.ones(words.size), (np.repeat(np.arange(600), 40), words.ravel())))
    y = flip_uniform(true, 0.2, random_state=0)
    cleaner = LabelCleaner().fit(X, y)
    assert share_left(cleaner, y, true) < 0.1
    assert_array_equal(LabelCleaner().fit(X.toarray(), y).labels_, cleaner.labels_)


def test_thirty_rows():
    X, y, true = blobs(30, n_classes=2, n_columns=2, distance=8, rate=0.1)
    assert_array_equal(LabelCleaner().fit(X, y).labels_, true)


def test_hundreds_of_classes():
    X, true = make_blobs(2400, 12, centers=200, random_state=0)
    y = flip_uniform(true, 0.1, random_state=0)
    assert share_left(LabelCleaner().fit(X, y), y, true) < 0.1


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.filterwarnings("ignore:Left out the columns")
def test_any_small_table_gives_valid_probabilities(seed):
    rng = np.random.default_rng(seed)
    n_rows, n_classes = rng.choice([4, 12, 60, 240]), rng.choice([2, 3, 26])
    y = np.r_[0, 1, rng.choice(n_classes, n_rows - 2, p=rng.dirichlet(np.ones(n_classes)))]
    X = rng.normal(size=(n_rows, rng.choice([1, 5]))) + rng.choice([0, 1, 9]) * y[:, None]
    knowledge = {
        "sample_weight": np.r_[1, rng.choice([0, 1e-4, 1, 50], n_rows - 1)],
        "verified": rng.random(n_rows) < rng.choice([0.3, 1]),
        "groups": np.arange(n_rows) % rng.choice([2, 7]),
    }
    chosen = {name: value for name, value in knowledge.items() if rng.random() < 0.3}
    tags = y[:, None] % [2, 3, 30] == 1
    for target in (y, tags):
        cleaner = LabelCleaner().fit(X.round(rng.choice([0, 3])) + 0.5, target, **chosen)
        assert ((cleaner.label_proba_ >= 0) & (cleaner.label_proba_ <= 1)).all()
        assert_allclose(cleaner.transition_matrix_.sum(axis=-1), 1)


def test_a_noise_matrix_stays_valid_when_a_class_leaks_equally_into_many():
    counts = np.eye(6)
    counts[0] = [0, 1, 1, 1, 1, 1]
    counts[1, [1, 2]] = 0, 50
    assert (one_way(counts) > 0).all()


def test_equal_rows_change_nothing():
    cleaner = LabelCleaner().fit(np.ones((60, 3)), np.arange(60) % 4 == 0)
    assert not cleaner.noise_mask_.any()
    assert np.isfinite(cleaner.noise_score_).all()


@pytest.mark.parametrize(("jitter", "grouped"), [(0, False), (0.02, False), (0, True), (0.4, True)])
def test_copies_do_not_vouch_for_each_other(jitter, grouped):
    X, y, true = (np.repeat(part, 5, axis=0) for part in blobs(200, n_columns=12))
    X = X + np.random.default_rng(0).normal(0, jitter, X.shape)
    groups = np.repeat([f"entity {i}" for i in range(200)], 5) if grouped else None
    assert share_left(LabelCleaner().fit(X, y, groups=groups), y, true) < 0.1


def test_copies_of_a_wrong_label_do_not_outvote_the_right_one():
    X, _, true = blobs(300)
    X, true = np.r_[X, np.repeat(X[:15], 4, axis=0)], np.r_[true, np.repeat(true[:15], 4)]
    y = flip_uniform(true, 0.1, random_state=0)
    y[:15], y[300:] = true[:15], (true[300:] + 1) % 3
    assert_array_equal(LabelCleaner().fit(X, y).labels_[300:], true[300:])


def test_repeated_patterns_labelled_one_by_one_follow_their_majority():
    rng = np.random.default_rng(0)
    pattern = rng.integers(64, size=2000)
    true = rng.integers(2, size=64)[pattern]  # nothing can be learned from other patterns
    y = flip_uniform(true, 0.1, random_state=0)
    X = pattern[:, None] >> np.arange(6) & 1
    assert share_left(LabelCleaner().fit(X, y), y, true) < 0.05


@pytest.mark.parametrize("seed", range(3))
def test_repeated_patterns_with_their_own_odds_are_left_alone(seed):
    rng = np.random.default_rng(seed)
    pattern = rng.integers(16, size=2000)
    y = rng.random(2000) < rng.choice([0.1, 0.2, 0.45, 0.8, 0.95], 16)[pattern]
    assert not LabelCleaner().fit(pattern[:, None] >> np.arange(4) & 1, y).noise_mask_.any()


def test_verified_rows_never_change():
    X, y, true = blobs()
    verified = np.arange(len(y)) < 60
    cleaner = LabelCleaner(threshold=0).fit(X, y, verified=verified.tolist())
    assert (y != true)[verified].any()
    assert_array_equal(cleaner.labels_[verified], y[verified])
    assert not cleaner.noise_score_[verified].any()


@pytest.mark.parametrize("shape", [(2000,), (2000, 3)], ids=["classes", "tags"])
@pytest.mark.parametrize("share", [0.1, 1])
def test_rows_verified_for_agreeing_with_a_model_do_not_make_the_rest_look_noisy(shape, share):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 5))
    logits = 2.5 * X[:, : np.prod(shape[1:], dtype=int)].reshape(shape)
    y = rng.random(shape) < expit(logits)
    agrees = (y == (logits > 0)).reshape(2000, -1).all(axis=1)
    verified = agrees & (rng.random(2000) < share)
    assert not LabelCleaner().fit(X, y, verified=verified).noise_mask_.any()


@pytest.mark.parametrize("chosen", ["one class", "the plain rows"])
def test_handpicked_verified_rows_do_not_make_the_rest_look_noisy(chosen):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 5))
    y = rng.random(2000) < expit(2 * X[:, 0])
    verified = y if chosen == "one class" else np.where(y, X[:, 0] > 0.7, X[:, 0] < -0.7)
    assert not LabelCleaner().fit(X, y, verified=verified).noise_mask_.any()


def test_verified_rows_tell_noise_from_overlap():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 5))
    true = rng.random(2000) < expit(2 * X[:, 0])
    verified = np.arange(2000) < 600
    y = np.where(verified, true, flip_uniform(true, 0.25, random_state=0))
    informed = LabelCleaner().fit(X, y, verified=verified)
    assert informed.conclusive_
    assert informed.noise_score_[~verified].mean() == pytest.approx(0.25, abs=0.06)
    assert share_left(informed, y, true) < 0.9


def test_trusted_classes_are_never_doubted():
    X, y, true = blobs()
    names = np.array(["a", "b", "c"])
    cleaner = LabelCleaner(trusted_classes=["b"]).fit(X, names[y])
    assert not cleaner.noise_score_[y == 1].any()
    assert np.mean(cleaner.labels_[y != 1] == names[true][y != 1]) > 0.98


def test_rows_of_weight_zero_are_judged_but_teach_nothing():
    X, y, true = blobs(900)
    weights = np.arange(900) < 300
    y[~weights] = (true[~weights] + 1) % 3
    cleaner = LabelCleaner().fit(X, y, sample_weight=(5.0 * weights).tolist())
    assert np.mean(cleaner.labels_ == true) > 0.95


def test_the_callers_classifier_sees_the_callers_frame_and_labels():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1200, 3)), columns=["angle", "b", "c"])
    true = np.where(np.sin(300 * frame.angle) > 0, "up", "down")
    y = flip_uniform(true, 0.1, random_state=0)
    wave = make_column_transformer((FunctionTransformer(lambda a: np.sin(300 * a)), ["angle"]))
    knowing = make_pipeline(wave, LogisticRegression(class_weight={"up": 1, "down": 1}))
    assert not LabelCleaner().fit(frame, y).conclusive_
    assert share_left(LabelCleaner(estimator=[knowing, LinearSVC()]).fit(frame, y), y, true) < 0.4


def test_probabilities_stand_in_for_features():
    X, y, true = blobs()
    proba = cross_val_predict(LogisticRegression(), X, y, method="predict_proba")
    cleaner = LabelCleaner(estimator="precomputed").fit(proba, y)
    assert share_left(cleaner, y, true) < 0.1
    assert_allclose(cleaner.check(proba, y).noise_score, cleaner.noise_score_, atol=1e-5)


def test_a_new_batch_is_checked_row_by_row():
    X, y, true = blobs(900)
    cleaner = pickle.loads(pickle.dumps(LabelCleaner().fit(X[:600], y[:600])))
    result = cleaner.check(X[600:], y[600:])
    assert (result.labels != true[600:]).sum() <= 3
    assert_allclose(cleaner.check(X[-1:], y[-1:]).noise_score, result.noise_score[-1:], atol=1e-5)


def test_a_clean_fit_finds_errors_in_a_noisy_batch_and_none_in_a_clean_one():
    X, y, true = blobs(900, distance=4)
    cleaner = LabelCleaner().fit(X[:600], true[:600])
    result = cleaner.check(X[600:], y[600:])
    assert (result.labels != true[600:]).sum() < (y != true)[600:].sum() / 5
    assert_allclose(result.label_proba.sum(axis=1), 1)
    assert not cleaner.check(X[600:], true[600:]).noise_mask.any()
    assert not cleaner.check(X[600:], y[600:], adapt=False).noise_mask.any()


def test_a_fitted_row_does_not_vouch_for_itself_in_a_batch(fitted):
    assert_allclose(fitted.check(*blobs()[:2]).noise_score, fitted.noise_score_, atol=1e-4)


def test_rows_beyond_max_samples_are_judged_too():
    X, y, true = blobs(20_000)
    assert share_left(LabelCleaner(max_samples=500).fit(X, y), y, true) < 0.03


def test_a_threshold_search_fits_once_a_fold(tmp_path, monkeypatch):
    calls, fit = [], classes.fit_noise_model
    monkeypatch.setattr(classes, "fit_noise_model", lambda *a: calls.append(1) or fit(*a))
    pipe = Pipeline([("clean", LabelCleaner(memory=str(tmp_path))), ("model", LinearSVC())])
    grid = {"clean__threshold": [0.3, 0.5, 0.9], "clean__action": ["relabel", "drop"]}
    GridSearchCV(pipe, grid, cv=2, refit=False).fit(*blobs(200)[:2])
    assert len(calls) == 2


def test_progress_is_drawn_only_when_asked_or_on_a_terminal(capsys, fitted):
    clone(fitted).fit(*blobs(100)[:2])
    assert capsys.readouterr() == ("", "")
    LabelCleaner(verbose=True).fit(*blobs(100)[:2])
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("params", "fit_params", "message"),
    [
        ({"threshold": 1.5}, {}, "threshold"),
        ({"threshold": np.nan}, {}, "threshold"),
        ({"n_jobs": 0}, {}, "n_jobs"),
        ({"candidates": True}, {}, "0/1 matrix"),
        ({"trusted_classes": ["one"]}, {}, "trusted_classes has labels"),
        ({"estimator": "forest"}, {}, "predict_proba"),
        ({"estimator": "precomputed"}, {}, "a column for each of the 3 classes"),
        ({}, {"verified": [3, 5]}, "True or False for each"),
        ({}, {"groups": [1] * 60}, "one group"),
        ({}, {"groups": [1, 2]}, "groups has 2"),
        ({}, {"sample_weight": [-1] * 60}, "Negative"),
    ],
)
def test_bad_parameters_name_their_cause(params, fit_params, message):
    with pytest.raises((ValueError, TypeError), match=message):
        LabelCleaner(**params).fit(*blobs(60)[:2], **fit_params)


def test_too_many_classes_are_refused():
    with pytest.raises(ValueError, match="Too many classes or tags: 3,000"):
        LabelCleaner().fit(np.zeros((3000, 1)), np.arange(3000))


@pytest.mark.parametrize("seed", range(4))
def test_outcomes_whose_odds_rest_on_a_few_coarse_columns_are_left_alone(seed):
    rng = np.random.default_rng(seed)
    ward, severe = rng.integers(3, size=2000), rng.integers(2, size=2000)
    X = np.column_stack([ward, severe, rng.normal(size=(2000, 4))])
    recovered = rng.random(2000) < np.array([[0.95, 0.4], [0.9, 0.17], [0.5, 0.14]])[ward, severe]
    assert LabelCleaner().fit(X, recovered).noise_mask_.mean() < 0.01


def test_a_copy_of_the_label_never_reaches_the_callers_classifier():
    X, y, true = blobs()

    class Witness(LogisticRegression):
        def fit(self, X, y):
            assert np.abs(np.corrcoef(X[:, X.std(axis=0) > 0].T, y)[-1, :-1]).max() < 0.9
            return super().fit(X, y)

    with pytest.warns(match="copy the label"):
        cleaner = LabelCleaner(estimator=Witness()).fit(np.column_stack([X, y]), y)
    assert share_left(cleaner, y, true) < 0.1


def test_many_classes_that_the_features_barely_separate_are_left_alone():
    X, true = make_blobs(2000, 4, centers=25, cluster_std=7, random_state=0)
    cleaner = LabelCleaner().fit(X, flip_uniform(true, 0.1, random_state=0))
    assert not cleaner.noise_mask_.any()
    assert "too poorly" in cleaner.diagnosis_


def test_clear_classes_are_cleaned_even_when_most_labels_are_wrong():
    X, y, true = blobs(3000, n_classes=10, n_columns=10, rate=0.6)
    assert share_left(LabelCleaner().fit(X, y), y, true) < 0.1
