import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit

from sklnoise.review.comparison.folds import forward_folds, own_folds, rank_times, shuffled_folds

ROWS = np.arange(60)


@pytest.mark.parametrize("groups", [None, ROWS // 3])
def test_shuffled_folds_test_each_row_once_even_with_rare_classes(groups):
    strata = np.r_[np.zeros(30, int), np.ones(27, int), 2, 2, 3]
    folds = shuffled_folds(strata, groups, 5, np.random.RandomState(0))
    assert_array_equal(np.sort(np.concatenate([fold.test for fold in folds])), ROWS)
    for train, test in folds:
        assert 3 <= (strata[test] == 1).sum() <= 6
        assert groups is None or not set(groups[train]) & set(groups[test])


@pytest.mark.parametrize("seed", range(5))
def test_forward_folds_train_on_strictly_earlier_rows_of_other_groups(seed):
    rng = np.random.default_rng(seed)
    time = rng.integers(12, size=60)
    groups = (time + rng.integers(2, size=60)) // 2
    folds = forward_folds(time, groups, 4)
    tested = np.concatenate([fold.test for fold in folds])
    assert len(set(tested)) == len(tested)
    for train, test in folds:
        assert time[train].max() < time[test].min()
        assert not set(groups[train]) & set(groups[test])


def test_forward_folds_of_sorted_distinct_times_are_scikit_learns():
    expected = TimeSeriesSplit(4).split(ROWS)
    for fold, (train, test) in zip(forward_folds(ROWS, None, 4), expected, strict=True):
        assert_array_equal(fold.train, train)
        assert_array_equal(fold.test, test)


def test_too_few_periods_or_groups_are_refused():
    with pytest.raises(ValueError, match="fewer than two periods"):
        forward_folds(ROWS // 30, None, 5)
    with pytest.raises(ValueError, match="3 groups cannot fill 5 folds"):
        shuffled_folds(ROWS % 2, ROWS % 3, 5, np.random.RandomState(0))


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_the_callers_folds_must_respect_groups_and_time():
    assert len(own_folds(GroupKFold(3), ROWS, ROWS, ROWS % 6, None)) == 3
    assert len(own_folds(TimeSeriesSplit(3), ROWS, ROWS, None, ROWS)) == 3
    with pytest.raises(ValueError, match="one group on both sides"):
        own_folds(KFold(3), ROWS, ROWS, ROWS % 6, None)
    with pytest.raises(ValueError, match="later than those it tests"):
        own_folds(KFold(3), ROWS, ROWS, None, ROWS)


def test_dates_are_numbered_in_order():
    dates = pd.Series(pd.to_datetime(["2021-03-01", "2020-12-31", "2021-03-01"]))
    for time in (dates, dates.dt.tz_localize("UTC"), pl.from_pandas(dates), list(dates.dt.date)):
        assert_array_equal(rank_times(time, 3), [1, 0, 1])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["9/1/2020", "10/1/2020"], "holds text"),
        (pd.to_datetime(["2020-01-01", None]), "missing"),
        ([1, None], "missing"),
        ([1], "inconsistent"),
        ([[1], [2]], "1-D"),
    ],
)
def test_bad_times_name_the_cause(values, message):
    with pytest.raises(ValueError, match=message):
        rank_times(values, 2)
