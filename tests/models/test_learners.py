"""Each learner against scikit-learn or a plain calculation, and blind to its own fold."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel

from sklnoise._kernels.trees import add_votes, grow_tree, leaf_votes
from sklnoise._models.learners.forest import Forest
from sklnoise._models.learners.gaussian import Discriminants
from sklnoise._models.learners.ridge import KernelRidge
from sklnoise._models.learners.training import Training
from sklnoise._models.learners.wide import WideRidge
from sklnoise._models.stack import Sample, fit_stack

rng = np.random.default_rng(0)
CODES = rng.integers(3, size=600)
X = (np.eye(3, 4)[CODES] + rng.normal(size=(600, 4))).astype(np.float32)
TRAINING = Training(
    np.eye(3, dtype=np.float32)[CODES],
    rng.uniform(0.5, 1.5, 600).astype(np.float32),
    np.arange(600) // 50,
    n_folds=12,
    multilabel=False,
)
HELD, REST = slice(0, 50), slice(50, None)


def test_kernel_ridge_solves_the_full_problem_when_every_row_is_a_landmark():
    learner = KernelRidge(X, TRAINING, 1.0, 1, sharpness=2, landmark_rows=np.arange(600))
    values, vectors = np.linalg.eigh(rbf_kernel(X.astype(float), gamma=1 / X.var(axis=0).sum()))
    features = vectors * np.sqrt(np.maximum(values, 0))
    exact = Ridge().fit(features[REST], TRAINING.targets[REST], TRAINING.weights[REST])
    assert_allclose(learner.score(X[HELD], 0)[0], exact.predict(features[HELD]), atol=5e-3)


def test_wide_ridge_approaches_ridge():
    exact = Ridge().fit(X[REST], TRAINING.targets[REST], TRAINING.weights[REST])
    ours = WideRidge(sparse.csr_array(X), TRAINING, 12, 1).score(sparse.csr_array(X[HELD]), 0)[0]
    assert_allclose(ours, exact.predict(X[HELD]), atol=0.01)


def test_the_shared_covariance_gives_linear_discriminant_analysis():
    ours = Discriminants(X, replace(TRAINING, weights=np.ones(600, np.float32))).score(X[HELD], 0)
    exact = LinearDiscriminantAnalysis().fit(X[REST], CODES[REST]).predict_proba(X[HELD])
    assert_allclose(ours[0], exact, atol=0.01)


def test_a_forest_cannot_recall_the_labels_of_the_fold_that_it_scores():
    noise = np.random.default_rng(1).normal(size=X.shape).astype(np.float32)
    shape = {"n_rounds": 10, "n_trials": 4, "min_leaf": 1, "n_jobs": 1}
    forest = Forest(noise, TRAINING, rng=np.random.default_rng(0), **shape)
    assert np.mean(forest.score(noise[HELD], 0)[0].argmax(axis=1) == CODES[HELD]) < 0.5
    assert np.mean(forest.score(noise[REST], 0)[0].argmax(axis=1) == CODES[REST]) > 0.9


@pytest.mark.parametrize("min_leaf", [1, 7])
def test_a_tree_votes_with_the_rows_that_share_a_leaf(min_leaf):
    rows, targets = CODES.argsort().astype(np.uint32), sparse.csr_array(TRAINING.targets)
    codes = CODES.astype(np.int32)
    links, cuts = grow_tree(X, X.max(axis=0), codes, rows, 4, min_leaf, 100, np.uint64(1))
    votes = np.zeros((600, 3), np.float32)
    add_votes(votes, X, links, cuts, *leaf_votes(links, rows, targets.indptr, targets.indices, 3))

    def leaf(row, node=0):
        column, left = links[node, :2]
        return leaf(row, left + (row[column] > cuts[node])) if left else node

    leaves = np.array([leaf(row) for row in X])
    assert np.unique(leaves, return_counts=True)[1].min() >= min_leaf
    assert_allclose(votes, [TRAINING.targets[leaves == own].mean(axis=0) for own in leaves], 1e-6)


def test_the_stack_is_logistic_regression_without_noise_and_finds_the_rate_with_it():
    rng = np.random.default_rng(0)
    opinion = rng.random(20_000).astype(np.float32)
    true = (rng.logistic(size=20_000) < 15 * (opinion - 0.5)).astype(int)
    opinions, ones = np.array([[1 - opinion, opinion]]), np.ones(20_000, np.float32)
    clean = fit_stack(Sample(opinions, true, ones, ones == 0)).stack.proba(opinions)
    exact = (
        LogisticRegression().fit(opinion[:, None], true, 1e6 * ones).predict_proba(opinion[:, None])
    )
    assert_allclose(clean.T, exact, atol=0.01)

    noisy = Sample(opinions, true ^ (rng.random(20_000) < 0.15), ones, ones == 0)
    fit = fit_stack(noisy, np.array([[0.9, 0.1], [0.1, 0.9]]), pull=0)
    assert fit.transition[0, 1] == pytest.approx(0.15, abs=0.01)
