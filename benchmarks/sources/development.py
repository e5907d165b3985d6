"""The simulated sources and crowds on which the model was chosen. No published figure uses them.

python -m benchmarks.sources.development [sources] [annotators]
"""

import sys
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.sources.simulation import CROWDS, SOURCES, label_by_crowd, label_by_sources
from benchmarks.tables.training import Table, cut, training_tables
from sklnoise import ConsensusCleaner, LabelCleaner

FLOOR = 0.002


def tables(n_rows: int) -> Iterator[Table]:
    for seed, (name, X, y) in enumerate(training_tables()):
        X, y = cut(X, y, n_rows, seed)
        if len(y) >= 200 and y.max():
            yield name, X, y


def sources() -> Iterator[dict]:
    for seed, (name, X, y) in enumerate(tables(1200)):
        for kind in SOURCES:
            given, who = label_by_sources(X, y, kind, np.random.default_rng([seed, len(kind)]))
            cleaner = LabelCleaner().fit(X, given, sources=who)
            yield {
                "table": name,
                "kind": kind,
                "before": np.mean(given != y),
                "left": np.mean(cleaner.labels_ != y),
                "accused": any(source.stands_out for source in cleaner.sources_),
            }


def annotators() -> Iterator[dict]:
    for seed, (name, X, y) in enumerate(tables(600)):
        for n_answers in (1, 2, 5):
            kind = CROWDS[(seed + n_answers) % len(CROWDS)]
            rng = np.random.default_rng([seed, n_answers])
            cleaner = ConsensusCleaner().fit(X, label_by_crowd(X, y, kind, n_answers, rng))
            yield {
                "table": name,
                "kind": f"{n_answers} answers",
                "before": np.mean(cleaner.target_.codes != y),
                "left": np.mean(cleaner.labels_ != y),
            }


def summary(cases: pd.DataFrame) -> pd.DataFrame:
    """Average each kind; the gain is the geometric mean of the errors before over those left."""
    cases = cases.assign(
        gain=np.log((cases["before"] + FLOOR) / (cases["left"] + FLOOR)),
        worse=cases["left"] > cases["before"] + 0.01,
    )
    means = cases.groupby("kind", sort=False).mean(numeric_only=True)
    return means.assign(gain=np.exp(means["gain"])).round(3)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in (sources, annotators):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            print(summary(pd.DataFrame(part())))
