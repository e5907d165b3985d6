"""RegressionCleaner keeps the cleaners' contract."""

import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline as make_stock_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from sklnoise import CleanedRegressor, InputError, RegressionCleaner, make_pipeline
from tests.cleaners.regression.cases import weights

X, TRUE = weights(200)
Y = np.where(np.arange(200) % 50 == 0, TRUE * 100, TRUE).round(1)


@parametrize_with_checks([RegressionCleaner()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda y: y.tolist(),
        lambda y: y.astype(np.float32),
        lambda y: np.rint(y * 10).astype(np.uint32),
        lambda y: y[:, None],
        lambda y: pd.Series(y, index=np.arange(200)[::-1], name="kg", dtype="Float32"),
        lambda y: pd.DataFrame({"g": np.rint(y * 10)}, dtype="int32[pyarrow]"),
        lambda y: pd.Series([Decimal(f"{value:.2f}") for value in y]),
        lambda y: pd.Series(list(map(str, y))),
        lambda y: pl.Series("kg", y, pl.Float32),
        lambda y: pl.Series("kg", [Decimal(f"{value:.2f}") for value in y]),
        lambda y: pa.chunked_array([np.rint(y * 10).astype(np.int32)]),
    ],
)
def test_values_come_back_in_their_own_container_and_type(wrap):
    y = wrap(Y)
    cleaned, wanted = RegressionCleaner().fit_resample(X, y)[1], wrap(TRUE)
    assert (type(cleaned), str(cleaned)) == (type(wanted), str(wanted))
    assert np.asarray(cleaned).dtype == np.asarray(wanted).dtype
    assert np.array_equal(cleaned, wanted)
    assert np.array_equal(y, wrap(Y))


def test_both_pipelines_train_on_cleaned_values():
    wanted = LinearRegression().fit(X, TRUE).predict(X)
    ours = make_pipeline(RegressionCleaner(), LinearRegression())
    stock = make_stock_pipeline(CleanedRegressor(RegressionCleaner(), LinearRegression()))
    for pipeline in ours, stock:
        np.testing.assert_allclose(pipeline.fit(X, Y).predict(X), wanted)
    for action in "drop", "weight":
        pipeline = make_pipeline(RegressionCleaner(action=action), LinearRegression())
        np.testing.assert_allclose(pipeline.fit(X, Y).predict(X), wanted, atol=0.5)


def test_verified_rows_never_change():
    cleaner = RegressionCleaner().fit(X, Y, verified=np.arange(200) == 50)
    assert (cleaner.labels_[50], cleaner.noise_score_[50]) == (Y[50], 0)


def test_threads_pickles_the_order_of_rows_and_the_unit_change_nothing():
    cleaner = RegressionCleaner().fit(X, Y)
    wanted, order = cleaner.noise_score_, np.random.default_rng(0).permutation(200)
    assert np.array_equal(RegressionCleaner(n_jobs=2).fit(X, Y).noise_score_, wanted)
    assert np.array_equal(pickle.loads(pickle.dumps(cleaner)).check(X, Y).labels, TRUE)
    shuffled = RegressionCleaner().fit(X[order], Y[order])
    np.testing.assert_allclose(shuffled.noise_score_, wanted[order], atol=1e-6)
    for unit in 1e-9, 1e12:
        np.testing.assert_allclose(RegressionCleaner().fit(X, Y * unit).labels_, TRUE * unit)


def test_a_raw_frame_is_read():
    frame = pd.DataFrame(X).add_prefix("x").assign(id=range(200), sex=["f", "m", None, "m"] * 50)
    cleaner = RegressionCleaner().fit(frame, Y)
    assert np.array_equal(cleaner.labels_, TRUE)
    assert list(cleaner.ignored_columns_) == ["id"]


@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame])
def test_a_column_computed_from_the_target_cannot_vouch_for_it(wrap):
    with pytest.warns(UserWarning, match=r"columns \[4, 5\] of X: they merely copy"):
        cleaner = RegressionCleaner().fit(wrap(np.c_[X, np.log(Y).round(3), -Y, TRUE + X[:, 3]]), Y)
    assert np.array_equal(cleaner.labels_, TRUE)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.r_[Y[1:], np.inf], "infinite in 1 row, first at position 199"),
        (np.r_[Y[1:], np.nan], "missing"),
        (np.full(200, 3.5), "3.5 throughout"),
        (["cat", "dog"] * 100, "must hold numbers"),
        (np.c_[Y, Y], "one at a time"),
        (pd.to_timedelta(pd.Series(Y), "s"), "durations to seconds"),
        (Y[1:], "199"),
    ],
)
def test_a_bad_target_gets_a_clear_error(y, message):
    with pytest.raises(InputError, match=message):
        RegressionCleaner().fit(X, y)


@pytest.mark.parametrize("seed", range(25))
def test_tiny_and_degenerate_tables_get_finite_answers(seed):
    rng = np.random.default_rng(seed)
    n_rows = rng.choice([2, 3, 5, 9, 30])
    features = rng.integers(rng.choice([1, 2, 50]), size=(n_rows, rng.choice([1, 3])))
    y = rng.choice(rng.choice([0, 1, -1, 2.5, 999, -999, 1e-7, 1e200], 3), n_rows)
    y[:2] = y[0], y[0] * 2 + 3
    cleaner = RegressionCleaner().fit(features, y)
    assert np.isfinite([cleaner.labels_, cleaner.noise_score_, cleaner.expected_]).all()
    assert np.array_equal(cleaner.labels_ != y, cleaner.noise_mask_)
    assert cleaner.noise_rate_interval_[0] <= cleaner.noise_rate_ <= cleaner.noise_rate_interval_[1]


def test_weights_must_leave_two_different_values():
    X = np.random.default_rng(0).normal(size=(50, 2))
    with pytest.raises(InputError, match="positive weight all have one value"):
        RegressionCleaner().fit(X, X.sum(axis=1), sample_weight=np.arange(50) == 0)


def test_a_few_very_heavy_rows_do_not_condemn_the_rest():
    for seed in range(3):
        heavy = np.where(np.random.default_rng(seed).permutation(200) < 4, 1e4, 1)
        flagged = RegressionCleaner().fit(X, Y, sample_weight=heavy).noise_mask_
        assert np.array_equal(flagged, Y != TRUE)
