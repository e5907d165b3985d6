"""What keeps CPRC from overwriting right labels. None of this is in the paper.

The paper's loop hears only high-confidence rows, so wherever a class has none it is overwritten.
The noise model hears all of a row's neighbours, and tells wrong labels from overlap.
"""

from typing import Any, NamedTuple

import numpy as np

from sklnoise._core.data import Result
from sklnoise._core.labels import Labels
from sklnoise._noise.scores import judge_scores
from sklnoise.cleaners.cprc.distance import fills_its_space
from sklnoise.cleaners.cprc.graph import Graph, Search, build_graph
from sklnoise.cleaners.cprc.votes import neighbour_votes

_LONG_ROWS = 20_000


class Safeguards(NamedTuple):
    """The noise model's view of a table, which depends on none of CPRC's thresholds."""

    posteriors: Result
    """It flags nothing yet."""
    rivals: np.ndarray
    """The likeliest other class of each row: the only one that it may take."""

    def seeds(self, beta1: float) -> np.ndarray:
        """Mark the rows whose label is right with a probability above `beta1`."""
        return 1 - self.posteriors.score > beta1


def build_safeguards(
    X: Any, given: Labels, search: Search, n_jobs: int | None
) -> tuple[Graph, Safeguards]:
    """Search the rows, and judge each label by the votes around it."""
    graph = build_graph(X, given.codes, search, n_jobs)
    # In a long, narrow table a second hop would take as long as the search.
    relay = X.shape[0] <= _LONG_ROWS or not fills_its_space(*X.shape)
    # The votes need lengths, and a cosine distance is half of a squared one.
    lengths = graph._replace(distances=graph.distances**0.5) if search.metric == "cosine" else graph
    votes = neighbour_votes(lengths, given.codes, len(given.classes), relay, n_jobs)
    posteriors = judge_scores(votes, given.codes, names=given.classes.tolist())
    others = np.array(posteriors.proba, dtype=np.float32)
    others[np.arange(len(others)), given.codes] = -1
    return graph, Safeguards(posteriors, others.argmax(axis=1).astype(np.int32))
