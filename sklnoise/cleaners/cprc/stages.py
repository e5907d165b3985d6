"""The stages of a fit. `memory` keeps each, so a grid repeats only what its parameters change."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import joblib
import numpy as np
from sklearn.utils.validation import check_memory

from sklnoise._core.labels import Labels
from sklnoise.cleaners.cprc.correction import Correction, choose_radius, correct, find_anchors
from sklnoise.cleaners.cprc.curves import Curve, PublishedCurve, fit_curve
from sklnoise.cleaners.cprc.graph import Graph, Search, build_graph
from sklnoise.cleaners.cprc.safeguards import Safeguards, build_safeguards


class Loop(NamedTuple):
    """The parameters that the loop depends on: all but `beta2`."""

    alpha1: int
    alpha2: float
    beta1: float
    radius: float | str
    curve: str | Curve


class Outcome(NamedTuple):
    """What the loop found, and what it ran with."""

    correction: Correction
    anchors: np.ndarray
    radius: float
    curve: Curve
    diameter: float


class Stages:
    """One table's graph, safeguards and loop. None is made, or fetched, until it is needed."""

    def __init__(
        self, X: Any, given: Labels, search: Search, guarded: bool, memory: Any, n_jobs: int | None
    ) -> None:
        self.X, self.given, self.search = X, given, search
        self.guarded, self.n_jobs, self._memory = guarded, n_jobs, check_memory(memory)
        table = X, given, search, guarded  # hashed once, for all the stages
        self._key = None if memory is None else joblib.hash(table, hash_name="sha1")

    @cached_property
    def graph(self) -> Graph:
        return self._fetch(_search)

    @cached_property
    def safeguards(self) -> Safeguards | None:
        return self._fetch(_judge) if self.guarded else None

    def run(self, loop: Loop) -> Outcome:
        """Find the anchors, and correct outwards from them."""
        if callable(loop.curve):  # it may not be picklable
            return _spread(None, self, loop)
        return self._fetch(_spread, loop)

    def _fetch(self, stage: Callable[..., Any], *parameters: Any) -> Any:
        return self._memory.cache(stage, ignore=["table"])(self._key, self, *parameters)


def _search(key: str | None, table: Stages) -> Graph:
    labels = table.given.codes if table.guarded else None
    return build_graph(table.X, labels, table.search, table.n_jobs)


def _judge(key: str | None, table: Stages) -> Safeguards:
    is_cosine = table.search.metric == "cosine"
    return build_safeguards(table.graph, table.given, table.X.shape[1], is_cosine, table.n_jobs)


def _spread(key: str | None, table: Stages, loop: Loop) -> Outcome:
    graph, labels, allowed = table.graph, table.given.codes, None
    radius = choose_radius(graph, loop.alpha1) if loop.radius == "auto" else float(loop.radius)
    if callable(loop.curve):
        curve = loop.curve
    else:
        curve = (
            fit_curve(graph, labels) if loop.curve == "fitted" else PublishedCurve(graph.diameter)
        )
    anchors = find_anchors(graph, labels, radius, loop.alpha1, loop.alpha2)
    if table.safeguards is not None:
        anchors, allowed = anchors | table.safeguards.seeds(loop.beta1), table.safeguards.rivals
    correction = correct(graph, labels, anchors, radius, curve, loop.beta1, allowed, table.n_jobs)
    return Outcome(correction, anchors, radius, curve, graph.diameter)
