"""A suspect with its reasons, and its cells beside those of similar rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sklnoise._core.data import Target
from sklnoise._core.encoding import Table, read_table
from sklnoise._core.encoding.kinds import CONSTANT, EMPTY
from sklnoise._core.encoding.parsing import fold
from sklnoise._core.encoding.table import as_text
from sklnoise._core.reasons import Explanation
from sklnoise._core.reasons.columns import WORD, shorten_fraction
from sklnoise.review.evidence import Evidence
from sklnoise.review.findings import Suspect
from sklnoise.review.ranking import name_rows

_N_BESIDE = 2
_N_PREVIEWED = 3


class Line(NamedTuple):
    """One column's cell in the suspect's row, and in the similar rows."""

    name: Any
    own: str
    others: list[str]
    side: str
    """The label that the cell speaks for: "suggested", "given" or neither."""
    longest_cell: int


class Case(NamedTuple):
    """All that a page shows of one suspect."""

    suspect: Suspect
    explanation: Explanation
    beside: list[tuple[Any, Any, str]]
    """The name, label and side of each similar row."""
    lines: list[Line]
    """The columns that are reasons, and then the others."""
    preview: list[Line]
    n_columns: int
    has_classes: bool
    """If not, each side is the rows whose values are closest to one number."""

    @property
    def longest_cell(self) -> int:
        return max((line.longest_cell for line in self.lines), default=0)

    def marked(self, column: Any, text: str) -> list[tuple[str, str]]:
        """Cut a column's text into pieces, each with the side that it speaks for, if any."""
        sides = {r.value: side for r, side in _reasons(self.explanation) if r.column == column}
        return [(piece, sides.get(fold(piece), "")) for piece in WORD.split(text)]


class Cells:
    """The table as the user wrote it, or else the matrix."""

    def __init__(self, shown: Table | None, evidence: Evidence) -> None:
        self._shown, self._evidence = shown, evidence
        self.names = range(evidence.matrix.shape[1]) if shown is None else shown.names

    def first(self, n: int) -> list[int]:
        """Return `n` columns to show. Those that never vary come last."""
        why = [self._evidence.ignored_columns.get(name) for name in self.names]
        return sorted(range(len(why)), key=lambda at: why[at] in (CONSTANT, EMPTY))[:n]

    def write(self, positions: list[int], columns: list[int]) -> dict[int, list[str]]:
        """Return the text of each of these columns in these rows."""
        if self._shown is None:
            block = self._evidence.matrix[self._evidence.rows.searchsorted(positions)][:, columns]
            table = read_table(block.toarray() if sparse.issparse(block) else block)
        else:
            table = self._shown.select(columns).take(np.array(positions, dtype=np.intp))
        texts = (list(map(shorten_fraction, as_text(column).cells())) for column in table.columns)
        return dict(zip(columns, texts, strict=True))


def lay_out(
    suspects: Sequence[Suspect],
    explanations: Sequence[Explanation],
    cells: Cells,
    target: Target,
    index: Sequence[Any],
    max_columns: int,
) -> list[Case]:
    """Return a case for each suspect, with at most `max_columns` of its columns."""
    first, column_at = cells.first(max_columns), {name: at for at, name in enumerate(cells.names)}
    has_classes = bool(len(target.names))
    rows = [
        [each.position, *each.like_given[:_N_BESIDE], *each.like_suggested[:_N_BESIDE]]
        for each in explanations
    ]
    common, start, cases = cells.write([at for own in rows for at in own], first), 0, []
    for suspect, explanation, own in zip(suspects, explanations, rows, strict=True):
        sides: dict[int, str] = {}
        for reason, side in _reasons(explanation):
            at = column_at[reason.column]
            sides[at] = side if sides.get(at, side) == side else ""
        written = {at: texts[start : start + len(own)] for at, texts in common.items()}
        if others := [at for at in sides if at not in common]:
            written |= cells.write(own, others)
        start += len(own)
        lines = {}
        for at in list(dict.fromkeys([*sides, *first]))[:max_columns]:
            texts, side = written[at], sides.get(at, "")
            lines[at] = Line(cells.names[at], texts[0], texts[1:], side, max(map(len, texts)))
        n_given = len(explanation.like_given[:_N_BESIDE])
        part = [target.titles.index(suspect.tag)] if target.has_parts else []
        labels = map(target.title, target.codes[target.rows.searchsorted(own[1:]), *part])
        beside = [
            (name, label, "given" if at < n_given else "suggested")
            for at, (name, label) in enumerate(zip(name_rows(index, own[1:]), labels, strict=True))
        ]
        preview = [lines[at] for at in first[:_N_PREVIEWED]]
        cases.append(
            Case(
                suspect,
                explanation,
                beside,
                [*lines.values()],
                preview,
                len(column_at),
                has_classes,
            )
        )
    return cases


def _reasons(explanation: Explanation) -> list[tuple[Any, str]]:
    pairs = (explanation.for_suggested, "suggested"), (explanation.for_given, "given")
    return [(reason, side) for reasons, side in pairs for reason in reasons]
