"""Look for a column or period in which labels depart from what the other columns predict.

Models that see such a column learn its errors as the truth, so it is judged by models that do not.
"""

import shlex
import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from sklnoise._core.data import Answers, Result
from sklnoise._core.data.classes import Classes
from sklnoise._core.data.features import ReadingWarning
from sklnoise._core.data.sources import Sources
from sklnoise._core.encoding import Column, Table, Text, is_table, read_table
from sklnoise._core.errors import NoFeaturesError
from sklnoise._core.wording import listed
from sklnoise._noise.sources.lone import LoneVotes
from sklnoise._noise.sources.summary import Source, usual_rate
from sklnoise.cleaners.default import LabelCleaner

_MAX_ROWS = 5000
_MAX_COLUMNS = 32
_MIN_ROWS_PER_VALUE = 20
_N_CONFIRMED = 2
_LEAST_EXCESS = 0.1
"""Nobody named the column, so it must show more than a named one."""


class PossibleSource(NamedTuple):
    """A column that may mark wrong labels, or a true difference: the table cannot tell which.

    Attributes
    ----------
    column : object
        Its name.
    values : list
        The values or periods in which the labels depart from what the other columns predict,
        worst first. None stands for a blank.
    """

    column: Any
    values: list[Any]

    @property
    def option(self) -> str:
        """The command's option that names it as the source."""
        return f"--source {shlex.quote(str(self.column))}"

    def remark(self) -> str:
        """Say what was seen, and what to do about it."""
        values = listed(["blank" if value is None else repr(value) for value in self.values], 3)
        return (
            f"Where {self.column!r} is {values}, the labels depart from what the other columns "
            "predict. That may be a true difference, so nothing was changed for it. If the column "
            f"says where the labels came from, set sources={self.column!r} ({self.option})."
        )


def find_possible_sources(cleaner: Any) -> list[PossibleSource]:
    """Search the table of a fitted cleaner that could have been told the sources, and was not."""
    features, target, facts = cleaner._features_, cleaner.target_, cleaner._rows_
    could_be_told = target.kind == Classes.kind and has_fit_parameter(cleaner, "sources")
    if not could_be_told or facts.sources or not (features.encoder and is_table(features.given)):
        return []
    rows = np.flatnonzero(facts.weights)
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:_MAX_ROWS])
    table = read_table(features.given).take(rows)
    table = table.select([at for at, n in enumerate(table.names) if n not in features.label_copies])
    codes = np.unique(target.codes[rows], return_inverse=True)[1]
    groups = None if facts.groups is None else facts.groups[rows]
    candidates = _candidates(table)
    if not candidates or not codes.any() or (groups is not None and not np.ptp(groups)):
        return []

    def judge(left_out: list[int], sources: Column | None = None) -> LabelCleaner | None:
        rest = table.select([at for at in range(len(table.names)) if at not in left_out])
        with warnings.catch_warnings(action="ignore", category=ReadingWarning):
            try:
                return LabelCleaner(verbose=False).fit(rest, codes, groups=groups, sources=sources)
            except NoFeaturesError:
                return None

    # One fit screens many columns. Half must stay in, to predict the labels.
    n_parts = 1 if 2 * len(candidates) <= len(table.names) else 2
    suspicion: dict[int, float] = {}
    for part in (list(candidates)[start::n_parts] for start in range(n_parts)):
        if part and (screen := judge(part)):
            suspicion |= {at: _suspicion(candidates[at], codes, screen.result_) for at in part}
    found = []
    for at in sorted(suspicion, key=lambda at: -suspicion[at])[:_N_CONFIRMED]:
        told = judge([at], table.columns[at]) if suspicion[at] else None
        if told and (values := _far_worse(told.sources_)):
            found.append(PossibleSource(table.names[at], values))
    return found


def _candidates(table: Table) -> dict[int, Sources]:
    """Return the columns of names, dates or codes in which most rows share their value."""
    named = [at for at, column in enumerate(table.columns) if _is_text_or_date(column)]
    coded = [at for at, column in enumerate(table.columns) if _is_whole_numbers(column)]
    candidates = {}
    for at in named + coded * (len(coded) <= _MAX_COLUMNS):  # more are pixels or counts
        sources = Sources.of(table.columns[at])
        sizes = np.bincount(sources.codes)
        common = sizes[sizes >= _MIN_ROWS_PER_VALUE]
        if len(common) > 1 and 2 * common.sum() > table.n_rows:
            candidates[at] = sources
    return candidates


def _is_text_or_date(column: Column) -> bool:
    return isinstance(column, Text) or column.dtype.kind == "M"


def _is_whole_numbers(column: Column) -> bool:
    if isinstance(column, Text) or column.dtype.kind not in "biuf":
        return False
    return not (np.nan_to_num(column) % 1).any()


def _suspicion(sources: Sources, codes: np.ndarray, result: Result) -> float:
    """Return the errors that the suspect values seem to hold; zero if there are none."""
    everyone = np.ones(len(codes), dtype=bool)
    lone = LoneVotes.of(sources.codes, codes, everyone, Answers(~everyone, codes))
    suspects = lone.suspects(result)
    return float(lone.rate(result).means * suspects @ lone.sizes) if suspects.any() else 0.0


def _far_worse(sources: list[Source]) -> list[Any]:
    usual = usual_rate(sources)
    return [s.name for s in sources if s.stands_out and s.interval[0] > usual + _LEAST_EXCESS]
