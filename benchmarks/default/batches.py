"""What `check` does to a batch, after a fit on the clean other half of each table."""

import warnings
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from sklearn.feature_selection import f_classif

from benchmarks.harness import publish
from benchmarks.tables.cases import folder_tables, plant
from benchmarks.tables.training import cut
from sklnoise import LabelCleaner

Batch = tuple[str, np.ndarray, np.ndarray, np.ndarray]


def batches(X: np.ndarray, true: np.ndarray) -> Iterator[Batch]:
    """Yield each fault's name, features, given labels and true ones."""
    yield "nothing", X, true, true
    for noise in "uniform 10%", "uniform 30%", "pair 20%":
        yield f"wrong labels, {noise}", X, plant(X, true, noise, 0), true
    rarer = true != np.bincount(true).argmax()
    yield "no row of the commonest class", X[rarer], true[rarer], true[rarer]
    best = np.nanargmax(f_classif(X, true)[0])
    column = X[:, best]
    faults = {"times 2.54": column * 2.54, "missing": column * np.nan}
    for name, cells in (faults | {"out of step by a row": np.roll(column, 1)}).items():
        broken = X.copy()
        broken[:, best] = cells
        yield f"its best column {name}", broken, true, true


def main() -> None:
    """Publish the means over the tables."""
    warnings.simplefilter("ignore")
    results = defaultdict(list)
    for _, X, y in folder_tables():
        X, y = cut(X, y, 4000, 0)
        half = len(y) // 2
        cleaner = LabelCleaner().fit(X[:half], y[:half])
        for fault, batch, given, true in batches(X[half:], y[half:]):
            found = cleaner.check(batch, given)
            before, left = (100 * np.mean(each != true) for each in (given, found.labels))
            results[fault].append((before, left, left > before + 1, bool(found.changed_columns)))
    rows = [
        {
            "The batch has": fault,
            "Wrong before, %": np.mean(values, axis=0)[0].round(1),
            "Left, %": np.mean(values, axis=0)[1].round(2),
            "A point worse": f"{sum(each[2] for each in values)} of {len(values)}",
            "A column named": sum(each[3] for each in values),
        }
        for fault, values in results.items()
    ]
    publish("default-batches", rows)


if __name__ == "__main__":
    main()
