"""The trials on which the noise model is fitted: tables with errors of many kinds planted in them.

No published figure uses these tables.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.preprocessing import scale

from benchmarks.tables.outcomes import FITTED, KINDS, outcome_tables
from benchmarks.tables.simulated import (
    chancy_table,
    crisp_table,
    even_tag_table,
    event_table,
    overlapping_table,
    tag_table,
)
from benchmarks.tables.training import cut, training_tables
from sklnoise.noise import (
    add_random_tags,
    flip_by_features,
    flip_by_matrix,
    flip_pairs,
    flip_uniform,
    remove_tags,
)

HUMAN_NOISES = ("annotator", "crowd")
NOISES = ("none", "none", "uniform", "uniform", "pair", "ambiguous", *HUMAN_NOISES)
TAG_NOISES = ("none", "false", "missing", "both")


class Trial(NamedTuple):
    table: str
    weight: float
    """How much it counts: less if it is simulated, small, or one of the two human kinds."""
    noise: str
    X: np.ndarray
    true: np.ndarray
    given: np.ndarray
    seed: int


def class_trials() -> Iterator[Trial]:
    """Yield parts of each table, from 30 to 3,000 rows, with each kind of noise."""
    light = partial(_light, overlapping_table), partial(_light, crisp_table)
    for tables in (_general, _events, _real_light, *light, _lone):
        rng, seeds = np.random.default_rng(0), count()
        for name, X, y, weight, noises in tables(rng):
            for noise in noises:
                n_rows = min(3000, int(30 * 170 ** rng.random() ** 0.5))
                part, true = cut(X, y, n_rows, rng.integers(2**31))
                if len(set(true)) > 1:
                    true = rng.permutation(true) if noise == "shuffled" else true
                    given = plant(part, true, noise, rng)
                    if len(set(given)) > true.max():
                        share = min(1, len(true) / 1000) ** 0.5 / (1 + (noise in HUMAN_NOISES))
                        yield Trial(name, weight * share, noise, part, true, given, next(seeds))


def tag_trials() -> Iterator[Trial]:
    """Yield matrices of tags with false tags, missing ones, both and neither."""
    rng, seeds = np.random.default_rng(0), count()
    for name, X, Y in _tag_tables(rng):
        for noise in (*TAG_NOISES, "shuffled")[: 4 + (rng.random() < 0.25)]:
            rows = rng.permutation(len(Y))[: int(100 * 20 ** rng.random() ** 0.6)]
            true, seed = Y[rows].astype(int), int(rng.integers(2**31))
            given = true = rng.permuted(true, axis=0) if noise == "shuffled" else true
            if noise in ("missing", "both"):
                given = remove_tags(true, rng.uniform(0.04, 0.35), random_state=seed)
            if noise in ("false", "both"):
                ratio = min(np.exp(rng.uniform(-3, 0)), 0.25 * (1 / true.mean() - 1))
                given = given | (add_random_tags(true, ratio, random_state=seed + 1) & ~true)
            yield Trial(name, 1, noise, X[rows], true, given, next(seeds))


def _general(rng: np.random.Generator) -> Iterator[tuple]:
    for table in (*training_tables(), *outcome_tables(KINDS)):
        yield *table, 1, (*NOISES * 3, "shuffled", "few")
    for table in outcome_tables(FITTED):
        yield *table, 1, NOISES
    for number in range(150):
        yield f"overlapping_table {number}", *overlapping_table(rng), 0.9, NOISES
        yield f"crisp_table {number}", *crisp_table(rng), 0.9, (*NOISES, "few")
    for number in range(120):
        yield f"chancy_table {number}", *chancy_table(rng), 0.7, ("none",)


def _events(rng: np.random.Generator) -> Iterator[tuple]:
    for number in range(120):
        yield f"event_table {number}", *event_table(rng), 0.7, ("none",)


def _real_light(rng: np.random.Generator) -> Iterator[tuple]:
    for table in (*training_tables(), *outcome_tables(KINDS)):
        yield *table, 1, ("light",) * 3


def _light(draw: Callable, rng: np.random.Generator) -> Iterator[tuple]:
    for number in range(120):
        yield f"{draw.__name__} {150 + number}", *draw(rng), 0.9, ("light",)


def _lone(rng: np.random.Generator) -> Iterator[tuple]:
    for number in range(200):
        yield f"crisp_table {300 + number}", *crisp_table(rng), 0.9, ("lone",)


def _tag_tables(rng: np.random.Generator) -> Iterator[tuple]:
    for number in range(150):
        yield f"tag_table {number}", *tag_table(rng)
    for name, X, y in (*training_tables(), *outcome_tables(FITTED)):
        # Some of a table's yes-or-no columns, and its classes, stand for tags.
        binary = np.flatnonzero(np.isin(X, (0, 1)).all(axis=0) & (X.mean(axis=0) < 0.6))
        chosen = binary[: min(len(binary), X.shape[1] // 2, 20)]
        Y = np.c_[X[:, chosen], np.eye(y.max() + 1)[y][:, int(y.max() == 1) :]]
        if Y.shape[1] >= 4:
            yield name, np.delete(X, chosen, axis=1), Y
    for number in range(70):
        yield f"even_tag_table {number}", *even_tag_table(rng)


def plant(X: np.ndarray, y: np.ndarray, noise: str, rng: np.random.Generator) -> np.ndarray:
    """Return labels with errors, at a random rate."""
    seed, n_classes = int(rng.integers(2**31)), y.max() + 1
    rate = np.exp(rng.uniform(np.log(0.025), np.log(0.4 if n_classes == 2 else 0.6)))
    if noise == "uniform":
        return flip_uniform(y, rate, random_state=seed)
    if noise == "light":
        return flip_uniform(y, rng.uniform(0.01, 0.035), random_state=seed)
    if noise == "few":
        return flip_uniform(y, rng.integers(1, 3 + len(y) // 100) / len(y), random_state=seed)
    if noise == "lone":
        return flip_uniform(y, 1 / len(y), random_state=seed)
    if noise == "pair":
        leaking = rng.permutation(n_classes)[: 1 if n_classes == 2 else rng.choice([2, n_classes])]
        pairs = {int(code): int((code + 1) % n_classes) for code in leaking}
        return flip_pairs(y, rng.uniform(0.08, 0.35), pairs=pairs, random_state=seed)
    if noise == "ambiguous":
        return flip_by_features(X, y, rng.uniform(0.03, 0.25), random_state=seed)
    if noise == "annotator":  # sees some columns, and now and then does not look at all
        seen = X[:, rng.permutation(X.shape[1])[: max(2, X.shape[1] // 2)]]
        eye = ExtraTreesClassifier(15, min_samples_leaf=3, random_state=seed)
        y = flip_by_features(seen, y, 0.8 * rate, estimator=eye, random_state=seed)
        return flip_uniform(y, 0.2 * rate, random_state=seed + 1)
    if noise == "crowd":  # many errors, mostly between classes that look alike
        rate, Z = rng.uniform(0.08, 0.3 if n_classes == 2 else 0.5), scale(X)
        distances = pdist([Z[y == code].mean(axis=0) for code in range(n_classes)])
        likeness = squareform(rng.lognormal(0, 0.7, len(distances)) / (distances + 1e-9) ** 2)
        flips = likeness / likeness.sum(axis=1, keepdims=True) * 0.7 * rate
        confused = flip_by_matrix(
            y, flips + (1 - 0.7 * rate) * np.eye(n_classes), random_state=seed
        )
        unsure = flip_by_features(X, y, 0.4 * rate, random_state=seed + 1)
        return np.where(unsure != y, unsure, confused)
    return y
