import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklnoise._kernels import losses
from sklnoise._kernels.losses import SparseLoss
from tests.reference import neural as reference

U = [0.7, 0.2, 0.1]
ONE = np.ones(1)
BASE_LOSSES = {
    "cross_entropy": SparseLoss(losses.CROSS_ENTROPY),
    "focal": SparseLoss(losses.FOCAL, 0.5),
    "gce": SparseLoss(losses.GCE, 0.7),
    "mae": SparseLoss(losses.MAE),
    "sce": SparseLoss(losses.SCE, 0.3, 0.8),
    "apl": SparseLoss(losses.APL, 2.0, 0.4),
    "phuber": SparseLoss(losses.PHUBER, 10.0),
}


def logits_of(proba):
    return np.log([proba], dtype=np.float32)


@pytest.fixture(params=[2, 3, 25])
def batch(request):
    rng = np.random.default_rng(request.param)
    logits = rng.normal(scale=1.5, size=(6, request.param)).astype(np.float32)
    return logits, rng.integers(request.param, size=6), rng.uniform(0.2, 1, size=6)


def assert_matches(value, gradient, function, point):
    assert value == pytest.approx(function(point.astype(np.float64)), rel=1e-5)
    assert_allclose(gradient, reference.finite_differences(function, point), rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(
    ("loss", "proba", "expected"),
    [
        (BASE_LOSSES["cross_entropy"], U, 0.356675),
        (BASE_LOSSES["focal"], U, 0.195359),
        (BASE_LOSSES["gce"], U, 0.315634),
        (BASE_LOSSES["mae"], U, 0.6),
        (SparseLoss(losses.SCE, 0.0, 1.0), U, 2.763102),
        (SparseLoss(losses.APL, 1.0, 0.0), U, 0.083556),
        (SparseLoss(p=0.1, penalty=1.0), U, 0.356675 + 2.610629),
        (BASE_LOSSES["phuber"], [0.05, 0.5, 0.45], 2.802585),
    ],
)
def test_worked_values_of_the_base_losses(loss, proba, expected):
    value = losses.sparse_loss(logits_of(proba), np.array([0]), ONE, loss)
    assert value == pytest.approx(expected, abs=2e-6)


def test_worked_example_of_sparse_regularization():
    logits = np.array([[3, 4, 0]], dtype=np.float32)
    loss = SparseLoss(normalize=True, temperature=0.5, p=0.1, penalty=1.2)
    assert losses.sparse_loss(logits, np.array([0]), ONE, loss) == pytest.approx(4.197457, abs=2e-6)
    assert_allclose(logits[0], [-0.257359, 0.193019, 0.067877], atol=2e-6)


def test_worked_example_of_negative_learning():
    logits = logits_of(U)
    value = losses.negative_loss(logits, np.array([[1]], dtype=np.int32), ONE)
    assert value == pytest.approx(0.223144, abs=2e-6)
    assert_allclose(logits[0], [-0.175, 0.2, -0.025], atol=2e-6)


def test_worked_example_of_pencil_which_is_the_published_loss_times_the_classes():
    logits, label_logits = logits_of(U), np.array([[0, 1, 0]], dtype=np.float32)
    value = losses.pencil_loss(logits, label_logits, np.array([1]), ONE, 3 * 0.1, 0.4)
    assert value == pytest.approx(0.549626 + 0.3 * 0.551445 + 0.4 * 0.801819, abs=2e-6)
    assert_allclose(logits[0] / 3, [0.108987, -0.085638, -0.023349], atol=2e-6)
    assert_allclose(label_logits[0] / 3, [-0.141492, 0.082984, 0.058508], atol=2e-6)


@pytest.mark.parametrize("name", BASE_LOSSES)
@pytest.mark.parametrize(("normalize", "penalty"), [(False, 0.0), (False, 1.5), (True, 1.5)])
def test_sparse_loss_against_finite_differences(batch, name, normalize, penalty):
    logits, labels, weights = batch
    loss = BASE_LOSSES[name]._replace(normalize=normalize, temperature=0.6, p=0.3, penalty=penalty)
    gradient = logits.copy()

    def total(Z):
        rows = zip(Z, labels, strict=True)
        return weights @ [reference.sparse_loss(z, y, name, *loss[1:]) for z, y in rows]

    assert_matches(losses.sparse_loss(gradient, labels, weights, loss), gradient, total, logits)


@pytest.mark.parametrize("n_drawn", [1, 7])
def test_negative_loss_against_finite_differences(batch, n_drawn):
    logits, _, weights = batch
    others = np.random.default_rng(0).integers(logits.shape[1], size=(6, n_drawn), dtype=np.int32)
    gradient = logits.copy()

    def total(Z):
        return weights @ list(map(reference.negative_loss, Z, others, strict=True))

    assert_matches(losses.negative_loss(gradient, others, weights), gradient, total, logits)


def test_soft_label_loss_against_finite_differences(batch):
    logits, _, weights = batch
    targets = np.random.default_rng(0).dirichlet(np.ones(logits.shape[1]), 6).astype(np.float32)
    gradient = logits.copy()

    def total(Z):
        return weights @ list(map(reference.soft_label_loss, Z, targets, strict=True))

    assert_matches(losses.soft_label_loss(gradient, targets, weights), gradient, total, logits)


def test_pencil_loss_against_finite_differences(batch):
    logits, labels, weights = batch
    c = logits.shape[1]
    label_logits = np.random.default_rng(0).normal(size=logits.shape).astype(np.float32)
    gradient, label_gradient = logits.copy(), label_logits.copy()
    value = losses.pencil_loss(gradient, label_gradient, labels, weights, 0.2, 0.4)

    def total(Z, T):
        rows = zip(Z.astype(float), T.astype(float), labels, strict=True)
        return c * weights @ [reference.pencil_loss(z, t, y, 0.2 / c, 0.4) for z, t, y in rows]

    assert_matches(value, gradient, lambda Z: total(Z, label_logits), logits)
    assert_matches(
        value, weights[:, None] * label_gradient, lambda T: total(logits, T), label_logits
    )


@pytest.mark.parametrize("name", BASE_LOSSES)
@pytest.mark.parametrize("normalize", [False, True])
def test_extreme_logits_give_finite_normal_numbers(name, normalize):
    logits = np.array([[900, -900, 0], [-900, 900, 0], [0, 0, 0]], dtype=np.float32)
    loss = BASE_LOSSES[name]._replace(normalize=normalize, p=0.1, penalty=1.0)
    assert np.isfinite(losses.sparse_loss(logits, np.zeros(3, dtype=np.intp), np.ones(3), loss))
    assert np.isfinite(logits).all()
    assert ((logits == 0) | (np.abs(logits) >= np.finfo(np.float32).tiny)).all()


def test_a_certain_complementary_label_costs_a_bounded_amount():
    logits = np.array([[900, 0]], dtype=np.float32)
    value = losses.negative_loss(logits, np.array([[0]], dtype=np.int32), ONE)
    assert value == pytest.approx(-np.log(1e-5))
    assert np.abs(logits).max() <= 1
