"""CPRC's parameters, inputs and attributes."""

import pickle
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer, kneighbors_graph
from sklearn.utils.estimator_checks import parametrize_with_checks

from sklnoise import CPRC, Pipeline
from sklnoise.cleaners.cprc import estimator, graph
from sklnoise.noise import flip_uniform

X, TRUE = make_blobs(400, centers=6 * np.eye(3, 5), cluster_std=1.5, random_state=0)
Y = flip_uniform(TRUE, 0.2, random_state=0)


@pytest.mark.filterwarnings("ignore:CPRC found no row to trust")  # the checks use random labels
@parametrize_with_checks(
    [CPRC(), CPRC(curve="fitted", metric="cosine"), CPRC(metric="precomputed")]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_attributes_agree_with_each_other():
    cleaner = CPRC().fit(X, Y)
    assert (cleaner.confidence_[cleaner.anchor_mask_] == 1).all()
    assert cleaner.trusted_mask_[cleaner.anchor_mask_].all()
    assert cleaner.trusted_mask_.sum() > cleaner.anchor_mask_.sum()
    assert (cleaner.confidence_[cleaner.trusted_mask_] > cleaner.beta1).all()
    assert not (cleaner.trusted_mask_ & cleaner.noise_mask_).any()
    assert (cleaner.noise_score_[cleaner.noise_mask_] > 0.5).all()
    assert_array_equal(CPRC(radius=cleaner.radius_).fit(X, Y).labels_, cleaner.labels_)


@pytest.mark.parametrize("safeguards", [True, False])
def test_raising_beta2_never_flags_more(safeguards):
    thresholds = [0, 0.5, 0.9, 0.96, 0.98, 0.99, 1]
    masks = [CPRC(beta2=b, safeguards=safeguards).fit(X, Y).noise_mask_ for b in thresholds]
    assert all((strict <= loose).all() for loose, strict in pairwise(masks))
    assert masks[0].any()
    assert not masks[-1].any()


def test_the_fitted_curve_rises_from_zero_and_survives_pickling():
    cleaner = pickle.loads(pickle.dumps(CPRC(curve="fitted").fit(X, TRUE)))
    values = cleaner.curve_(np.linspace(0, cleaner.diameter_))
    assert values[0] == 0 < values[-1] < 1
    assert (np.diff(values) >= 0).all()


def test_units_and_offsets_change_nothing_unless_scaling_is_off():
    stretched = X * [1, 1e-3, 1, 1e200, 1e4] + [1e6, 0, 0, 0, 0]
    assert_array_equal(CPRC().fit(stretched, Y).labels_, CPRC().fit(X, Y).labels_)
    assert np.mean(CPRC(scale=False).fit(X * [1, 1, 1, 1, 1e4], Y).labels_ != TRUE) > 0.15
    with pytest.raises(ValueError, match="too large for float32"):
        CPRC(scale=False).fit(stretched, Y)


def test_the_cosine_ignores_the_length_of_rows():
    lengths = np.geomspace(1e-3, 1e3, len(X))[:, None]
    cleaned = CPRC(metric="cosine").fit(X * lengths, Y).labels_
    assert_array_equal(cleaned, CPRC(metric="cosine").fit(X, Y).labels_)
    assert np.mean(cleaned != TRUE) < 0.05


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(
    "container", [sparse.csr_matrix, sparse.csc_array, sparse.lil_array, np.asfortranarray]
)
def test_the_container_changes_nothing(container, metric):
    cleaner = CPRC(metric=metric, scale=False)
    assert_array_equal(cleaner.fit(container(X), Y).labels_, cleaner.fit(X, Y).labels_)


def test_sparse_columns_are_shrunk_to_one_but_never_stretched():
    rows = np.column_stack([X / np.abs(X).max(), np.random.default_rng(0).random((400, 2))])
    weighted = sparse.csr_array(rows * [1, 1, 1, 1, 1, 1e-3, 1e-3])
    assert CPRC().fit(weighted, Y).radius_ == pytest.approx(
        CPRC(scale=False).fit(weighted, Y).radius_
    )
    assert (
        np.mean(CPRC().fit(sparse.csr_array(rows * [1, 1, 1, 1, 1, 1e6, 0]), Y).labels_ != TRUE)
        < 0.07
    )


def test_a_read_only_memory_map_is_accepted(tmp_path):
    np.save(tmp_path / "X.npy", X)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert_array_equal(CPRC().fit(mapped, Y).labels_, CPRC().fit(X, Y).labels_)


@pytest.mark.parametrize("curve", ["published", "fitted"])
@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_rows_that_are_all_equal_keep_balanced_labels(metric, container, curve):
    y = np.arange(200) // 100
    cleaner = CPRC(metric=metric, curve=curve).fit(container(np.zeros((200, 3))), y)
    assert cleaner.noise_mask_.mean() < 0.2


@pytest.mark.parametrize(
    "distances",
    [
        cdist(X, X),
        pd.DataFrame(cdist(X, X)),
        kneighbors_graph(X, 30, mode="distance"),
        KNeighborsTransformer(n_neighbors=20).fit_transform(X),
    ],
)
def test_precomputed_distances_give_the_same_result(distances):
    direct = CPRC(curve="fitted", scale=False).fit(X, Y)
    precomputed = CPRC(curve="fitted", metric="precomputed").fit(distances, Y)
    assert_array_equal(precomputed.labels_, direct.labels_)
    assert_allclose(precomputed.confidence_, direct.confidence_, atol=1e-5)


@pytest.mark.parametrize("curve", ["published", "fitted"])
def test_a_precomputed_graph_may_have_rows_with_few_neighbours_or_none(curve):
    distances = cdist(X, X)
    thin = sparse.csr_array(np.where(distances < 2.5, distances, 0))
    cleaner = CPRC(metric="precomputed", curve=curve).fit(thin, Y)
    isolated = np.diff(thin.indptr) == 0
    assert isolated.any()
    assert not cleaner.noise_mask_[isolated].any()
    assert np.mean(cleaner.labels_ != TRUE) < 0.15


def test_a_precomputed_graph_stays_sorted_by_distance():
    distances = kneighbors_graph(X, 10, mode="distance")
    before = distances.indices.copy()
    CPRC(metric="precomputed").fit(distances, Y)
    assert_array_equal(distances.indices, before)


def test_a_raw_frame_is_encoded():
    frame = pd.DataFrame(np.where(X > 9, np.nan, X), columns=list("abcde"))
    frame["side"] = np.where(X[:, 0] > 3, "east", "west")
    frame["id"] = [f"row-{row}" for row in range(len(X))]
    cleaner = CPRC().fit(frame, Y)
    assert list(cleaner.ignored_columns_) == ["id"]
    assert np.mean(cleaner.labels_ != TRUE) < 0.07


def test_a_cached_grid_searches_once_a_fold(tmp_path, monkeypatch):
    searches, search = [], graph.search_held_out
    monkeypatch.setattr(graph, "search_held_out", lambda *a: searches.append(a) or search(*a))
    cleaner = CPRC(memory=str(tmp_path))
    pipeline = Pipeline([("cprc", cleaner), ("model", KNeighborsClassifier(1))])
    grid = {"cprc__alpha1": [5, 12], "cprc__beta2": [0.5, 1.0], "cprc__n_jobs": [1, 2]}
    results = GridSearchCV(pipeline, grid, cv=3, refit=False).fit(X, Y)
    assert len(searches) == 3
    assert results.best_params_["cprc__beta2"] == 0.5


@pytest.mark.parametrize("safeguards", [True, False])
def test_a_cache_changes_no_result(tmp_path, safeguards):
    settings = [{}, {"beta2": 0.9}, {"beta1": 0.6}, {"alpha2": 0.5}, {"alpha1": 4}, {"radius": 9}]
    settings += [{"curve": "fitted"}, {"curve": lambda t: 0 * t}, {"metric": "cosine"}, {}]
    for y, params in [(Y, each) for each in settings] + [(TRUE, {})]:
        plain = CPRC(safeguards=safeguards, **params).fit(X, y)
        cached = CPRC(safeguards=safeguards, memory=str(tmp_path), **params).fit(X, y)
        for name in ("labels_", "noise_score_", "confidence_", "anchor_mask_", "radius_"):
            assert_array_equal(getattr(cached, name), getattr(plain, name))


def test_with_nothing_to_trust_it_warns_and_changes_nothing():
    with pytest.warns(UserWarning, match="no row to trust"):
        cleaner = CPRC(safeguards=False).fit(X, np.arange(len(X)))
    assert not cleaner.noise_mask_.any()


def test_nan_is_refused():
    with pytest.raises(ValueError, match="NaN"):
        CPRC().fit(np.where(X > 8, np.nan, X), Y)


def test_too_many_links_are_refused(monkeypatch):
    monkeypatch.setattr(estimator, "MAX_LINKS", 7999)
    with pytest.raises(ValueError, match="rows x neighbours: 8,000"):
        CPRC().fit(X, Y)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("alpha1", 0), ("alpha1", 2.5), ("alpha2", 1.1), ("beta1", -0.1), ("beta2", np.nan)],
        *[("radius", 0), ("radius", np.inf), ("radius", "median"), ("max_neighbors", 0)],
        *[("curve", "cubic"), ("curve", np.negative), ("curve", np.mean), ("metric", "l1")],
        *[("algorithm", "tree"), ("scale", "yes"), ("safeguards", None), ("n_jobs", 0)],
        *[("memory", 3), ("metric", "precomputed")],
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        CPRC(**{name: value}).fit(X, Y)
