"""The cleaner's contract, over every cleaner."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal, assert_series_equal
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from threadpoolctl import threadpool_info

from tests.cleaner_cases import MULTI_LABEL, SINGLE_LABEL, make, noisy_blobs, noisy_tags

RESULTS = ("labels_", "noise_mask_", "noise_score_")


@pytest.fixture(params=SINGLE_LABEL)
def name(request):
    return request.param


@pytest.fixture(params=MULTI_LABEL)
def tag_cleaner(request):
    return request.param


@cache
def fitted(name):
    return make(name).fit(*noisy_blobs()[:2])


def assert_same_results(one, other):
    for attribute in RESULTS:
        assert_array_equal(getattr(one, attribute), getattr(other, attribute))


def test_results_are_aligned_and_halve_the_errors(name):
    _, y, true = noisy_blobs()
    cleaner = fitted(name)
    assert cleaner.labels_.shape == cleaner.noise_mask_.shape == cleaner.noise_score_.shape
    assert cleaner.noise_mask_.dtype == bool
    assert 0 <= cleaner.noise_score_.min() <= cleaner.noise_score_.max() <= 1
    assert cleaner.noise_mask_[cleaner.labels_ != y].all()
    assert (cleaner.labels_ != true).sum() <= (y != true).sum() / 2
    assert cleaner.noise_score_[y != true].mean() > cleaner.noise_score_[y == true].mean() + 0.3


@pytest.mark.parametrize(
    "values", [["c", "a", "b"], [3, 1, 2], [-1.0, 1.0, 5.0], np.array(["x", "y", "z"], object)]
)
def test_renaming_the_classes_changes_nothing(name, values):
    X, y, _ = noisy_blobs()
    values = np.asarray(values)
    cleaner = make(name).fit(X, values[y])
    assert cleaner.labels_.dtype == values.dtype
    assert_array_equal(cleaner.labels_, values[fitted(name).labels_])
    assert_allclose(cleaner.noise_score_, fitted(name).noise_score_, atol=1e-3)


@pytest.mark.parametrize("dtype", ["category", "Int8", "string", "boolean", object])
def test_pandas_comes_back_intact(name, dtype):
    X, y, _ = noisy_blobs()
    index = pd.Index(np.arange(len(y))[::-1] // 2, name="id")
    frame = pd.DataFrame(X, columns=list("abcd"), index=index).astype({"a": "float32"})
    labels = pd.Series(y > 0 if dtype == "boolean" else y, index, name="kind").astype(dtype)
    cleaner = make(name)
    X_clean, y_clean = cleaner.fit_resample(frame, labels)
    assert X_clean is frame
    assert cleaner.noise_mask_.any()
    assert_series_equal(y_clean, pd.Series(cleaner.labels_, index, name="kind").astype(dtype))


def test_drop_removes_the_flagged_rows_of_any_container(name):
    X, y, _ = noisy_blobs()
    cleaner = make(name, action="drop")
    frame, labels = pd.DataFrame(X, index=np.arange(len(y)) + 7), pd.Series(y, name="kind")
    X_clean, y_clean = cleaner.fit_resample(frame, labels)
    assert_frame_equal(X_clean, frame[~cleaner.noise_mask_])
    assert_series_equal(y_clean, labels[~cleaner.noise_mask_])

    frame, labels = pl.DataFrame(X), pl.Series("kind", y.astype(str), pl.Categorical)
    X_clean, y_clean = cleaner.fit_resample(frame, labels)
    assert X_clean.equals(frame.filter(~cleaner.noise_mask_))
    assert y_clean.equals(labels.filter(~cleaner.noise_mask_), check_dtypes=True, check_names=True)

    X_clean, y_clean = cleaner.fit_resample(sparse.coo_array(X), y.tolist())
    assert isinstance(X_clean, sparse.coo_array)
    assert cleaner.noise_mask_.any()
    assert_array_equal(X_clean.toarray(), X[~cleaner.noise_mask_])
    assert y_clean == y[~cleaner.noise_mask_].tolist()


def test_fit_resample_cannot_return_weights(name):
    with pytest.raises(ValueError, match="cannot return weights"):
        make(name, action="weight").fit_resample(*noisy_blobs()[:2])


def test_inputs_and_global_state_stay_as_they_were(name):
    X, y, _ = noisy_blobs()
    X.flags.writeable = y.flags.writeable = False
    fitted(name)  # loads every library that a fit needs
    before = pickle.dumps(np.random.get_state()), threadpool_info()  # noqa: NPY002
    make(name).fit_resample(X, y)
    assert (pickle.dumps(np.random.get_state()), threadpool_info()) == before  # noqa: NPY002


@pytest.mark.parametrize("action", ["relabel", "drop"])
def test_no_class_is_emptied(name, action):
    X, y, _ = noisy_blobs()
    y[[1, 2, 3, 4, 5, 6]] = [3, 4, 4, 5, 5, 5]
    assert set(make(name, action=action).fit_resample(X, y)[1]) == set(y)


def test_a_second_fit_keeps_nothing_of_the_first(name):
    X, y, _ = noisy_blobs()
    cleaner = make(name).fit(pd.DataFrame(X[:90, :2], columns=["a", "b"]), y[:90] > 0).fit(X, y)
    assert_same_results(cleaner, fitted(name))
    assert vars(cleaner).keys() == vars(fitted(name)).keys()


@pytest.mark.parametrize("name", ["LabelCleaner", "CPRC"])
def test_threads_change_nothing(name):
    X, y, _ = noisy_blobs(5000)
    assert_same_results(make(name, n_jobs=2).fit(X, y), make(name).fit(X, y))


def test_a_stock_pipeline_refuses_a_cleaner_in_the_middle(name):
    with pytest.raises(AttributeError, match=r"sklnoise\.Pipeline.*CleanedClassifier"):
        _ = make(name).transform
    assert not hasattr(make(name), "fit_transform")
    with pytest.raises(TypeError, match="All intermediate steps should be transformers"):
        make_pipeline(make(name), SVC()).fit(*noisy_blobs()[:2])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y: (np.where(X > 8, np.inf, X), y), "infinity"),
        (lambda X, y: (X, y[:-1]), "inconsistent numbers of samples"),
        (lambda X, y: (X, 0 * y), "one class"),
        (lambda X, y: (X, X[:, 0]), "continuous"),
        (lambda X, y: (X, np.where(np.arange(len(y)) < 3, np.nan, y)), "missing.* 3 of 240 rows"),
        (lambda X, y: (X, [None, *y[1:].astype(str)]), "missing.* 1 of 240 rows"),
    ],
)
def test_bad_input_names_its_cause(name, spoil, message):
    with pytest.raises(ValueError, match=message):
        make(name).fit(*spoil(*noisy_blobs()[:2]))


def test_an_unknown_action_is_refused(name):
    with pytest.raises(ValueError, match="action must be one of"):
        make(name, action="remove").fit(*noisy_blobs()[:2])


def test_tag_results_are_aligned_and_halve_the_errors(tag_cleaner):
    X, Y, true = noisy_tags()
    cleaner = make(tag_cleaner).fit(X, Y)
    assert cleaner.noise_score_.shape == Y.shape
    assert 0 <= cleaner.noise_score_.min() <= cleaner.noise_score_.max() <= 1
    assert_array_equal(cleaner.noise_mask_, cleaner.labels_ != Y)
    assert (cleaner.labels_ != true).sum() <= (true != Y).sum() / 2


@pytest.mark.parametrize(
    "container",
    [
        lambda Y: Y.astype(bool),
        lambda Y: sparse.csc_matrix(Y.astype(np.int8)),
        lambda Y: pd.DataFrame(Y, np.arange(len(Y)) + 5, list("abcd")).astype({"a": "boolean"}),
        lambda Y: pl.DataFrame(Y, schema=list("abcd")).cast({"a": pl.Boolean}),
    ],
)
def test_tags_come_back_in_their_container(tag_cleaner, container):
    X, Y, _ = noisy_tags()
    expected = container(make(tag_cleaner).fit(X, Y).labels_)
    cleaned = make(tag_cleaner).fit_resample(X, container(Y))[1]
    assert type(cleaned) is type(expected)
    if hasattr(expected, "equals"):
        assert cleaned.equals(expected)
        assert list(cleaned.dtypes) == list(expected.dtypes)
    else:
        assert cleaned.dtype == expected.dtype
        assert (cleaned != expected).sum() == 0


@pytest.mark.parametrize("action", ["relabel", "drop"])
def test_no_tag_is_emptied(tag_cleaner, action):
    X, Y, _ = noisy_tags()
    Y = np.column_stack([Y, np.arange(len(Y)) == 3, np.arange(len(Y)) != 4])
    cleaned = make(tag_cleaner, action=action).fit_resample(X, Y)[1]
    assert cleaned.any(axis=0).all()
    assert not cleaned.all(axis=0).any()
