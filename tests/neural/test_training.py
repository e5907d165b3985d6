import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklnoise.neural.training import Settings, Trainer
from sklnoise.neural.training_set import TrainingSet


def visits_of_an_epoch(weights):
    n_rows = len(weights)
    X, labels = np.ones((n_rows, 1), np.float32), np.arange(n_rows) % 2
    data = TrainingSet(X, labels, weights, 2, np.zeros(n_rows, bool))
    trainer = Trainer(data, Settings((4,), 0.0, 16, 0.01, 0.0), np.random.default_rng(0))
    batches = []

    def record(logits, rows, shares):
        batches.append((rows, shares))
        return shares.sum()

    trainer.run_epoch(record)
    assert trainer.loss_curve == [pytest.approx(1.0)]
    rows, shares = map(np.concatenate, zip(*batches, strict=True))
    return rows, shares / len(batches)


def test_an_epoch_visits_each_row_once_in_a_new_order():
    rows, _ = visits_of_an_epoch(np.ones(300))
    assert sorted(rows) == list(range(300)) != list(rows)


def test_a_heavy_row_is_spread_over_visits_and_a_weightless_one_is_skipped():
    weights = np.r_[0.0, 500.0, np.ones(298)]
    rows, shares = visits_of_an_epoch(weights)
    assert 0 not in rows
    assert_allclose(np.bincount(rows, shares), weights / weights.sum())
    assert shares.max() <= 2 / 299


def test_a_tiny_table_still_gets_several_steps():
    assert len(visits_of_an_epoch(np.ones(4))[0]) == 128
