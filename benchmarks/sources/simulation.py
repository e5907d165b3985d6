"""Simulated sources and annotators, who label real tables."""

import numpy as np
from scipy.special import expit, logit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

SOURCES = ["fair", "own mix", "own region", "careless", "miscoding", "one class", "graded", "many"]
"""Under the first three every source errs equally often."""
CROWDS = ["experts", "mixed", "biased", "hard rows", "leaning"]


def label_by_sources(
    X: np.ndarray, y: np.ndarray, kind: str, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's label and source. If one source is at fault, it is number 0."""
    n, n_classes, n_sources = len(y), y.max() + 1, rng.integers(3, 9)
    n_sources = n // 12 if kind == "many" else n_sources
    leaning = np.zeros((n, n_sources))
    if kind == "own mix":
        leaning = rng.normal(0, 1.5, (n_classes, n_sources))[y]
    elif kind == "own region":
        leaning = 1.5 * scale(scale(X) @ rng.normal(size=(X.shape[1], n_sources)))
    sources = (leaning + rng.gumbel(size=leaning.shape)).argmax(axis=1)
    rates = np.full(n_sources, rng.uniform(0, 0.05))
    if kind == "careless":
        rates[0] = rng.uniform(0.25, 0.55)
    elif kind == "graded":
        rates = np.geomspace(0.4, 0.02, n_sources)
    elif kind == "many":
        rates[rng.random(n_sources) < 0.2] = 0.5
    given = np.where(rng.random(n) < rates[sources], y + rng.integers(1, n_classes, n), y)
    if kind == "miscoding":
        given = np.where(sources == 0, given + rng.integers(1, n_classes), given)
    elif kind == "one class":
        usual = np.bincount(y).argmax()
        given = np.where((sources == 0) & (y == usual), usual + 1, given)
    return given % n_classes, sources


def label_by_crowd(
    X: np.ndarray, y: np.ndarray, kind: str, n_answers: int, rng: np.random.Generator
) -> np.ndarray:
    """Return a column of answers for each annotator, with NaN for none.

    In a crowd a few annotators do most of the work, and some guess. "biased" ones favour some
    classes. With "hard rows", all who see a row are misled alike, and more so if it is ambiguous.
    "leaning" ones see little, and each falls back on classes of their own.
    """
    n, n_classes = len(y), y.max() + 1
    size = max(n_answers, 5) if kind == "experts" else int(rng.choice([15, 40, 120]))
    accuracy = rng.uniform(0.85, 0.98, size) if kind == "experts" else None
    if accuracy is None:
        accuracy = expit(logit(rng.uniform(0.7, 0.88)) + rng.normal(0, 0.8, size))
    skill = np.maximum(logit(accuracy) + np.log(n_classes - 1), 0.2)
    skill[(rng.random(size) < 0.12) & (kind != "experts")] = 0
    looks, bias = np.eye(n_classes)[y], np.zeros((size, n_classes))
    if kind in ("biased", "hard rows"):
        bias = rng.normal(0, 0.6, bias.shape) + rng.normal(0, 0.5, n_classes)
        looks += rng.normal(0, 0.15, (n_classes, n_classes))[y]
    if kind == "hard rows":
        proba = LogisticRegression(C=30 / n, max_iter=300).fit(scale(X), y).predict_proba(scale(X))
        looks = 1.2 * looks + 0.6 * proba + rng.normal(0, 0.55, looks.shape)
    if kind == "leaning":
        skill = rng.gamma(2, rng.uniform(0.3, 0.8), size)
        bias = rng.normal(0, 0.7, bias.shape) + rng.normal(0, 0.5, n_classes)
    zeal = rng.normal(0, 0 if kind == "experts" else 1.3, size)
    asked = np.argsort(-zeal - rng.gumbel(size=(n, size)), axis=1)[:, :n_answers]
    chances = softmax(skill[asked, None] * looks[:, None] + bias[asked], axis=2)
    answers = np.full((n, size), np.nan)
    drawn = (np.log(chances) + rng.gumbel(size=chances.shape)).argmax(axis=2)
    np.put_along_axis(answers, asked, drawn, axis=1)
    return answers
