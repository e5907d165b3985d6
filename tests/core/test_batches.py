import pickle
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklnoise import InputError, LabelCleaner, RegressionCleaner
from sklnoise._core.batches import ReferenceCleaner
from sklnoise._core.data import TargetOptions, read_target

NAMES = np.array(["cat", "dog", "owl"])


def pets(n, seed, wrong_share=0.1):
    """`weight` alone tells a dog from a cat, and `wings` an owl from both."""
    rng = np.random.default_rng(seed)
    true = rng.integers(3, size=n)
    X = pd.DataFrame(
        {
            "weight": 10 + 12 * (true == 1) + 2 * rng.normal(size=n),
            "wings": 6 * (true == 2) + rng.normal(size=n),
            "age": rng.uniform(0, 15, n),
            "coat": rng.choice(["long", "short"], n),
        }
    )
    given = np.where(rng.random(n) < wrong_share, (true + rng.integers(1, 3, n)) % 3, true)
    return X, NAMES[given], NAMES[true]


@cache
def fitted():
    return LabelCleaner().fit(*pets(600, 0)[:2])


@pytest.mark.parametrize("container", [pd.DataFrame, pl.from_pandas])
def test_columns_go_by_name_and_extra_ones_are_passed_over(container):
    X, y, _ = pets(200, 1)
    other = X[["coat", "age", "wings", "weight"]].rename(columns={"age": "Age"}).assign(note="x")
    assert_array_equal(
        fitted().check(container(other), y).noise_score, fitted().check(X, y).noise_score
    )


def test_a_missing_column_is_named():
    X, y, _ = pets(50, 1)
    with pytest.raises(InputError, match="lack the column 'wings'"):
        fitted().check(X.drop(columns="wings"), y)


@pytest.mark.parametrize("n_new", [7, 200])
def test_a_new_label_is_reported_and_left_alone(n_new):
    X, y, true = pets(200, 1)
    y = np.array(["ferret"] * n_new + [f"{label.upper()} " for label in y[n_new:]])
    with pytest.warns(UserWarning, match="never had are left alone: 'ferret'"):
        batch = fitted().check(X, y)
    assert batch.new_labels == ["ferret"]
    assert batch.label_proba.shape == (200, 3)
    assert (batch.labels[:n_new] == "ferret").all()
    assert not batch.noise_mask[:n_new].any()
    assert (batch.labels != true)[n_new:].sum() <= 2


@pytest.mark.parametrize(
    ("spoil", "how"),
    [
        (lambda weight: weight * 2.2, "other units (about 2.2"),
        (lambda weight: weight / 1000, "times smaller"),
        (lambda weight: weight * 1e300, "has shifted"),
        (lambda weight: weight - 9, "shifted"),
        (lambda weight: np.roll(weight, 1), "no longer goes with the rest of its row"),
        (lambda weight: weight * np.nan, "missing or unreadable in 100%"),
        (lambda weight: weight.where(weight.index % 2 == 0), "missing or unreadable in 50%"),
    ],
)
def test_a_broken_column_is_named_and_the_others_still_find_errors(spoil, how):
    X, y, true = pets(400, 1)
    with pytest.warns(UserWarning, match="'weight'"):
        batch = fitted().check(X.assign(weight=spoil(X["weight"])), y)
    assert list(batch.changed_columns) == ["weight"]
    assert how in batch.changed_columns["weight"]
    assert batch.noise_mask[y == true].sum() <= 2
    assert batch.noise_mask[(y == "owl") != (true == "owl")].mean() > 0.7


def test_one_wild_cell_does_not_condemn_its_row():
    X, _, true = pets(200, 1)
    row = np.flatnonzero(true == "cat")[0]
    X.loc[row, "weight"] *= 1000
    assert not fitted().check(X, true, adapt=False).noise_mask[row]


@pytest.mark.parametrize("seed", range(8))
def test_neither_chance_nor_another_mix_of_labels_is_a_change(seed):
    X, y, _ = pets([12, 60, 3000][seed % 3], seed + 1)
    kept = (y == "dog") | (seed % 2 == 0)
    assert fitted().check(X[kept], y[kept]).changed_columns == {}


@pytest.mark.parametrize("fault", ["swapped", "coin", "in name only", "out of step"])
def test_wrong_labels_are_not_blamed_on_a_column(fault):
    X, _, true = pets(600, 1)
    rng, other = np.random.default_rng(0), pd.Series(true).replace({"cat": "dog", "dog": "cat"})
    if fault == "in name only":
        X, true, other = X[true == "cat"], true[true == "cat"], "dog"
    share = {"coin": 0.5, "in name only": 0.2}.get(fault, 1)
    y = np.where(rng.random(len(true)) < share, other, true)
    y = np.roll(true, 1) if fault == "out of step" else y
    batch = fitted().check(X, y)
    assert not batch.changed_columns
    assert (batch.labels != true).sum() < (y != true).sum() / 3


def test_a_clean_table_finds_a_few_plain_errors_in_a_long_batch():
    X, y, true = pets(1000, 1, wrong_share=0.01)
    batch = LabelCleaner().fit(*pets(600, 0, wrong_share=0)[:2]).check(X, y)
    assert (y != true).sum() >= 5
    assert (batch.labels != true).sum() <= 1


def outcomes(n, seed):
    """Right labels, of which the rare one is mostly chance."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 4))
    return X, (X[:, 0] + rng.logistic(size=n) > 2).astype(int)


@pytest.mark.parametrize("share_of_common", [0, 0.15, 0.5])
def test_a_batch_rich_in_a_rare_outcome_is_left_alone(share_of_common):
    X, y = outcomes(3000, 1)
    kept = (y == 1) | (np.random.default_rng(0).random(3000) < share_of_common)
    assert not LabelCleaner().fit(*outcomes(1500, 0)).check(X[kept], y[kept]).noise_mask.any()


def test_a_batch_with_more_or_fewer_tags_is_left_alone():
    rng = np.random.default_rng(0)
    Y = (rng.random((3000, 5)) < 0.25).astype(int)
    X = Y + rng.normal(size=Y.shape)
    cleaner, X, Y = LabelCleaner().fit(X[:1000], Y[:1000]), X[1000:], Y[1000:]
    for kept in Y[:, 0] == 1, Y.sum(axis=1) > 2, Y.sum(axis=1) == 0:
        assert not cleaner.check(X[kept], Y[kept]).noise_mask.any()


def test_the_callers_model_has_no_say_on_a_broken_cell():
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 20, (1500, 2))
    true = np.floor(X[:, 0] * 10).astype(int) % 2  # too fine for the built-in models
    y = np.where(rng.random(1500) < 0.1, 1 - true, true)
    stripes = FunctionTransformer(lambda X: np.floor(X[:, :1] * 10) % 2)
    cleaner = LabelCleaner(estimator=make_pipeline(stripes, LogisticRegression()))
    cleaner.fit(X[:1000], y[:1000])
    X, y, true = X[1000:], y[1000:], true[1000:]
    X[:100, 0] += 1000.1
    batch = cleaner.check(X, y, adapt=False)
    assert not batch.noise_mask[:100].any()
    assert_array_equal(batch.labels[100:], true[100:])


def test_a_stored_cleaner_checks_alike_and_holds_no_raw_table():
    X, y, _ = pets(100, 1)
    stored = pickle.dumps(fitted())
    assert b"pandas" not in stored
    assert_array_equal(
        pickle.loads(stored).check(X, y).noise_score, fitted().check(X, y).noise_score
    )


def test_numbers_are_not_rewritten_for_a_feature_in_other_units():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"area": rng.uniform(40, 200, 900), "floor": rng.integers(9, size=900)})
    price = 3 * X["area"] + rng.normal(0, 10, 900)
    cleaner = RegressionCleaner().fit(X[:600], price[:600])
    with pytest.warns(UserWarning, match="'area' seems to be in other units"):
        batch = cleaner.check(X[600:].assign(area=X["area"] * 10.76), price[600:])
    assert not batch.noise_mask.any()


def test_a_reference_corrects_a_batchs_only_row_of_a_class():
    X, y, true = pets(30, 1, wrong_share=0)
    X, y, true = X[y != "owl"], y[y != "owl"], true[y != "owl"]
    y[0] = "owl"
    assert_array_equal(ReferenceCleaner(fitted()).fit(X, y).labels_, true)


def test_lists_of_tags_follow_the_reference_and_a_new_tag_stands():
    rng = np.random.default_rng(0)
    true = rng.random((900, 3)) < 0.4
    X = 6 * true + rng.normal(size=true.shape)
    lists = [list(NAMES[row]) for row in true | (rng.random(true.shape) < 0.1)]
    options = TargetOptions(raw=True)
    cleaner = ReferenceCleaner.learn(
        LabelCleaner(), X[:600], read_target(lists[:600], X[:600], options)
    )
    batch = cleaner.read_target([["ant", *tags] for tags in lists[600:]], X[600:], options)
    assert batch.titles == ["cat", "dog", "owl", "ant"]
    labels = cleaner.fit(X[600:], batch).labels_
    assert labels[:, 3].all()
    assert (labels[:, :3] != true[600:]).sum() <= 3


def test_a_date_that_moves_on_is_no_change_but_one_that_is_gone_is():
    X, y, true = pets(800, 0)
    X["seen"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(np.arange(800) // 10, "D")
    cleaner = LabelCleaner().fit(X[:600], y[:600])
    batch = cleaner.check(X[600:], y[600:])
    assert not batch.changed_columns
    assert (batch.labels != true[600:]).sum() < (y != true)[600:].sum() / 4
    with pytest.warns(UserWarning, match="'seen' is missing"):
        cleaner.check(X[600:].assign(seen=pd.NaT), y[600:])


def test_text_that_is_blank_or_another_rows_condemns_no_label():
    rng = np.random.default_rng(0)
    true = rng.choice(3, 1200, p=[0.6, 0.25, 0.15])
    notes = [" ".join(f"w{word}" for word in rng.integers(40, size=6) + 30 * c) for c in true]
    X = pd.DataFrame({"size": rng.normal(true / 2), "note": notes})
    y = np.where(rng.random(1200) < 0.1, rng.integers(3, size=1200), true)
    cleaner, X, true = LabelCleaner().fit(X[:900], y[:900]), X[900:], true[900:]
    assert cleaner.check(X.assign(note=X["note"][45:]), true).noise_mask.sum() <= 1
    with pytest.warns(UserWarning, match="'note' is missing or unreadable in 100%"):
        cleaner.check(X.assign(note=None), true)
    with pytest.warns(UserWarning, match="'note' no longer goes with"):
        assert cleaner.check(X.assign(note=np.roll(X["note"], 1)), true).noise_mask.sum() <= 1


@pytest.mark.parametrize("fitted_as", [np.array, sparse.csr_array])
def test_a_narrow_sparse_matrix_is_examined_too(fitted_as):
    X, y, true = pets(900, 0)
    X = X.drop(columns="coat").to_numpy()
    cleaner = LabelCleaner().fit(fitted_as(X[:600]), y[:600])
    with pytest.warns(UserWarning, match="0 seems to be in other units"):
        batch = cleaner.check(sparse.csr_array(X[600:] * [2.2, 1, 1]), true[600:])
    assert batch.noise_mask.sum() <= 2


def test_the_filled_columns_of_a_wide_sparse_matrix_are_examined():
    X, y, true = pets(900, 0)
    words = sparse.random_array((900, 2000), density=0.0005, rng=0)
    X = sparse.hstack([words, X.drop(columns="coat").to_numpy() - [13, 2, 7]], "csr")
    cleaner, broken = LabelCleaner().fit(X[:600], y[:600]), X[600:].tolil()
    broken[:, 2000] = broken[:, 2000].toarray() + 12
    with pytest.warns(UserWarning, match="2000 "):
        batch = cleaner.check(broken.tocsr(), y[600:])
    assert batch.noise_mask[(y == true)[600:]].sum() <= 2
    assert batch.noise_mask[((y == "owl") != (true == "owl"))[600:]].mean() > 0.5


def test_text_among_the_numbers_of_a_batch_is_read_as_in_a_frame():
    X, y, _ = pets(300, 0)
    X = X.drop(columns="coat").to_numpy(copy=True)
    cleaner, typed = LabelCleaner().fit(X, y), X.astype(str)
    typed[0, 0], X[0, 0] = "unknown", np.nan
    assert_array_equal(cleaner.check(typed, y).noise_score, cleaner.check(X, y).noise_score)


def test_a_batch_without_labels_or_with_a_name_twice_is_refused():
    X, y, _ = pets(50, 1)
    with pytest.raises(InputError, match="requires y"):
        fitted().check(X, None)
    with pytest.raises(InputError, match="unique column names"):
        fitted().check(X[["age", *X]], y)


def test_a_new_grade_is_expected_to_be_itself():
    X, _, true = pets(200, 0)
    cleaner = RegressionCleaner().fit(X, pd.Categorical(true, NAMES, ordered=True))
    with pytest.warns(UserWarning, match="never had"):
        batch = cleaner.check(X, ["emu", *true[1:]])
    assert [batch.expected[0], *batch.expected_range[0], batch.causes[0]] == [*["emu"] * 3, ""]
