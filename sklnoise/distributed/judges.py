"""Fit a cleaner on partitions, and get back something that judges any one of them."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd
from dask.dataframe.dispatch import concat
from dask.delayed import Delayed, delayed
from sklearn.base import clone
from sklearn.utils import Bunch

from sklnoise._core.actions import HARD_ACTIONS, WEIGHT_COLUMN
from sklnoise._core.errors import InputError
from sklnoise._core.seeding import draw_seed, seeded_clone
from sklnoise._core.threads import row_blocks
from sklnoise._core.validation import check_choice, check_number
from sklnoise.cleaners.pmlni import PMLNI, fit_partitions
from sklnoise.cleaners.pmlni.partitions import judge_unseen
from sklnoise.distributed.columns import Columns
from sklnoise.distributed.sampling import draw_sample, fingerprints
from sklnoise.distributed.verdict import Verdict

SAMPLE_ROWS = 100_000

_BLOCK_CELLS = 2_000_000  # rows x (features + classes) judged at once


class Judge:
    """Gives the verdict on a partition. `check(X, y)` returns labels, a mask and scores."""

    def __init__(self, cleaner: Any, columns: Columns, check: Callable[..., Bunch]) -> None:
        self.cleaner, self.columns, self.check = cleaner, columns, check

    def __call__(self, frame: pd.DataFrame) -> Verdict:
        labelled = self.columns.labelled(frame)
        frame = frame[labelled]
        verdict = Verdict.unflagged(self.cleaner.action, labelled, frame, self.columns)
        rows = self._recall(frame, verdict)
        width = len(self.columns.features) + len(getattr(self.cleaner, "classes_", ()))
        X = self.columns.X(frame)
        for block in row_blocks(len(rows), _BLOCK_CELLS // width):
            result = self.check(X.take(rows[block]), verdict.given[rows[block]])
            verdict.fill(rows[block], result.labels, result.noise_mask, result.noise_score)
        return verdict

    def _recall(self, frame: pd.DataFrame, verdict: Verdict) -> np.ndarray:
        """Fill in what the fit already knows, and return the rows that are left to check."""
        return np.arange(len(frame))


class SampleJudge(Judge):
    """Fits on a sample. Its rows get the fit's own out-of-sample verdict, and others are checked.

    Sampled rows are known by their content, since Dask may cut or order a frame differently each
    time that it computes it.
    """

    def __init__(self, cleaner: Any, columns: Columns, *parts: pd.DataFrame) -> None:
        sample = concat([part for part in parts if len(part)])
        facts = {} if columns.groups is None else {"groups": sample[columns.groups].to_numpy()}
        if columns.reviewed:
            facts["reviewed"] = columns.answers(sample)
        y = sample[columns.targets[0]] if columns.kind == "ordered" else columns.y(sample)
        cleaner = clone(cleaner).fit(columns.X(sample), y, **facts)
        cleaner.sample_index_ = sample.index
        if columns.reviewed:
            _check_answers_fit(cleaner.labels_, columns.y(sample).dtype)
        if isinstance(cleaner, PMLNI):
            super().__init__(cleaner, columns, partial(judge_unseen, cleaner))
        else:
            super().__init__(cleaner, columns, partial(cleaner.check, adapt=False))

        # Of identical rows the least suspect speaks for all, so that no class is emptied.
        doubt = (cleaner.noise_mask_ + cleaner.noise_score_).reshape(len(sample), -1).sum(axis=1)
        order = doubt.argsort(kind="stable")
        prints = np.concatenate([fingerprints(part[columns.used]) for part in parts])
        self._prints, first = np.unique(prints[order], return_index=True)
        self._sample_rows = order[first]

    def _recall(self, frame: pd.DataFrame, verdict: Verdict) -> np.ndarray:
        prints = fingerprints(frame[self.columns.used])
        nearest = np.searchsorted(self._prints[:-1], prints)
        known = self._prints[nearest] == prints
        rows, fit = self._sample_rows[nearest[known]], self.cleaner
        verdict.fill(known, fit.labels_[rows], fit.noise_mask_[rows], fit.noise_score_[rows])
        return np.flatnonzero(~known)


def _check_answers_fit(labels: np.ndarray, dtype: np.dtype) -> None:
    """One partition cannot widen a column's type for the others."""
    try:
        fits = bool((labels.astype(dtype) == labels).all())
    except ValueError:
        fits = False
    if not fits:
        raise InputError(
            f"An answer cannot be stored in the target's type, {dtype}. Correct the answer, or "
            "give the target a wider type."
        )


def check_cleaner(cleaner: Any, names: list[Any]) -> Any:
    """Return an unfitted copy of the cleaner, or refuse it before any row is read."""
    if not (isinstance(cleaner, PMLNI) or hasattr(cleaner, "check")):
        raise TypeError(
            f"{type(cleaner).__name__} needs all the rows on one machine. Use LabelCleaner, "
            "RegressionCleaner or PMLNI on a partitioned table."
        )
    check_choice("action", cleaner.action, ("auto", *HARD_ACTIONS))
    if cleaner.action == "weight" and WEIGHT_COLUMN in names:
        raise InputError(
            f"action='weight' adds a column {WEIGHT_COLUMN!r}: rename the table's own."
        )
    return clone(cleaner)


def fit_judge(
    cleaner: Any, partitions: list[Delayed], columns: Columns, sample_rows: int, random_state: Any
) -> tuple[Delayed, Any]:
    """Return the judge, held by the cluster, and a local copy of its fitted cleaner."""
    check_number("sample_rows", sample_rows, 1, integer=True)
    partitions = [delayed(_labelled_rows)(partition, columns) for partition in partitions]
    if isinstance(cleaner, PMLNI) and columns.groups is not None:
        raise InputError("PMLNI takes no groups. Leave them out, or use LabelCleaner.")
    if isinstance(cleaner, PMLNI) and not columns.reviewed:
        check = fit_partitions(cleaner, lambda statistic: _total(statistic, partitions, columns))
        if all(isinstance(name, str) for name in columns.features):
            cleaner.feature_names_in_ = np.array(columns.features, dtype=object)
        return delayed(Judge(cleaner, columns, check), traverse=False), cleaner

    seed = draw_seed(random_state)
    # If the worker that holds the fit is lost, Dask fits again, and must get the same result.
    cleaner = seeded_clone(cleaner, seed)
    sample = draw_sample(partitions, columns, sample_rows, seed)
    judge = delayed(SampleJudge)(cleaner, columns, *sample).persist()
    return judge, judge.cleaner.compute()


def _labelled_rows(frame: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    return frame[columns.labelled(frame)]


def _total(statistic: Callable[..., Any], partitions: list[Delayed], columns: Columns) -> Any:
    terms = [delayed(_statistic_of)(statistic, partition, columns) for partition in partitions]
    while len(terms) > 1:  # a tree, so that a worker holds only a few terms at a time
        terms = [delayed(_add)(*terms[start : start + 4]) for start in range(0, len(terms), 4)]
    total = terms[0].compute() if terms else None
    if total is None:
        raise InputError("The table has no rows with a label.")
    return total


def _statistic_of(statistic: Callable[..., Any], frame: pd.DataFrame, columns: Columns) -> Any:
    try:
        return statistic(columns.X(frame), columns.y(frame)) if len(frame) else None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            f"On partitions PMLNI takes only numbers with no gaps ({error}). Leave out or encode "
            "the other columns, or use LabelCleaner."
        ) from error


def _add(*terms: Any) -> Any:
    present = [term for term in terms if term is not None]
    return reduce(operator.add, present) if present else None
