"""The one way from what a caller passes to the table that a cleaner works on."""

import warnings
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from sklnoise._core.containers import take_rows
from sklnoise._core.data.annotations import Annotations
from sklnoise._core.data.classes import Classes
from sklnoise._core.data.features import (
    Features,
    ReadingWarning,
    count_table_rows,
)
from sklnoise._core.data.inference import infer_kind
from sklnoise._core.data.numbers import Numbers
from sklnoise._core.data.ordered import Ordered
from sklnoise._core.data.rows import Rows, read_rows
from sklnoise._core.data.tags import Tags
from sklnoise._core.data.target import Target, TargetOptions
from sklnoise._core.errors import InputError
from sklnoise._core.labels import require_target
from sklnoise._core.validation import check_choice

KINDS: dict[str, type[Target]] = {
    kind.kind: kind for kind in (Classes, Tags, Numbers, Ordered, Annotations)
}


class LabelledTable(NamedTuple):
    """The rows that have a label."""

    features: Features
    target: Target
    rows: Rows


def read_target(
    y: Any,
    X: Any,
    options: TargetOptions | None = None,
    kinds: Collection[str] = (Classes.kind, Tags.kind),
) -> Target:
    """Read y as one of `kinds`. If it looks like none, the first one says what it needs."""
    if isinstance(y, Target):
        if y.kind not in kinds:
            raise InputError(
                f"The target holds {y.kind}, and this cleaner takes only {' or '.join(kinds)}."
            )
        return y
    require_target(y)
    options = options or TargetOptions()
    check_choice("kind", options.kind, (None, *KINDS))
    kind = options.kind or infer_kind(y, X, options, kinds)
    reader = KINDS[kind if kind in kinds else next(iter(kinds))]
    target = reader.read(y, X, count_table_rows(X), options)
    if not len(target.rows):
        raise InputError("No row has a label. Check that the target is the right column.")
    return target


def read_labelled(
    X: Any,
    y: Any,
    kinds: Collection[str],
    read_features: Callable[[Any, Target], Features],
    options: TargetOptions | None = None,
    **facts: Any,
) -> LabelledTable:
    """Read an estimator's arguments. `y` may be a `Target`, in which some rows have no label."""
    target = read_target(y, X, options, kinds)
    target, rows = read_rows(target, X, y, **facts)
    labelled = X if len(target.rows) == target.n_rows else take_rows(X, target.rows)
    features = read_features(labelled, target)
    if rows.sources is not None:
        features = rows.sources.left_out_of(features)
    target.check_variety()
    for note in target.notes:
        warnings.warn(note, ReadingWarning, stacklevel=2)
    return LabelledTable(features, target, rows)
