"""What keeps CPRC from overwriting right labels. None of this is in the paper.

The paper's loop hears only high-confidence rows, so wherever a class has none it is overwritten.
The noise model hears all of a row's neighbours, and tells wrong labels from overlap.
"""

from typing import NamedTuple

import numpy as np

from sklnoise._core.data import Result
from sklnoise._core.labels import Labels, check_cells
from sklnoise._noise.scores import judge_scores
from sklnoise._noise.veto import veto
from sklnoise.cleaners.cprc.distance import fills_its_space
from sklnoise.cleaners.cprc.graph import Graph
from sklnoise.cleaners.cprc.pools import MAX_UNPOOLED_CLASSES, N_POOLS, Pools
from sklnoise.cleaners.cprc.votes import neighbour_votes

_LONG_ROWS = 20_000


class Safeguards(NamedTuple):
    """The noise model's view of a table, which depends on none of CPRC's thresholds."""

    posteriors: Result
    """It flags nothing yet. Its classes are the `pools`, if there are any."""
    rivals: np.ndarray
    """The likeliest other class of each row: the only one that it may take."""
    pools: Pools | None = None

    def seeds(self, beta1: float) -> np.ndarray:
        """Mark the rows whose label is right with a probability above `beta1`."""
        return 1 - self.posteriors.score > beta1

    def conclude(self, rejected: np.ndarray, beta2: float) -> Result:
        """Correct those of the labels that the loop `rejected` which the noise model would too."""
        result = veto(self.posteriors, rejected, beta2)
        if self.pools is None:
            return result
        return self.pools.spread(result, self.posteriors.codes, self.rivals)


def build_safeguards(
    graph: Graph, given: Labels, n_features: int, is_cosine: bool, n_jobs: int | None
) -> Safeguards:
    """Judge each label by the votes around it."""
    labels, n_classes = given.codes, len(given.classes)
    # In a long, narrow table a second hop would take as long as the search.
    relay = len(labels) <= _LONG_ROWS or not fills_its_space(len(labels), n_features)
    # The votes need lengths, and a cosine distance is half of a squared one.
    lengths = graph._replace(distances=graph.distances**0.5) if is_cosine else graph
    if n_classes <= MAX_UNPOOLED_CLASSES:
        check_cells(len(labels), n_classes)
        votes = neighbour_votes(lengths, labels, n_classes, relay, n_jobs)
        posteriors = judge_scores(votes, labels, names=given.classes.tolist())
        return Safeguards(posteriors, _rivals(posteriors))
    pools = Pools.deal(graph, labels, n_classes)
    votes = neighbour_votes(lengths, pools.of_class[labels], N_POOLS, relay, n_jobs)
    pooled = pools.spare_rare(judge_scores(votes, pools.given(), names=pools.names(given.classes)))
    return Safeguards(pooled, pools.rivals(_rivals(pooled)), pools)


def _rivals(posteriors: Result) -> np.ndarray:
    others = np.array(posteriors.proba, dtype=np.float32)
    others[np.arange(len(others)), posteriors.codes] = -1
    return others.argmax(axis=1).astype(np.int32)
