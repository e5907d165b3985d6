"""`ConsensusCleaner`, against annotators whose accuracy is known."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression

from sklnoise import CleanedClassifier, ConsensusCleaner, make_pipeline
from sklnoise._core.errors import InputError

ACCURACY = np.array([0.95, 0.85, 0.7, 0.6, 1 / 3])
NAMES = ["ann", "bob", "cy", "di", "ed"]


def crowd(n=600, asked=0.7, gap=2.5, seed=0):
    """Return the features, the true classes and the answers. Each row has at least one."""
    rng = np.random.default_rng(seed)
    true, shape = rng.integers(3, size=n), (n, len(ACCURACY))
    answers = (true[:, None] + rng.integers(1, 3, shape) * (rng.random(shape) > ACCURACY)) % 3
    is_given = rng.random(shape) < asked
    is_given[np.arange(n), rng.integers(len(ACCURACY), size=n)] = True
    X = gap * np.eye(3)[true] + rng.normal(size=(n, 3))
    return X, true, pd.DataFrame(np.where(is_given, answers, np.nan), columns=NAMES)


def bayes(answers, log_prior=0):
    """Return the posterior of someone who knows each annotator's accuracy."""
    agrees = answers.to_numpy()[:, :, None] == np.arange(3)
    odds = np.exp(log_prior + np.log(2 * ACCURACY / (1 - ACCURACY)) @ agrees)
    return odds / odds.sum(axis=1, keepdims=True)


def as_long(answers):
    return answers.stack().dropna().rename_axis(["row", "annotator"]).reset_index(name="label")


@pytest.mark.parametrize("with_features", [False, True])
def test_a_list_of_corrections_does_not_discredit_the_annotators(with_features):
    X, true, answers = crowd(asked=0, gap=1.5)
    X = X if with_features else None
    before = ConsensusCleaner().fit(X, answers).labels_
    rows = np.flatnonzero(answers.max(axis=1) != true)[:80]
    reviewed = np.full(len(true), None)
    reviewed[rows] = before[rows] = true[rows]
    after = ConsensusCleaner().fit(X, answers, reviewed=reviewed).labels_
    assert (after != true).mean() < (before != true).mean() + 0.02


def test_it_comes_close_to_knowing_the_annotators():
    X, true, answers = crowd(2000)
    alone, helped = (ConsensusCleaner().fit(features, answers) for features in (None, X))
    assert np.abs(alone.label_proba_ - bayes(answers)).mean() < 0.025
    assert np.abs(helped.label_proba_ - bayes(answers, 2.5 * X)).mean() < 0.015
    assert [each.name for each in alone.annotators_] == NAMES[::-1]
    for name, n_answers, accuracy, (low, high), *_ in alone.annotators_:
        actual = (answers[name] == true).sum() / n_answers
        assert n_answers == answers[name].count()
        assert accuracy == pytest.approx(actual, abs=0.02)
        assert low < actual < high < low + 0.1


def test_an_annotator_who_swaps_two_classes_is_understood():
    _, true, answers = crowd()
    answers["ed"] = np.array([1, 0, 2])[true]
    cleaner = ConsensusCleaner().fit(None, answers)
    worst = cleaner.annotators_[0]
    assert (worst.name, worst.stands_out) == ("ed", True)
    assert worst.accuracy == pytest.approx(np.mean(true == 2), abs=0.02)
    assert {each[:2] for each in worst.confusions[:2]} == {(0, 1), (1, 0)}
    assert np.mean(cleaner.labels_ != true) < 0.02


def leaning_crowd(seed, share=0.5):
    """Two answers a row, mostly guessed. Most annotators favour the class 0, and a few 1."""
    rng = np.random.default_rng(seed)
    true, rows = (rng.random(1000) < share).astype(int), np.arange(1000).repeat(2)
    who = np.concatenate([rng.choice(50, 2, replace=False) for _ in true])
    guesses = rng.random(2000) < rng.beta(0.6, 1.8, 50)[who]
    return true, np.c_[rows, who, np.where(rng.random(2000) < 0.35, true[rows], guesses)]


def test_annotators_who_each_favour_a_class_do_not_empty_the_other():
    gains, shares = [], []
    for true, long in map(leaning_crowd, range(6)):
        cleaner = ConsensusCleaner(form="long").fit(None, long)
        gains.append(np.mean(cleaner.target_.codes != true) - np.mean(cleaner.labels_ != true))
        shares.append(cleaner.label_proba_[:, 1].mean() / long[:, 2].mean())
    assert np.mean(gains) > 0.01
    assert np.mean(shares) > 0.7


def test_answers_that_barely_agree_ask_for_test_questions_and_learn_from_them():
    true, long = leaning_crowd(0, share=0.8)
    cleaner = ConsensusCleaner(form="long").fit(None, long)
    assert "little more than chance" in cleaner.diagnosis_
    assert "chance" not in ConsensusCleaner().fit(None, crowd()[2]).diagnosis_
    cleaner.fit(None, long, reviewed=np.where(np.arange(1000) < 50, true, np.nan))
    assert np.mean(cleaner.labels_ != true) < 0.6 * np.mean(cleaner.target_.codes != true)


@pytest.mark.parametrize("seed", range(3))
def test_lone_answers_stand_if_the_features_say_nothing(seed):
    X, _, answers = crowd(asked=0, gap=0, seed=seed)
    for features in (X, None):
        cleaner = ConsensusCleaner().fit(features, answers)
        assert_array_equal(cleaner.labels_, answers.max(axis=1))
        assert not cleaner.conclusive_


@pytest.mark.parametrize("gap", [1, 2, 3])
def test_right_lone_answers_keep_a_rare_class_as_it_is(gap):
    rng = np.random.default_rng(0)
    true = (rng.random(1500) < 0.05).astype(int)
    X = rng.normal(size=(1500, 4)) + gap * np.outer(true, [1, 0, 0, 0])
    long = np.c_[np.arange(1500), rng.integers(20, size=1500), true]
    changed = ConsensusCleaner(form="long").fit(X, long).labels_ != true
    assert changed.mean() < 0.01


def test_the_long_form_gives_what_the_wide_one_does():
    X, _, answers = crowd(200)
    long = as_long(answers).sample(frac=1, random_state=0)
    renamed = long.set_axis(["task", "worker", "answer"], axis=1)
    for features in (None, X):
        expected = ConsensusCleaner().fit(features, answers).label_proba_
        for form, given in ("auto", pl.DataFrame(renamed.to_dict("list"))), ("long", long.values):
            assert_allclose(ConsensusCleaner(form=form).fit(features, given).label_proba_, expected)


def test_the_long_form_is_never_made_dense():
    n = 100_000  # a column for each annotator would take 80 GB
    long = np.c_[np.arange(2 * n) // 2 + 10, (np.arange(2 * n) + 1) // 2, np.arange(2 * n) // 2 % 2]
    cleaner = ConsensusCleaner(form="long").fit(None, long)
    assert_array_equal(cleaner.labels_, np.arange(n) % 2)
    assert_array_equal(cleaner.row_ids_, np.arange(n) + 10)


def test_the_long_form_names_rows_by_the_index():
    X, _, answers = crowd(200)
    answers.index = ids = [f"item {row}" for row in range(200)]
    cleaner = ConsensusCleaner().fit(pd.DataFrame(X, ids), as_long(answers)[::-1])
    assert_array_equal(cleaner.labels_, ConsensusCleaner().fit(X, answers).labels_)


@pytest.mark.parametrize(
    "classes",
    [
        ["cat", "dog", "owl"],
        [10, 20, 30],
        [0.5, 1.5, 2.5],
        list(pd.date_range("2024", periods=3).date),
    ],
)
def test_labels_keep_their_type_and_a_row_with_none_stays_unlabelled(classes):
    _, _, answers = crowd(200)
    answers.iloc[7] = np.nan
    codes = ConsensusCleaner().fit(None, answers).labels_
    named = answers.map(lambda code: None if np.isnan(code) else classes[int(code)])
    cleaner = ConsensusCleaner().fit(None, named)
    assert cleaner.classes_.tolist() == classes
    assert np.delete(cleaner.labels_, 7).tolist() == [classes[int(c)] for c in np.delete(codes, 7)]
    assert cleaner.n_unanswered_ == 1
    assert pd.isna([cleaner.labels_[7], cleaner.noise_score_[7], *cleaner.label_proba_[7]]).all()
    assert 7 not in cleaner.to_review(200)


def test_the_rows_to_review_hold_the_errors_and_answers_stand():
    _, true, answers = crowd()
    cleaner = ConsensusCleaner().fit(None, answers)
    rows, wrong = cleaner.to_review(40), cleaner.labels_ != true
    assert wrong[rows].mean() > 4 * wrong.mean()
    reviewed = np.full(len(true), np.nan)
    reviewed[rows] = true[rows]
    cleaner.fit(None, answers, reviewed=reviewed)
    assert_array_equal(cleaner.labels_[rows], true[rows])
    assert not set(rows) & set(cleaner.to_review(40))


@pytest.mark.parametrize("form", ["wide", "long"])
@pytest.mark.parametrize("action", ["auto", "soft", "relabel", "drop", "weight"])
def test_both_hosts_learn_from_the_answers(action, form):
    (X, true, answers), (X_new, true_new, _) = crowd(300), crowd(seed=1)
    answers.iloc[:5] = np.nan
    answers = answers.map(lambda code: None if np.isnan(code) else "abc"[int(code)])
    answers = answers if form == "wide" else as_long(answers)
    best = LogisticRegression().fit(X, true).score(X_new, true_new)
    for host in (make_pipeline, CleanedClassifier):
        model = host(ConsensusCleaner(action=action), LogisticRegression()).fit(X, answers)
        assert model.score(X_new, np.array(list("abc"))[true_new]) > best - 0.03


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([[None, None], [None, None]], "No annotator"),
        ([["a", "a"], ["a", None]], "only one class"),
        ([["a", "b"], ["a"]], "differ in length"),
        (np.random.default_rng(0).random((30, 2)), "continuous"),
        (np.c_[np.arange(90) // 2, np.arange(90) % 2, np.arange(90) % 3], "form='long'"),
    ],
)
def test_answers_that_cannot_be_combined_are_refused(answers, cause):
    with pytest.raises(InputError, match=cause):
        ConsensusCleaner().fit(None, answers)


def test_unanswered_rows_are_left_out_without_features_and_cannot_hold_all_the_weight():
    X, _, answers = crowd(100)
    answers.iloc[:5] = np.nan
    assert ConsensusCleaner().fit_resample(None, answers)[1].index.tolist() == list(range(5, 100))
    with pytest.raises(InputError, match="has a label has weight zero"):
        ConsensusCleaner().fit(X, answers, sample_weight=np.arange(100) < 5)


def test_features_still_help_where_nearly_half_of_the_lone_answers_are_wrong():
    rng = np.random.default_rng(0)
    true, who = rng.integers(10, size=(2, 700))
    given = np.where(rng.random(700) < 0.5, rng.integers(10, size=700), true)
    answers = np.where(np.eye(10)[who], given[:, None], np.nan)
    X = 3 * np.eye(10)[true] + rng.normal(size=(700, 10))
    assert np.mean(ConsensusCleaner().fit(X, answers).labels_ != true) < 0.2
