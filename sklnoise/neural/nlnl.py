"""NLNL: learn from what a row is not, filter by confidence, and retrain on what is left."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sklnoise._core.validation import check_number, check_number_or_word
from sklnoise._kernels.losses import negative_loss, soft_label_loss
from sklnoise.neural.cleaning import NetworkCleaner, Verdict
from sklnoise.neural.confidence import label_confidence, select_confident
from sklnoise.neural.plan import Stage
from sklnoise.neural.training import Trainer, cosine_decay, label_objective


def draw_complementary(
    labels: np.ndarray, n_classes: int, n_draws: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw other classes for each label, uniformly and with replacement."""
    draws = rng.integers(n_classes - 1, size=(len(labels), n_draws), dtype=np.int32)
    draws += draws >= labels[:, None]
    return draws


def learn_confidence(
    trainer: Trainer, stage_epochs: Sequence[int], n_complementary: int, gamma: float
) -> np.ndarray:
    """Run negative, selective negative and selective positive learning; return the confidences."""
    data = trainer.data
    n_negative, n_selective_negative, n_selective_positive = stage_epochs

    def negative(logits: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> float:
        others = draw_complementary(data.labels[rows], data.n_classes, n_complementary, trainer.rng)
        return negative_loss(logits, others, weights)

    def selected_weights(least: float) -> np.ndarray:
        return data.weights * select_confident(label_confidence(trainer), data.labels, least)

    for _ in range(n_negative):
        trainer.run_epoch(negative)
    for _ in range(n_selective_negative):
        trainer.run_epoch(negative, weights=selected_weights(1 / data.n_classes))
    for rate_factor in cosine_decay(n_selective_positive):
        trainer.run_epoch(label_objective(data.labels), rate_factor, selected_weights(gamma))
    return label_confidence(trainer)


def retrain(trainer: Trainer, stage_epochs: Sequence[int], clean: np.ndarray) -> np.ndarray:
    """Let a fresh network label the flagged rows, train another on all; return its targets."""
    data = trainer.data
    n_on_clean, n_on_all = stage_epochs

    trainer.restart()
    for rate_factor in cosine_decay(n_on_clean):
        trainer.run_epoch(label_objective(data.labels), rate_factor, data.weights * clean)
    targets = trainer.predict_proba(data.X)
    targets[clean] = 0.0
    targets[clean, data.labels[clean]] = 1.0

    def soft(logits: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> float:
        return soft_label_loss(logits, targets[rows], weights)

    trainer.restart()
    for rate_factor in cosine_decay(n_on_all):
        trainer.run_epoch(soft, rate_factor)
    return targets


class NLNLClassifier(NetworkCleaner):
    """A classifier and cleaner that learns from classes to which a row does not belong.

    A class other than the given one is rarely the true one, so "not that class" is a safer lesson
    than the label (Kim et al., 2019). Five stages follow one another: negative learning, the same
    on confident rows, ordinary learning on confident rows, a fresh network on the rows that pass
    the filter, and a last one on all rows with that network's labels for the others.

    Parameters
    ----------
    threshold : float, default=0.5
        The paper's filter flags a row whose confidence is under one minus this. With `safeguards`,
        `noise_score_` must be above it too; above twice it unless `conclusive_`.
    safeguards : bool, default=True
        Score each label as `LabelCleaner` does, by quick held-out models, and change only those
        that both they and the method reject. False reports the paper's own verdict, which takes
        overlapping classes for noise, and is quicker. `predict` is the same either way.
    action : {"relabel", "drop", "weight", "soft", "auto"}, default="relabel"
        What happens to flagged rows when this is used as a cleaner. With "soft" a pipeline's model
        learns from probabilities; so it does with "auto", given `safeguards`.
    gamma : float, default=0.5
        The confidence that a row needs to take part in the third stage.
    n_complementary : int or "auto", default="auto"
        How many other classes are drawn for a row at each step. "auto" is n_classes - 1.
    hidden_layer_sizes : sequence of int, default=(128, 128)
        The width of each hidden layer.
    dropout : float, default=0.2
        The share of hidden units left out of each training step.
    max_iter : int or "auto", default="auto"
        The epochs of all stages together. "auto" sets them from a pilot run that finds when the
        network starts to memorise labels.
    batch_size : int or "auto", default="auto"
        Rows in a step. "auto" is a twelfth of the rows, from 16 to 128.
    learning_rate : float, default=0.003
        Adam's largest step size.
    weight_decay : float or "auto", default="auto"
        Each step shrinks the weights by this times its step size. "auto" is 0.3, or less for a
        table that takes long to learn.
    random_state : int, RandomState or None, default=0
        Seeds the weights, the batches and the dropout.
    verbose : bool or "auto", default="auto"
        Draw a progress bar. "auto" draws it on a terminal, once a fit has run for two seconds.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The corrected labels. Without `safeguards`, a flagged row may get its own label back.
    noise_mask_ : ndarray of bool of shape (n_samples,)
        The flagged rows.
    noise_score_ : ndarray of shape (n_samples,)
        The probability that each given label is wrong. Without `safeguards`, one minus the
        confidence in it after the third stage.
    label_proba_ : ndarray of shape (n_samples, n_classes)
        The probability of each true class. Without `safeguards`, the labels that the last network
        learnt: one-hot, or soft for a flagged row.
    noise_rate_ : float
        The expected share of wrong labels. Without `safeguards`, the share of flagged rows.
    noise_rate_interval_, transition_matrix_, conclusive_, diagnosis_
        With `safeguards`, as in `LabelCleaner`.
    classes_ : ndarray of shape (n_classes,)
        The sorted class labels.
    coefs_, intercepts_ : list of ndarray
        The weights and biases of each layer. The first takes privately scaled features.
    loss_curve_ : list of float
        The mean training loss of each epoch, through all stages.
    stage_epochs_ : tuple of int
        The epochs of each stage.
    n_iter_ : int
        Their sum.
    ignored_columns_ : dict
        The columns of X that were left out, each with the reason.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had any.

    References
    ----------
    Kim et al., NLNL: Negative Learning for Noisy Labels, ICCV 2019.

    Examples
    --------
    >>> from sklnoise import NLNLClassifier
    >>> from sklearn.datasets import make_blobs
    >>> from sklnoise.noise import flip_uniform
    >>> X, true = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    >>> y = flip_uniform(true, 0.2, random_state=0)
    >>> model = NLNLClassifier().fit(X, y)
    >>> int((y != true).sum()), int((model.labels_ != true).sum())
    (60, 0)
    """

    _STAGES = (Stage(1.25, 3), Stage(0.25, 5), Stage(0.3, 5), Stage(0.5, 15), Stage(0.5, 15))

    def __init__(
        self,
        threshold: float = 0.5,
        *,
        safeguards: bool = True,
        action: str = "relabel",
        gamma: float = 0.5,
        n_complementary: int | str = "auto",
        hidden_layer_sizes: Sequence[int] = (128, 128),
        dropout: float = 0.2,
        max_iter: int | str = "auto",
        batch_size: int | str = "auto",
        learning_rate: float = 0.003,
        weight_decay: float | str = "auto",
        random_state: Any = 0,
        verbose: bool | str = "auto",
    ) -> None:
        self.threshold = threshold
        self.safeguards = safeguards
        self.action = action
        self.gamma = gamma
        self.n_complementary = n_complementary
        self.hidden_layer_sizes = hidden_layer_sizes
        self.dropout = dropout
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.random_state = random_state
        self.verbose = verbose

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("gamma", self.gamma, 0, 1)
        check_number_or_word("n_complementary", self.n_complementary, 1, high=100_000, integer=True)

    def _train(self, trainer: Trainer, stage_epochs: tuple[int, ...]) -> Verdict:
        automatic = trainer.data.n_classes - 1
        n_draws = automatic if self.n_complementary == "auto" else int(self.n_complementary)
        confidence = learn_confidence(trainer, stage_epochs[:3], n_draws, self.gamma)
        clean = select_confident(confidence, trainer.data.labels, 1.0 - self.threshold)
        return Verdict(retrain(trainer, stage_epochs[3:], clean), 1.0 - confidence, ~clean)
