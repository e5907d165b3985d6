"""Draw a stratified sample from partitions that no machine could hold together."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

import dask
import numpy as np
import pandas as pd
from dask.delayed import Delayed, delayed

from sklnoise._core.errors import InputError
from sklnoise._core.grouping import rows_by_code
from sklnoise._core.labels import check_n_classes, read_labels, read_tags
from sklnoise._core.validation import check_limit
from sklnoise.distributed.columns import Columns

ROWS_OF_A_RARE_CLASS = 50

_EVERY_ROW = None  # the stratum that a table of tags or numbers is mainly sampled from
_MOST_GROUP_OVERSHOOT = 5

Counts = dict[Hashable, int]


def draw_sample(
    partitions: list[Delayed], columns: Columns, sample_rows: int, seed: int
) -> list[Delayed]:
    """Return the sampled rows of each partition.

    Each class gets its share of `sample_rows`, and a rare class or tag gets some more. Every
    answered row is added. The draw depends on the order of the rows, but not on where the
    partitions are cut.
    """
    counts = dask.compute(*(delayed(_count)(p, columns) for p in partitions))
    totals: Counter[Hashable] = Counter()
    for each in counts:
        totals.update(each)
    quotas = _quotas(totals, sample_rows, columns)
    if columns.groups is not None:
        return _draw_groups(partitions, columns, totals, quotas, seed)

    rng = np.random.default_rng(seed)
    ranks: list[dict[Hashable, np.ndarray]] = [{} for _ in partitions]
    for stratum, quota in quotas.items():
        chosen = np.sort(rng.choice(totals[stratum], quota, replace=False))
        starts = np.cumsum([0, *(each.get(stratum, 0) for each in counts)])
        cuts = np.searchsorted(chosen, starts)
        for index in np.flatnonzero(np.diff(cuts)):
            ranks[index][stratum] = chosen[cuts[index] : cuts[index + 1]] - starts[index]
    return [
        delayed(_rows_at_ranks)(partition, columns, delayed(wanted, traverse=False))
        for partition, wanted in zip(partitions, ranks, strict=True)
    ]


def fingerprints(frame: pd.DataFrame) -> np.ndarray:
    """Hash each row, whatever the other rows are: pandas hashes 1 as 1.0 beside a missing value."""
    steady = {}
    for position, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in "biuf":
            steady[position] = column.to_numpy(np.float64, na_value=np.nan)
        elif column.dtype.kind in "mM":
            steady[position] = column.array
        else:  # through objects, because pandas 2 cannot cast a column of lists
            steady[position] = column.astype(object).astype(str).array
    return pd.util.hash_pandas_object(pd.DataFrame(steady), index=False).to_numpy()


def _strata(frame: pd.DataFrame, columns: Columns) -> dict[Hashable, np.ndarray]:
    """Return the positions of the rows of each class, or of each tag and of all rows."""
    if not len(frame):
        return {}
    if columns.is_multilabel:
        present = read_tags(columns.y(frame), len(frame)).present
        tags = enumerate(map(np.flatnonzero, present.T))
        return dict([(_EVERY_ROW, np.arange(len(frame))), *tags])
    if columns.kind == "numbers":
        return {_EVERY_ROW: np.arange(len(frame))}
    if columns.kind == "ordered":  # a grade may have a fraction
        codes, classes = pd.factorize(columns.y(frame))
    else:
        codes, classes = read_labels(columns.y(frame), len(frame), min_classes=1)
    check_n_classes(len(classes))
    return dict(zip(classes.tolist(), rows_by_code(codes), strict=True))


def _count(frame: pd.DataFrame, columns: Columns) -> Counts:
    return {stratum: len(rows) for stratum, rows in _strata(frame, columns).items()}


def _quotas(totals: Counts, sample_rows: int, columns: Columns) -> Counts:
    """Return how many rows to draw from each stratum."""
    if not totals:
        raise InputError("The table has no rows with a label.")
    n_rows = totals[_EVERY_ROW] if columns.is_multilabel else sum(totals.values())
    check_n_classes(len(totals) - columns.is_multilabel)
    quotas = {}
    for stratum in sorted(totals, key=str):
        share = round(totals[stratum] * min(1.0, sample_rows / n_rows))
        least = min(totals[stratum], ROWS_OF_A_RARE_CLASS)
        covered = columns.is_multilabel and stratum is not _EVERY_ROW and share >= least
        quotas[stratum] = 0 if covered else max(share, least)
    return quotas


def _rows_at_ranks(
    frame: pd.DataFrame, columns: Columns, ranks: dict[Hashable, Any]
) -> pd.DataFrame:
    strata = _strata(frame, columns)
    chosen = [strata[stratum][wanted] for stratum, wanted in ranks.items()]
    answered = np.flatnonzero(columns.answered(frame).any(axis=1))
    return frame.take(np.unique(np.concatenate([answered, *chosen])))


def _draw_groups(
    partitions: list[Delayed], columns: Columns, totals: Counts, quotas: Counts, seed: int
) -> list[Delayed]:
    """Draw whole groups, so that no sampled row can vouch for a checked one of its group."""
    shares = {stratum: quota / totals[stratum] for stratum, quota in quotas.items() if quota}
    offers = dask.compute(*(delayed(_offer_groups)(p, columns, shares, seed) for p in partitions))
    lowest: dict[Hashable, float] = {}
    for _, firsts in offers:
        for stratum, ticket in firsts.items():
            lowest[stratum] = min(ticket, lowest.get(stratum, ticket))
    winners = delayed(np.unique(np.concatenate([[*lowest.values()], *(o[0] for o in offers)])))
    sample = [delayed(_rows_of_groups)(p, columns, winners, seed) for p in partitions]
    check_limit(
        "rows in a sample of whole groups",
        sum(dask.compute(*map(delayed(len), sample))),
        _MOST_GROUP_OVERSHOOT * sum(quotas.values()),
        "The groups are too large to sample: raise sample_rows, or use finer groups.",
    )
    return sample


def _tickets(frame: pd.DataFrame, columns: Columns, seed: int) -> np.ndarray:
    """Give each group a random number below 1, the same in every partition; a blank is no group."""
    hashes = fingerprints(frame[[columns.groups]]).copy()
    is_alone = frame[columns.groups].isna().to_numpy()
    hashes[is_alone] = fingerprints(frame[is_alone][columns.used])
    return pd.util.hash_array(hashes ^ np.uint64(seed)) / 2.0**64


def _offer_groups(
    frame: pd.DataFrame, columns: Columns, shares: dict[Hashable, float], seed: int
) -> tuple[np.ndarray, dict[Hashable, float]]:
    """Return the winning tickets, and each stratum's lowest in case none of its groups wins."""
    tickets, lowest = _tickets(frame, columns, seed), {}
    wins = columns.answered(frame).sum(axis=1) > 0
    for stratum, rows in _strata(frame, columns).items():
        if len(rows):
            wins[rows] |= tickets[rows] < shares.get(stratum, 0.0)
            lowest[stratum] = tickets[rows].min()
    return np.unique(tickets[wins]), lowest


def _rows_of_groups(
    frame: pd.DataFrame, columns: Columns, winners: np.ndarray, seed: int
) -> pd.DataFrame:
    return frame[np.isin(_tickets(frame, columns, seed), winners)]
