"""Find which kind of target a partitioned table has, and so which cleaner it needs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import dask
import pandas as pd
from dask.dataframe.dispatch import concat
from dask.delayed import Delayed, delayed
from sklearn.base import clone

from sklnoise._core.data import TargetOptions
from sklnoise._core.data.inference import infer_kind
from sklnoise._core.data.reading import KINDS
from sklnoise._core.errors import InputError, OptionError
from sklnoise._core.labels import MAX_CLASSES
from sklnoise._core.validation import check_choice
from sklnoise.cleaners.choice import default_cleaner
from sklnoise.distributed.columns import Columns


def settle_kind(
    cleaner: Any, kind: str | None, labels: Sequence[Delayed], columns: Columns
) -> tuple[Any, Columns]:
    """Return the cleaner, and the columns with their kind.

    `labels` are partitions of the target, which are read only if need be. `cleaner` may be None for
    the default, or a function that makes a cleaner for a kind.
    """
    check_choice("kind", kind, (None, *KINDS))
    if kind is not None and (kind == "tags") != columns.is_multilabel:
        raise OptionError(
            f"On partitions, tags are two or more 0/1 columns and any other kind is one column; "
            f"got {kind} in {len(columns.targets)}."
        )
    is_open = cleaner is None or callable(cleaner)
    kinds = KINDS if is_open else getattr(cleaner, "_kinds", ())
    kind = kind or getattr(cleaner, "kind", None)
    if kind is None and not columns.is_multilabel and "ordered" in kinds:
        examples = dask.compute(*(delayed(_examples)(each, columns) for each in labels))
        if not (examples := [each for each in examples if len(each)]):
            raise InputError("The table has no rows with a label.")
        kind = infer_kind(concat(examples), None, TargetOptions(raw=True), kinds)
        kind = kind if kind in kinds else next(iter(kinds))
    kind = kind or ("tags" if columns.is_multilabel else "classes")
    if cleaner is None:
        cleaner = default_cleaner(kind, verbose=False)
    elif callable(cleaner):
        cleaner = cleaner(kind)
    if hasattr(cleaner, "kind"):
        cleaner = clone(cleaner).set_params(kind=kind)
    return cleaner, replace(columns, kind=kind)


def _examples(frame: pd.DataFrame, columns: Columns) -> pd.Series:
    """Return up to two rows of each value, which shows whether values repeat."""
    labels = frame[columns.labelled(frame)][columns.targets[0]].reset_index(drop=True)
    again = labels[labels.duplicated()]
    return pd.concat([each.drop_duplicates().head(MAX_CLASSES + 1) for each in (labels, again)])
