"""Find the levels of a column, such as some vendors, that have a label of their own.

Models that share their parameters between rows blur such a level, and its labels then look wrong.
Take a level and a class c. Its contested rows are those that are labelled c but look like another
class, and those that are not labelled c. Three accounts of the level compete:

- ordinary: a row that looks otherwise is labelled c as seldom as anywhere else;
- mixed: half of the contested rows are labelled c, as by a careless source;
- own label: nearly all of them are.

EM finds each account's share of the column's levels. A row's scores then move towards c by the
posterior of the last account, given the level's rows in the other folds.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from sklnoise._core.data import Features
from sklnoise._models.learners.training import Training
from sklnoise._models.standardiser import MAX_NARROW_COLUMNS

_RATES = np.array([[0.5], [0.9]])
"""The share of contested rows that are labelled c, if the level is mixed or has its own label."""
_MIN_LOG_EVIDENCE = 8.0
_MIN_LEVELS = 8
_MAX_SHARE = 0.75
_MAX_COLUMNS = 32
_N_PROBED = 200
_N_STEPS = 20
_LEAST_SHIFT = 0.01


class Labelling(NamedTuple):
    """The training rows' labels, beside what the held-out models expect."""

    codes: np.ndarray
    weights: np.ndarray
    frequencies: np.ndarray
    looks_otherwise: np.ndarray
    """A row's weight if the models favour another class than its label, or else zero."""
    log_chances: np.ndarray
    """Of an ordinary row having its label, given how it looks."""

    @classmethod
    def of(cls, training: Training, scores: np.ndarray) -> Labelling:
        codes, looks = training.targets.argmax(axis=1), scores.argmax(axis=1)
        weights, n_classes = training.weights.astype(float), scores.shape[1]
        pairs = looks * n_classes + codes
        chances = np.bincount(pairs, weights)[pairs] / np.bincount(looks, weights)[looks]
        chances = np.maximum(chances, scores[np.arange(len(codes)), codes])
        frequencies = np.bincount(codes, weights) / weights.sum()
        return cls(codes, weights, frequencies, weights * (looks != codes), np.log(chances))


class Levels:
    """The levels of one column, as pairs of a level and a label that it has."""

    def __init__(self, keys: np.ndarray, labelling: Labelling) -> None:
        self.labelling = labelling
        self.keys, self.level_of_row = np.unique(keys, return_inverse=True)
        n_classes = len(labelling.frequencies)
        pairs = self.level_of_row * n_classes + labelling.codes
        pairs, self.pair_of_row = np.unique(pairs, return_inverse=True)
        self.level_of_pair, self.class_of_pair = np.divmod(pairs, n_classes)
        self.starts = np.searchsorted(self.level_of_pair, np.arange(len(self.keys)))
        self.log_ratios = self._log_ratios(slice(None))[1]

    def have_own_labels(self) -> bool:
        """Say whether the last account makes the labels far likelier than the other two alone."""
        ratios = self.log_ratios
        if np.maximum(ratios[2] - ratios[:2].max(axis=0), 0).sum() < _MIN_LOG_EVIDENCE:
            return False
        return _fit_shares(ratios)[1] - _fit_shares(ratios[:2])[1] > _MIN_LOG_EVIDENCE

    def shifts(self, training: Training) -> list[sparse.csr_array]:
        """Return, for each fold, how far the scores of each level move towards each class."""
        log_shares, shifts = _fit_shares(self.log_ratios)[0], []
        shape = len(self.keys) + 1, training.targets.shape[1]  # the last is for unknown levels
        for fold in range(training.n_folds):
            of_pairs, of_levels = self._log_ratios(training.folds != fold)
            total = logsumexp(of_levels + log_shares, axis=0)[self.level_of_pair]
            shift = _RATES[1] * np.exp(of_pairs[1] + log_shares[2] - total)
            kept = shift > _LEAST_SHIFT
            at = self.level_of_pair[kept], self.class_of_pair[kept]
            shifts.append(sparse.csr_array((shift[kept], at), shape=shape, dtype=np.float32))
        return shifts

    def _log_ratios(self, rows: slice | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the likelihoods over the ordinary one: of each pair, and of each level."""
        labelling, pairs = self.labelling, self.pair_of_row[rows]
        surprises = labelling.looks_otherwise * labelling.log_chances
        n_labelled, n_for, ordinary = (
            np.bincount(pairs, values[rows], len(self.level_of_pair))
            for values in (labelling.weights, labelling.looks_otherwise, surprises)
        )
        n_against = np.add.reduceat(n_labelled, self.starts)[self.level_of_pair] - n_labelled
        of_pairs = n_for * np.log(_RATES) + n_against * np.log(1 - _RATES) - ordinary
        of_pairs += np.log(labelling.frequencies[self.class_of_pair])
        of_pairs[:, n_labelled == 0] = -np.inf  # or a held-out row's label would be a candidate
        of_levels = np.logaddexp.reduceat(of_pairs, self.starts, axis=1)
        return of_pairs, np.vstack([np.zeros(len(self.keys)), of_levels])


class OwnLabels:
    """The levels that have a label of their own, in any of the columns."""

    def __init__(self, levels: dict[int, Levels], training: Training) -> None:
        self.columns = {at: (each.keys, each.shifts(training)) for at, each in levels.items()}

    def apply(
        self, opinions: list[np.ndarray], features: Features, rows: np.ndarray, fold: int
    ) -> list[np.ndarray]:
        """Move the opinions on rows of one fold towards their levels' own labels."""
        shift = np.zeros(opinions[0].shape, np.float32)
        for at, (known, shifts) in self.columns.items():
            keys = keys_of(features, rows, at)
            found = np.minimum(np.searchsorted(known, keys), len(known) - 1)
            shift += shifts[fold][np.where(known[found] == keys, found, -1)].toarray()
        shift /= np.maximum(shift.sum(axis=1, keepdims=True) / np.float32(_RATES[1, 0]), 1)
        return [opinion * (1 - shift.sum(axis=1, keepdims=True)) + shift for opinion in opinions]


def columns_of_levels(features: Features, rows: np.ndarray) -> list[int]:
    """Return the columns of strings or whole numbers that have many levels, most of them shared.

    Columns of strings count from -1 downwards. The other learners cope with a few levels.
    """
    columns = [] if features.strings is None else list(range(-features.strings.keys.shape[1], 0))
    if not sparse.issparse(features.numbers) and features.numbers.shape[1] <= MAX_NARROW_COLUMNS:
        probed = np.nan_to_num(features.numbers[rows[:_N_PROBED]])
        is_number = features.strings is None or features.strings.origins < 0
        columns += np.flatnonzero(is_number & (probed == np.floor(probed)).all(axis=0)).tolist()
    n_levels = {at: len(np.unique(keys_of(features, rows, at))) for at in columns}
    columns = [at for at in columns if _MIN_LEVELS <= n_levels[at] <= _MAX_SHARE * len(rows)]
    return sorted(columns, key=lambda at: -n_levels[at])[:_MAX_COLUMNS]


def keys_of(features: Features, rows: np.ndarray, column: int) -> np.ndarray:
    """Return a number that stands for each row's level."""
    if column < 0 and features.strings is not None:
        return features.strings.keys[rows, column]
    return np.nan_to_num(features.numbers[rows, column], nan=np.inf)


def _fit_shares(log_ratios: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the log of each account's share of the levels, and the log likelihood."""
    peaks = log_ratios.max(axis=0)
    ratios, shares = np.exp(log_ratios - peaks), np.full(len(log_ratios), 1 / len(log_ratios))
    for _ in range(_N_STEPS):
        counts = shares * (ratios @ (1 / (shares @ ratios))) + 0.1
        shares = counts / counts.sum()
    return np.log(shares)[:, None], float((np.log(shares @ ratios) + peaks).sum())
