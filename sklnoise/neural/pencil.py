"""PENCIL: give each row a label distribution, and learn it together with the network."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from sklnoise._core.validation import check_number, check_number_or_word
from sklnoise._kernels.losses import pencil_loss
from sklnoise.neural.cleaning import NetworkCleaner, Verdict, judge_by_proba
from sklnoise.neural.confidence import find_anchors, label_confidence
from sklnoise.neural.plan import Stage
from sklnoise.neural.training import Trainer, cosine_decay, label_objective

_FIRST_LOGIT = 10.0
_AUTOMATIC_TRAVEL = 20.0
"""The label rate times the epochs of correction. A label flips after half of `_FIRST_LOGIT`."""
_FASTEST_AUTOMATIC_RATE = 3.0
"""Beyond about this a step overshoots its fixed point."""


class LabelDistributions:
    """Each row's label logits, and the objective that pulls them and the network together."""

    def __init__(
        self, labels: np.ndarray, n_classes: int, compatibility: float, entropy: float
    ) -> None:
        self.labels, self.compatibility, self.entropy = labels, compatibility, entropy
        self.logits = np.zeros((len(labels), n_classes), dtype=np.float32)
        self.logits[np.arange(len(labels)), labels] = _FIRST_LOGIT
        self._gradient = np.zeros_like(self.logits)

    def correction_loss(self, logits: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> float:
        """The three losses together. It keeps the labels' gradient for `step`."""
        gradient = self.logits[rows]
        loss = pencil_loss(
            logits, gradient, self.labels[rows], weights, self.compatibility, self.entropy
        )
        self._gradient[rows] = gradient
        return loss

    def frozen_loss(self, logits: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> float:
        """The classification loss alone."""
        return pencil_loss(logits, self.logits[rows], self.labels[rows], weights, 0.0, 0.0)

    def step(self, rates: np.ndarray) -> None:
        """Move each row's logits at its own rate: once, however often the epoch visited it."""
        self.logits -= rates[:, None] * self._gradient


class PENCILClassifier(NetworkCleaner):
    """A classifier and cleaner that corrects the labels while it trains.

    After a warm-up on the given labels, each row's label is a distribution that moves towards the
    network's prediction while the network moves towards it. A last stage fits the network to the
    corrected distributions (Yi and Wu, 2019).

    Parameters
    ----------
    threshold : float, default=0.5
        A row is flagged if its label has lost more than this share of its distribution, and another
        class leads. With `safeguards`, `noise_score_` must be above it too; above twice it unless
        `conclusive_`.
    safeguards : bool, default=True
        Score each label as `LabelCleaner` does, by quick held-out models, and change only those
        that both they and the method reject. False reports the paper's own verdict, which takes
        overlapping classes for noise, and is quicker. `predict` is the same either way.
    action : {"relabel", "drop", "weight", "soft", "auto"}, default="relabel"
        What happens to flagged rows when this is used as a cleaner. With "soft" a pipeline's model
        learns from probabilities; so it does with "auto", given `safeguards`.
    compatibility : float, default=0.1
        The pull towards the given label, in [0, 1). A label changes only if the network prefers
        another class by more than this probability. It is the paper's alpha times n_classes.
    entropy : float, default=0.4
        The weight of the prediction's entropy (the paper's beta), which keeps it decisive.
    label_rate : float or "auto", default="auto"
        The step of the label logits in an epoch: the paper's lambda over batch size times
        n_classes. "auto" lets the first labels change a quarter of the way through the correction.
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
        The corrected labels.
    noise_mask_ : ndarray of bool of shape (n_samples,)
        The rows whose label was corrected.
    noise_score_ : ndarray of shape (n_samples,)
        One minus the share that the given label keeps in `label_proba_`: with `safeguards`, the
        probability that it is wrong.
    label_proba_ : ndarray of shape (n_samples, n_classes)
        The probability of each true class. Without `safeguards`, the learnt label distributions.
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
    Yi and Wu, Probabilistic End-to-end Noise Correction for Learning with Noisy Labels, CVPR 2019.

    Examples
    --------
    >>> from sklnoise import PENCILClassifier
    >>> from sklearn.datasets import make_blobs
    >>> from sklnoise.noise import flip_uniform
    >>> X, true = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    >>> y = flip_uniform(true, 0.2, random_state=0)
    >>> X_clean, y_clean = PENCILClassifier().fit_resample(X, y)
    >>> int((y != true).sum()), int((y_clean != true).sum())
    (60, 0)
    """

    _STAGES = (Stage(1.0, 0), Stage(0.5, 20), Stage(0.3, 10))

    def __init__(
        self,
        threshold: float = 0.5,
        *,
        safeguards: bool = True,
        action: str = "relabel",
        compatibility: float = 0.1,
        entropy: float = 0.4,
        label_rate: float | str = "auto",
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
        self.compatibility = compatibility
        self.entropy = entropy
        self.label_rate = label_rate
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
        check_number("compatibility", self.compatibility, 0, 1, closed="left")
        check_number("entropy", self.entropy, 0)
        check_number_or_word("label_rate", self.label_rate, 0, high=100)

    def _train(self, trainer: Trainer, stage_epochs: tuple[int, ...]) -> Verdict:
        data = trainer.data
        n_warm_up, n_correction, n_fine_tuning = stage_epochs
        automatic_rate = min(_AUTOMATIC_TRAVEL / n_correction, _FASTEST_AUTOMATIC_RATE)
        label_rate = automatic_rate if self.label_rate == "auto" else float(self.label_rate)
        distributions = LabelDistributions(
            data.labels, data.n_classes, float(self.compatibility), float(self.entropy)
        )
        for _ in range(n_warm_up):
            trainer.run_epoch(label_objective(data.labels))
        anchors = find_anchors(label_confidence(trainer), data.labels)
        rates = np.where(anchors, 0.0, label_rate).astype(np.float32)
        for _ in range(n_correction):
            trainer.run_epoch(distributions.correction_loss)
            distributions.step(rates)
        for rate_factor in cosine_decay(n_fine_tuning):
            trainer.run_epoch(distributions.frozen_loss, rate_factor)
        return judge_by_proba(softmax(distributions.logits, axis=1), data.labels, self.threshold)
