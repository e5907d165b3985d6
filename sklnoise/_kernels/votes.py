"""Pass messages between rows and the sources that labelled them.

Votes are sorted by source, and source s has those from `starts[s]` to `starts[s + 1]`. A vote's
message is P(its label | each true class). Its cavity is P(true class) from all but the vote itself.
A source of level g has a transition matrix of four parts, weighted by `levels[:, g]`: I, `pooled`,
its own guesses, and 1. A vote's `support` is its label's chance under each of the first three.
"""

import numpy as np

from sklnoise._kernels.compiling import kernel

_RUN = 16
"""How many likelihoods can be multiplied before a logarithm or a rescaling is due."""


@kernel
def combine(prior: np.ndarray, rows: np.ndarray, messages: np.ndarray, proba: np.ndarray) -> None:
    """Fill `proba` with each row's prior times the messages of its votes."""
    n_classes = proba.shape[1]
    proba[:] = prior
    for vote in range(len(rows)):
        row, total = rows[vote], 0.0
        for c in range(n_classes):
            proba[row, c] *= messages[vote, c]
            total += proba[row, c]
        for c in range(n_classes):
            proba[row, c] = max(proba[row, c] / total, 1e-200)


@kernel
def leave_out(
    proba: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    messages: np.ndarray,
    pooled: np.ndarray,
    cavities: np.ndarray,
    support: np.ndarray,
) -> None:
    """Fill `cavities`, and `support` with each label's chance under I and under `pooled`."""
    n_classes = proba.shape[1]
    for vote in range(len(rows)):
        row, label, total, chance = rows[vote], labels[vote], 0.0, 0.0
        for c in range(n_classes):
            cavities[vote, c] = proba[row, c] / messages[vote, c] + 1e-20
            total += cavities[vote, c]
        for c in range(n_classes):
            cavities[vote, c] /= total
            chance += cavities[vote, c] * pooled[c, label]
        support[vote, 0], support[vote, 1] = cavities[vote, label], chance


@kernel
def predict_guesses(
    starts: np.ndarray,
    labels: np.ndarray,
    cavities: np.ndarray,
    messages: np.ndarray,
    blind: np.ndarray,
    usual: np.ndarray,
    support: np.ndarray,
) -> None:
    """Fill `support` with each label's chance as a guess, from its source's other guesses.

    `blind` is the part of a message that no class changes. `usual` counts each label's prior votes.
    """
    counts, n_usual = np.empty(len(usual)), usual.sum()
    for source in range(len(starts) - 1):
        counts[:], total = usual, n_usual
        for vote in range(starts[source], starts[source + 1]):
            support[vote, 2] = min(blind[vote] / _chance(cavities, messages, vote), 1.0)
            counts[labels[vote]] += support[vote, 2]
            total += support[vote, 2]
        for vote in range(starts[source], starts[source + 1]):
            own = support[vote, 2]
            support[vote, 2] = (counts[labels[vote]] - own) / (total - own)


@kernel
def level_likelihoods(
    starts: np.ndarray, support: np.ndarray, counted: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """Return the log likelihood of each source's counted votes at each level."""
    n_levels = levels.shape[1]
    result, product = np.zeros((len(starts) - 1, n_levels)), np.empty(n_levels)
    for source in range(len(result)):
        for first in range(starts[source], starts[source + 1], _RUN):
            product[:] = 1.0
            for vote in range(first, min(first + _RUN, starts[source + 1])):
                if counted[vote]:
                    own, usual, guess = support[vote]
                    for g in range(n_levels):
                        blind = levels[2, g] * guess + levels[3, g]
                        product[g] *= levels[0, g] * own + levels[1, g] * usual + blind
            for g in range(n_levels):
                result[source, g] += np.log(product[g])
    return result


@kernel
def expected_levels(
    starts: np.ndarray,
    support: np.ndarray,
    counted: np.ndarray,
    levels: np.ndarray,
    posterior: np.ndarray,
) -> np.ndarray:
    """Return each vote's mean parts of I, of `pooled` and blind, given its source's other votes."""
    result = np.empty((len(support), 3), np.float32)
    for source in range(len(starts) - 1):
        for vote in range(starts[source], starts[source + 1]):
            (own, usual, guess), is_in = support[vote], counted[vote]
            total = x = y = z = 0.0
            for g in range(levels.shape[1]):
                blind = levels[2, g] * guess + levels[3, g]
                chance = levels[0, g] * own + levels[1, g] * usual + blind
                weight = posterior[source, g] / (chance if is_in else 1.0)
                total += weight
                x += weight * levels[0, g]
                y += weight * levels[1, g]
                z += weight * blind
            result[vote, 0], result[vote, 1], result[vote, 2] = x / total, y / total, z / total
    return result


@kernel
def send(
    starts: np.ndarray,
    labels: np.ndarray,
    cavities: np.ndarray,
    counted: np.ndarray,
    expected: np.ndarray,
    pooled: np.ndarray,
    strengths: np.ndarray,
    shares: np.ndarray,
    messages: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Replace each message by what its source's other votes and its level predict.

    The level counts as `strengths[a]` votes of each class, with probability `shares[source, a]`.
    Returns the log likelihoods of the strengths, and the counts of true class by label.
    """
    n_classes, n_strengths = cavities.shape[1], len(strengths)
    counts, sizes = np.zeros((n_classes, n_classes)), np.empty(n_classes)
    all_counts, fits = np.zeros((n_classes, n_classes)), np.zeros((len(starts) - 1, n_strengths))
    chances, product = np.empty(n_strengths), np.empty(n_strengths)
    for source in range(len(starts) - 1):
        first, last = starts[source], starts[source + 1]
        sizes[:], product[:] = 0.0, 1.0
        for vote in range(first, last):
            counts[labels[vote]] = 0.0
        for vote in range(first, last):
            scale = counted[vote] / _chance(cavities, messages, vote)
            for c in range(n_classes):
                part = scale * cavities[vote, c] * messages[vote, c]
                counts[labels[vote], c] += part
                all_counts[c, labels[vote]] += part
                sizes[c] += part
        for vote in range(first, last):
            label, scale = labels[vote], counted[vote] / _chance(cavities, messages, vote)
            chances[:] = 0.0
            for c in range(n_classes):
                part = scale * cavities[vote, c] * messages[vote, c]
                count, size = max(counts[label, c] - part, 0.0), max(sizes[c] - part, 0.0)
                usual = expected[vote, 0] * (c == label) + expected[vote, 1] * pooled[c, label]
                usual, message = max(usual + expected[vote, 2], 1e-7), 0.0
                for a in range(n_strengths):
                    chance = (count + strengths[a] * usual) / (size + strengths[a])
                    chances[a] += cavities[vote, c] * chance
                    message += shares[source, a] * chance
                messages[vote, c] = message
            for a in range(n_strengths):
                product[a] *= chances[a] if counted[vote] else 1.0
                if (last - vote) % _RUN == 1:
                    fits[source, a] += np.log(product[a])
                    product[a] = 1.0
    return fits, all_counts


@kernel
def _chance(cavities: np.ndarray, messages: np.ndarray, vote: int) -> float:
    total = 0.0
    for c in range(cavities.shape[1]):
        total += cavities[vote, c] * messages[vote, c]
    return total
