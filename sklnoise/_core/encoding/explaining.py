"""Tell whether a column that looks like an identifier, or like a copy, explains some labels.

A counter may be the day on which the rule for labelling changed, and a product may decide its
category. Without such a column the labels that it explains look wrong.
"""

from collections.abc import Collection, Sequence

import numpy as np
from scipy import sparse
from scipy.special import bdtrc, chdtrc

from sklnoise._core.encoding.columns import Topics
from sklnoise._core.encoding.kinds import Reading
from sklnoise._core.encoding.table import Text
from sklnoise._core.grouping import n_sharing
from sklnoise._core.neighbors import nearest_neighbors
from sklnoise._core.scaling import Scaling

_MAX_ROWS = 4000
_N_TOPICS = 16
_N_NEIGHBORS = 9
_N_RANGES = (10, 40)
_CHANCE = 1e-4
_SORTED_CHANGES = 0.1
"""Labels are sorted if they change from row to row this many times as often as shuffled ones."""


def explaining_columns(
    readings: Sequence[Reading], left_out: Collection[int], copies: set[int], codes: np.ndarray
) -> list[int]:
    """Return those of the `left_out` columns that explain labels which the others do not."""
    rows = np.random.default_rng(0).permutation(len(codes))[:_MAX_ROWS]
    sampled, n_classes = codes[rows], len(np.unique(codes))
    explaining, partitions = [], {}
    for at in left_out:
        values, looks_like = readings[at].values, readings[at].looks_like
        if isinstance(values, Text):
            if at in copies and len(values.levels) > n_classes:
                partitions[at] = [values.codes[rows]]
        elif looks_like and not _sorts_labels(values, codes):
            ranges = [_ranges(values[rows], n) for n in _N_RANGES]
            if looks_like == "long code" and _varies_with_labels(ranges[0], sampled):
                explaining.append(at)
            else:
                partitions[at] = ranges
    others = [reading for at, reading in enumerate(readings) if at not in left_out]
    if partitions and others:
        usual = _usual_labels(np.hstack([_encode(reading, rows) for reading in others]), sampled)
        for at, cuts in partitions.items():
            if any(_overrules(levels, sampled, usual) for levels in cuts):
                explaining.append(at)
    return explaining


def _encode(reading: Reading, rows: np.ndarray) -> np.ndarray:
    values = reading.values.take(rows)
    if reading.encoder is None:
        assert isinstance(values, Text)
        return Topics.fit(values.levels, _N_TOPICS).encode(values)
    block = reading.encoder.encode(values).astype(float)
    return np.where(np.isinf(block), np.nan, block)  # the encoder will name the column


def _usual_labels(X: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return the commonest label among each row's neighbours; of tied ones, the nearest."""
    scaled = Scaling.fit(X).transform(X)
    near = codes[nearest_neighbors(scaled, min(_N_NEIGHBORS, len(X) - 1))[1]]
    votes = (near[:, :, None] == near[:, None, :]).sum(axis=2)
    return near[np.arange(len(X)), votes.argmax(axis=1)]


def _overrules(levels: np.ndarray, codes: np.ndarray, usual: np.ndarray) -> bool:
    """Say whether, in some level, the rows that look like one class are labelled as another.

    Most such rows must be, which careless labelling does not cause. And they must be commoner
    among that label's rows here than elsewhere, which a copy of noisy labels does not cause.
    """
    n_alike, n_agreeing = n_sharing(levels, usual), n_sharing(levels, usual, codes)
    share_overall = n_sharing(usual, codes) / n_sharing(codes)
    is_rule = bdtrc(n_agreeing - 1, n_alike, 0.5) < np.sqrt(_CHANCE)
    is_rule |= n_sharing(levels, codes) == n_sharing(levels)  # a level with one label
    is_local = bdtrc(n_agreeing - 1, n_sharing(levels, codes), share_overall) < _CHANCE
    return bool((is_rule & is_local & (codes != usual)).any())


def _sorts_labels(numbers: np.ndarray, codes: np.ndarray) -> bool:
    """Say whether the labels come in a few long runs, as by the row numbers of a sorted file."""
    changes = np.mean(np.diff(codes[np.argsort(numbers, kind="stable")]) != 0)
    return bool(changes <= _SORTED_CHANGES * (1 - np.mean(np.bincount(codes)[codes]) / len(codes)))


def _varies_with_labels(ranges: np.ndarray, codes: np.ndarray) -> bool:
    """Say whether the labels' shares differ between the ranges, by chi-squared."""
    counts = sparse.coo_array((np.ones(len(codes)), (ranges, codes))).toarray()
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(codes)
    chi_squared = (np.square(counts - expected) / np.maximum(expected, 1)).sum()
    return bool(chdtrc(np.prod(np.subtract(counts.shape, 1)), chi_squared) < _CHANCE)


def _ranges(numbers: np.ndarray, n_ranges: int) -> np.ndarray:
    """Cut into ranges of equally many rows. Missing numbers share one."""
    return np.searchsorted(np.sort(numbers), numbers) * n_ranges // len(numbers)
