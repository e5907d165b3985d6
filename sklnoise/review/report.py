"""The result of an audit."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from sklnoise._core.encoding import Table
from sklnoise._core.encoding.parsing import parse_numbers
from sklnoise._core.reasons import Explainer, Explanation
from sklnoise._core.validation import check_number
from sklnoise._core.wording import listed, plural
from sklnoise._noise.sources.summary import Source, complement
from sklnoise.review.evidence import Evidence
from sklnoise.review.findings import Conflict, Suspect, count_changes
from sklnoise.review.page import MAX_REPORT_COLUMNS, charts, render_report
from sklnoise.review.page.cases import Case, Cells, lay_out
from sklnoise.review.ranking import Ranking, name_rows
from sklnoise.review.source_search import PossibleSource, find_possible_sources
from sklnoise.review.verdict import ROUND, Estimate, next_step, write_verdict

_MIN_TO_REVIEW = 20
_MAX_ON_PAGE = 200
_N_SOURCES_PRINTED = 8


class AuditReport:
    """What :func:`~sklnoise.audit` found. Print it for a summary; a notebook shows its page.

    After a review it describes the table with the answers applied.

    Attributes
    ----------
    verdict : str
        How far to trust the suspects, in plain words.
    conclusive : bool or None
        False if wrong labels cannot be told from overlapping classes; None if the cleaner does
        not test that.
    estimate : Estimate
        The share of wrong labels with its interval, what a review has found, and what is left.
    suspects : list of Suspect
        The flagged labels, the most suspect first.
    classes : list of ClassNoise
        The noise in each class or tag, the noisiest first.
    confusions : list of Confusion
        Pairs of a given and a suggested label, the commonest first.
    sources : list of Source
        The error rate of each source or annotator, worst first.
    possible_sources : list of PossibleSource
        If no sources were named: the columns that look like them. They are sought on first use.
    conflicts : list of Conflict
        Rows with the same features and different labels.
    spellings : dict
        For each label that is written in several ways, the count of each. They count as one label.
    ignored_columns : dict
        The reason for which each unused column was left out.
    notes : list of str
        Anything unexpected in how the table was read.
    n_rows, n_blank, n_flagged : int
        All rows; those with no label, which are not judged; and the flagged labels.
    noise_mask, noise_score : ndarray of shape (n_rows,) or (n_rows, n_tags)
        The cleaner's flags and scores for every input row; False and NaN where the label is blank.
    cleaner : estimator
        The cleaner, fitted on the rows that have a label.
    """

    def __init__(
        self,
        cleaner: Any,
        *,
        index: Sequence[Any],
        shown: Table | None = None,
        backend: Any = None,
        notes: Sequence[str] = (),
        n_dropped: int = 0,
    ) -> None:
        target, result = cleaner.target_, cleaner.result_
        evidence = Evidence.of(cleaner._features_, target.rows)
        self.cleaner, self.evidence, self.target, self.index = cleaner, evidence, target, index
        self._cells, self._backend = Cells(shown, evidence), backend
        self.n_rows, self.n_dropped = len(index), n_dropped
        self.n_blank = len(index) - len(target.rows) - n_dropped
        self.conclusive = result.conclusive
        self.method = type(getattr(cleaner, "fitted", cleaner)).__name__
        self.spellings, self.ignored_columns = target.spellings, evidence.ignored_columns
        self.notes = [*notes, *target.notes]
        self.notes += [f"Column {name!r}: {note}." for name, note in evidence.notes.items()]

        self._explainer = Explainer(cleaner._features_, target, result)
        self._current = replace(target, codes=self._explainer.codes)
        self._ranking = ranking = Ranking(self._explainer, target, result, index)
        self.n_flagged = int(ranking.flagged.sum())
        self.noise_mask = target.spread(ranking.flagged, False)
        self.noise_score = target.spread(ranking.score, np.nan)
        self.classes, self.confusions = count_changes(self._current, ranking.suggested_codes())
        self.sources = [Source(*complement(each)) for each in getattr(cleaner, "annotators_", ())]
        self.source_noun = "annotator" if self.sources else "source"
        self.sources += getattr(cleaner, "sources_", ())
        self.estimate = Estimate.of(cleaner)
        self.verdict = write_verdict(cleaner, self.estimate, ranking.score[ranking.flagged])

    @cached_property
    def suspects(self) -> list[Suspect]:
        return self.ranked(self.n_flagged)

    @cached_property
    def conflicts(self) -> list[Conflict]:
        if not len(self.target.names):  # rows that are alike may well differ in an amount
            return []
        return [
            Conflict(
                name_rows(self.index, self.target.rows[rows]),
                tuple(map(self._current.label_of, rows)),
            )
            for rows in self.evidence.conflicting_twins(self._current.codes)
        ]

    @cached_property
    def possible_sources(self) -> list[PossibleSource]:
        return find_possible_sources(self.cleaner)

    @property
    def n_to_review(self) -> int:
        """All the flagged labels, topped up to 20 with the next most doubtful."""
        return max(self.n_flagged, _MIN_TO_REVIEW)

    def ranked(self, top: int) -> list[Suspect]:
        """Return the `top` most suspect labels: the flagged ones, then any others."""
        check_number("top", top, 0, integer=True)
        return self._ranking.top(top)

    def to_review(self, n: int = ROUND) -> list[Suspect]:
        """Return the labels of the `n` rows most worth checking, as the cleaner's `to_review`.

        With tags, a row gives each of its flagged tags, or else its most doubtful one.
        """
        return self._ranking.in_question(self.cleaner.to_review(n))

    def explain(self, suspects: Sequence[Suspect]) -> list[Explanation]:
        """Return the case for and against each of these suspects."""
        return self._explainer.explain(self._ranking.cells_of(suspects))

    def source_of(self, suspect: Suspect) -> Source | None:
        """Return the source of a suspect's label, if the sources were rated."""
        if not hasattr(self.cleaner, "sources_"):
            return None
        codes, names, _ = self.cleaner._rows_.sources
        name = names[codes[self.target.rows.searchsorted(suspect.position)]]
        return next(source for source in self.sources if source.name == name)

    def next_step(self, command: str | None = None, sheet: str = "review.csv") -> tuple[str, str]:
        """Return what to do next, and the code for it; or the command, given its arguments."""
        return next_step(self.cleaner, self.estimate, command, sheet)

    def to_frame(self, top: int | None = None) -> Any:
        """Return the suspects as a DataFrame, of the library that the input came from.

        Parameters
        ----------
        top : int, default=None
            Return this many of the most suspect labels, flagged or not. None returns the flagged.

        Returns
        -------
        DataFrame
            The columns `row`, `tag` (for tags only), `given`, `suggested`, `probability`,
            `flagged`, `similar` and `remark` (for numbers and grades only), as in `Suspect`. A
            pandas result has the original index.
        """
        backend: Any = self._backend or next(filter(find_spec, ("pandas", "polars")), None)
        if backend is None:
            raise ImportError("to_frame needs pandas or polars: pip install pandas")
        suspects = self.suspects if top is None else self.ranked(top)
        records = list(map(self._as_record, suspects))
        columns = {name: [record[name] for record in records] for name in self._record_fields()}
        frame = nw.from_dict(columns, backend=backend).to_native()
        if nw.dependencies.is_pandas_dataframe(frame):
            positions = [suspect.position for suspect in suspects]
            frame.index = np.take(self.index, positions) if self._backend else positions
        return frame

    def to_dict(self, top: int | None = None) -> dict[str, Any]:
        """Return the findings as dicts and lists. `top` is as in `to_frame`."""
        plain = ("n_rows", "n_blank", "n_flagged", "conclusive", "verdict")
        suspects = self.suspects if top is None else self.ranked(top)
        return {
            "method": self.method,
            "kind": self.target.kind,
            **{name: getattr(self, name) for name in plain},
            "estimate": self.estimate._asdict(),
            "suspects": list(map(self._as_record, suspects)),
            "classes": [each._asdict() for each in self.classes],
            "confusions": [each._asdict() for each in self.confusions],
            "sources": [each._asdict() for each in self.sources],
            "possible_sources": [each._asdict() for each in self.possible_sources],
            "conflicts": [each._asdict() for each in self.conflicts],
            **{name: getattr(self, name) for name in ("spellings", "ignored_columns", "notes")},
        }

    def to_html(
        self,
        path: str | PathLike[str] | None = None,
        *,
        title: str = "",
        top: int | None = None,
        command: str | None = None,
        sheet: str = "review.csv",
    ) -> str | None:
        """Write one self-contained page to `path`, or return it if there is no path.

        Parameters
        ----------
        path : str or path, default=None
            The file to write.
        title : str, default=""
            What to call the table.
        top : int, default=None
            List this many suspects, flagged or not. None lists the flagged, up to 200 and 4 MB.
        command, sheet : str, default=None and "review.csv"
            The arguments that name a file and its target, and its review sheet. With `command`
            the next step is given for the command line.
        """
        n_listed = min(self.n_to_review, _MAX_ON_PAGE) if top is None else top
        check_number("top", n_listed, 0, integer=True)
        suspects = self._ranking.top(n_listed, with_similar=False)  # the explanations have those
        page = render_report(
            self._cases(suspects, MAX_REPORT_COLUMNS),
            may_cut=top is None,
            report=self,
            title=title,
            step=self.next_step(command, sheet),
            histogram=charts.score_histogram(self._ranking.score, self._ranking.flagged),
            grid=charts.confusion_grid(self.classes, self.confusions),
            map=charts.row_map(self._explainer.scaled, self._ranking.flagged, self._current),
        )
        if path is None:
            return page
        Path(path).write_text(page, encoding="utf-8")
        return None

    def headline(self) -> str:
        """Return one sentence with the number of flagged labels."""
        judged = plural(self._ranking.flagged.size, self.target.noun)
        return f"{self.n_flagged:,} of {judged} flagged ({self._ranking.flagged.mean():.1%})."

    def remarks(self) -> list[str]:
        """Return a sentence for each finding other than the suspects."""
        remarks = [each.remark() for each in self.possible_sources]
        titles = list(map(str, self.target.titles))
        if not (self.target.has_parts or len(titles) == 2 or np.isnan(parse_numbers(titles)).any()):
            remarks.append(
                f"The target was read as {self.target.kind}. If that is wrong, set kind (--kind) "
                "to classes, ordered or numbers."
            )
        if self.n_dropped:
            remarks.append(f"Dropped in the review: {plural(self.n_dropped, 'row')}.")
        if self.n_blank:
            remarks.append(f"No label, so not judged: {plural(self.n_blank, 'row')}.")
        if self.conflicts:
            n_rows = sum(len(conflict.rows) for conflict in self.conflicts)
            sets = plural(len(self.conflicts), "set")
            remarks.append(f"Identical rows with different labels: {n_rows:,} rows in {sets}.")
        if self.spellings:
            ways = [" = ".join(map(repr, each)) for each in self.spellings.values()]
            remarks.append(f"Spellings counted as one label: {listed(ways)}.")
        if self.ignored_columns:
            columns = [f"{name!r} ({why})" for name, why in self.ignored_columns.items()]
            copies_first = sorted(columns, key=lambda column: not column.endswith("label)"))
            remarks.append(f"Columns left out: {listed(copies_first)}.")
        return remarks + self.notes

    def __repr__(self) -> str:
        lines = [self.headline(), self.verdict]
        if pairs := [f"{a!r} -> {b!r} ({n:,})" for a, b, n in self.confusions[:3]]:
            lines.append(f"Most confused: {listed(pairs)}.")
        wrap = textwrap.TextWrapper(100, subsequent_indent="  ", break_on_hyphens=False)
        return "\n".join([*map(wrap.fill, lines + self.remarks()), *self._source_lines()])

    def _source_lines(self) -> list[str]:
        lines = [f"Wrong labels by {self.source_noun}, with 90% intervals:"] * bool(self.sources)
        for each in self.sources[:_N_SOURCES_PRINTED]:
            name, (low, high) = "(none)" if each.name is None else repr(each.name), each.interval
            usual = f"; most often {each.usual_confusion()}" * bool(each.confusions)
            share = f"{each.error_rate:.1%} ({low:.1%} to {high:.1%})"
            lines.append(f"  {name}: {share} of {plural(each.n_rows, 'row')}{usual}")
        n_more = len(self.sources) - _N_SOURCES_PRINTED
        return lines + [f"  and {n_more:,} more"] * (n_more > 0)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script apart from the notebook's.
        return (
            '<iframe title="Label audit" sandbox="allow-scripts" style="width:100%;height:720px;'
            f'border:0" srcdoc="{html.escape(str(self.to_html()))}"></iframe>'
        )

    def _cases(self, suspects: Sequence[Suspect], max_columns: int) -> list[Case]:
        explanations = self.explain(suspects)
        return lay_out(suspects, explanations, self._cells, self._current, self.index, max_columns)

    def _record_fields(self) -> list[str]:
        fields = ("row", "tag", "given", "suggested", "probability", "flagged", "similar")
        remark = ["remark"] * bool(self.target.remark((0,), self.cleaner.result_))
        return [name for name in fields if name != "tag" or self.target.has_parts] + remark

    def _as_record(self, suspect: Suspect) -> dict[str, Any]:
        record = {name: getattr(suspect, name) for name in self._record_fields()}
        return record | {"similar": list(suspect.similar)}
