"""Simulated tables with right labels, for fitting the noise model."""

import numpy as np
from scipy.special import expit
from sklearn.datasets import make_blobs, make_classification, make_multilabel_classification
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

Drawn = tuple[np.ndarray, np.ndarray]
N_ROWS = 3000


def overlapping_table(rng: np.random.Generator) -> Drawn:
    """Draw a table with right labels, and anything from no overlap to almost no signal."""
    n_classes, d = rng.choice([2, 2, 2, 3, 3, 4, 6, 10, 15]), rng.choice([3, 6, 12, 30])
    n, seed = N_ROWS, int(rng.integers(2**31))
    X = rng.normal(size=(n, d)) @ (np.eye(d) + 0.3 * rng.normal(size=(d, d)))
    kind = rng.choice(
        ["logit", "binary columns", "graded", "clusters", "clusters", "blobs", "rare"]
    )
    if kind == "binary columns" and d > 6:
        X = (rng.normal(0, 0.7, d) < X).astype(float)
    hidden = np.tanh(X @ rng.normal(size=(d, 8)) / d**0.5) if rng.random() < 0.5 else X
    logits = hidden @ rng.normal(size=(hidden.shape[1], n_classes))
    logits = (logits - logits.mean(axis=0)) / logits.std(axis=0)
    if kind == "graded":
        grade = logits[:, 0] + rng.normal(0, np.exp(rng.uniform(-2, 0.7)), n)
        shares = rng.dirichlet(np.full(min(n_classes, 6), 5))
        y = np.digitize(grade, np.quantile(grade, shares.cumsum()[:-1]))
    elif kind == "clusters":
        shape = {"n_informative": max(5, d // 2), "n_redundant": 1, "n_classes": n_classes}
        mix = {"class_sep": rng.uniform(0.6, 2.5), "weights": list(rng.dirichlet([4] * n_classes))}
        X, y = make_classification(n, d + 6, **shape, **mix, flip_y=0, random_state=seed)
    elif kind == "blobs":
        spread = rng.uniform(0.5, 3) * d**0.5
        X, y = make_blobs(n, d, centers=n_classes, cluster_std=spread, random_state=seed)
    elif kind == "rare":
        y = (rng.random(n) < np.exp(rng.uniform(np.log(0.01), np.log(0.15)))).astype(int)
        X[y == 1, :2] += rng.uniform(0.5, 4)
    else:
        logits = logits * np.exp(rng.uniform(-1, 2.8)) + rng.normal(0, 0.6, n_classes)
        y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return X, y


def chancy_table(rng: np.random.Generator) -> Drawn:
    """Draw a table with right labels that stay partly chance however clear the row.

    The odds rest on a few coarse columns, or some classes look the same, or the labels are grades
    from a judge with bad days.
    """
    X, y = overlapping_table(rng)
    kind = rng.choice(["coarse", "alike", "graded"])
    if kind == "coarse":
        levels = rng.integers(2, 5, rng.integers(1, 4))
        columns = rng.integers(levels, size=(len(y), len(levels)))
        patterns = np.ravel_multi_index(tuple(columns.T), levels)
        odds = rng.normal(0, rng.uniform(0.8, 2), (levels.prod(), rng.choice([2, 2, 3, 4])))
        y = (odds[patterns] + rng.gumbel(size=odds[patterns].shape)).argmax(axis=1)
        return np.c_[columns, X[:, : rng.choice([0, 3, 6])]], y
    if kind == "alike":
        for code in rng.permutation(y.max() + 1)[: max(1, (y.max() + 1) // 3)]:
            leaning = rng.uniform(0, 1.2) * scale(X @ rng.normal(size=X.shape[1])) + rng.normal(
                0, 0.4
            )
            y = np.where((y == code) & (rng.logistic(size=len(y)) < leaning), y.max() + 1, y)
        return X, y
    grade = scale(np.tanh(scale(X) @ rng.normal(size=(X.shape[1], 4)) / 2).sum(axis=1))
    grade += rng.uniform(0.3, 1.2) * rng.standard_t(5, len(y))
    return X, np.digitize(scale(grade), np.arange(-2, 2, rng.uniform(0.8, 1.5)))


def event_table(rng: np.random.Generator) -> Drawn:
    """Draw right labels for an event that can strike any row, and is likelier in a corner."""
    X = rng.normal(size=(N_ROWS, rng.choice([4, 8, 20])))
    if rng.random() < 0.5:
        X[:, :3] = np.digitize(X[:, :3], np.sort(rng.uniform(-0.5, 1.5, rng.integers(1, 4))))
    risk = scale(X[:, :3] @ rng.uniform(0.2, 1, 3))
    corner = expit(rng.uniform(2, 8) * (risk - np.quantile(risk, rng.uniform(0.88, 0.99))))
    base, top = rng.uniform(0.01, 0.12), rng.uniform(0.3, 0.9)
    return X, (rng.random(N_ROWS) < base + (top - base) * corner).astype(int)


def crisp_table(rng: np.random.Generator) -> Drawn:
    """Draw a table whose labels follow its features: by rules, clusters or a wide embedding."""
    n_classes, d = rng.choice([2, 2, 3, 4, 7, 12, 20]), rng.choice([2, 5, 10, 20])
    kind = rng.choice(["rules", "clusters", "embedding"])
    if kind == "rules":
        X = rng.integers(rng.integers(2, 6, d + 5), size=(N_ROWS, d + 5)).astype(float)
        size = int(n_classes * rng.integers(2, 10))
        tree = DecisionTreeClassifier(max_leaf_nodes=size, splitter="random", random_state=0)
        leaves = tree.fit(X[:300], rng.integers(n_classes, size=300)).apply(X)
        return X, rng.choice(n_classes, leaves.max() + 1, p=rng.dirichlet([3] * n_classes))[leaves]
    n_clusters = n_classes * rng.integers(1, 8)
    cluster = rng.choice(n_clusters, N_ROWS, p=rng.dirichlet([3] * n_clusters))
    if kind == "clusters":
        spread = rng.uniform(0.15, 0.6) * n_clusters ** (-1 / d) * d**0.35
        spread = spread * rng.lognormal(0, 0.3, (n_clusters, d))
        scatter = spread[cluster] * rng.standard_t(rng.choice([4, 30]), (N_ROWS, d))
        return rng.normal(size=(n_clusters, d))[cluster] + scatter, cluster % n_classes
    y = cluster % n_classes
    families = rng.normal(size=(4, 16))[rng.integers(4, size=n_classes)]
    centres = families + 0.7 * rng.normal(size=families.shape)
    hidden = centres[y] + 0.3 * rng.normal(size=(n_clusters, 16))[cluster]
    hidden += rng.uniform(0.4, 1.3) * rng.normal(size=hidden.shape)
    X = np.maximum(hidden @ rng.normal(size=(16, 3 * d + 20)) / 4, 0)
    return X + 0.2 * rng.normal(size=X.shape), y


def even_tag_table(rng: np.random.Generator) -> Drawn:
    """Draw right tags that are all about as common, from plain down to nearly pure chance."""
    n_tags, d = rng.choice([2, 4, 8, 16]), rng.choice([5, 15, 40])
    Y = rng.random((N_ROWS, n_tags)) < rng.uniform(0.08, 0.5) * rng.lognormal(0, 0.1, n_tags)
    strength = np.exp(rng.uniform(-1, 1.8) + rng.normal(0, 0.2, n_tags))
    shown = (Y * strength) @ rng.normal(size=(n_tags, d)) / d**0.5
    return shown + rng.normal(size=shown.shape), Y


def tag_table(rng: np.random.Generator) -> Drawn:
    """Draw a matrix of right tags, some common and some rare, some plain and some mostly chance."""
    n_tags, d = rng.choice([4, 6, 12, 25, 50]), rng.choice([8, 20, 50])
    kind = rng.choice(["topics", "marks", "scenes", "factors", "factors"])
    if kind == "topics":
        shape = {"n_classes": n_tags, "n_labels": rng.integers(1, 4)}
        shape |= {"length": rng.choice([30, 100, 400]), "random_state": rng.integers(2**31)}
        return make_multilabel_classification(N_ROWS, 3 * d, **shape)
    shares = np.minimum(rng.uniform(1, 4) * rng.dirichlet([rng.choice([0.7, 4])] * n_tags), 0.75)
    if kind == "factors":
        factors = rng.normal(size=(N_ROWS, rng.choice([3, 6, 12])))
        blur = rng.uniform(0.1, 3)
        X = factors @ rng.normal(size=(factors.shape[1], d)) + blur * rng.normal(size=(N_ROWS, d))
        chance = np.exp(rng.uniform(-2, 0.7) + rng.normal(0, 0.5, n_tags))
        leaning = scale(factors @ rng.normal(size=(factors.shape[1], n_tags)))
        leaning += chance * rng.logistic(size=leaning.shape) / 2
        return X, leaning.argsort(axis=0).argsort(axis=0) < shares * N_ROWS
    Y = rng.random((N_ROWS, n_tags)) < shares * (1 if kind == "marks" else 0.05)
    if kind == "scenes":
        Y[np.arange(N_ROWS), rng.choice(n_tags, N_ROWS, p=shares / shares.sum())] = True
    strength = np.exp(rng.uniform(0, 2.2) + rng.normal(0, 0.3, n_tags))
    shown = Y * strength * rng.lognormal(0, rng.uniform(0, 0.6), Y.shape)
    return shown @ rng.normal(size=(n_tags, d)) / d**0.5 + rng.normal(size=(N_ROWS, d)), Y
