"""The list of changes beside a cleaned copy, from which the given labels can be recovered."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sklnoise._core.encoding.table import as_text
from sklnoise._core.errors import OutputError
from sklnoise.cli.edits import Outcome
from sklnoise.cli.job import Job
from sklnoise.io import Changes
from sklnoise.io.spreadsheet import write_spreadsheet
from sklnoise.io.storage import stem_of

_LOG_HEADER = ("row", "column", "change", "given", "new", "by", "probability")
_WITH_CAUSES = (*_LOG_HEADER, "cause")


def log_path(output: Path) -> Path:
    """Return where the log of a cleaned copy goes. It replaces only that copy's earlier log."""
    path, in_full = output.with_name(f"{stem_of(output)}.changes.csv"), _full_log_name(output)
    if in_full.is_file() or (path.is_file() and _owner(path, output) != output.name):
        path = in_full
    if path.is_file():
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            if tuple(re.findall(r"\w+", file.readline(200))) not in (_LOG_HEADER, _WITH_CAUSES):
                raise OutputError(
                    f"The list of changes goes to {path}, and another file has that name. Move "
                    "it, or choose another output."
                )
    return path


def write_log(path: Path, job: Job, outcome: Outcome, changes: Changes) -> None:
    """List every changed cell and dropped row, with the label that it was given."""
    source, target = job.source, outcome.target
    given = {column: as_text(source.table.columns[column]) for column in job.columns.in_target}

    def changed_cells(row: int, at: int) -> Iterator[tuple[tuple[int, ...], str, str, str]]:
        if target.new_column is not None:
            new = "" if outcome.dropped[at] else target.title(outcome.codes[at])
            yield (at,), target.new_column, target.label_of(at), new
            return
        for column, new in changes.cells.get(row, dict.fromkeys(given, "")).items():
            # Of several target columns, each holds one entry of the row's codes.
            is_one_entry = len(given) > 1 and not outcome.dropped[at]
            cell = (at, job.columns.in_target.index(column)) if is_one_entry else (at,)
            yield (
                cell,
                source.table.names[column],
                given[column].cell(row),
                source.text(column, new),
            )

    entries, others = [], np.r_[changes.dropped, outcome.relabelled_in_new_column()]
    for row in sorted({*changes.cells, *others.tolist()}):
        at = int(np.searchsorted(target.rows, row))
        change = "dropped" if outcome.dropped[at] else "relabelled"
        cause = [outcome.causes.get(row, "")] * bool(outcome.causes)
        for cell, name, *texts in changed_cells(row, at):
            place = (source.row_numbers[row], name)
            entries.append((*place, change, *texts, *_author(outcome, cell), *cause))
    write_spreadsheet(path, _WITH_CAUSES if outcome.causes else _LOG_HEADER, entries)


def _author(outcome: Outcome, cell: tuple[int, ...]) -> tuple[str, float | str]:
    """Return who made a change and, if the cleaner had a hand in it, how sure that was."""
    changed = outcome.dropped[cell[0]] | (outcome.codes[cell] != outcome.target.codes[cell])
    by_cleaner = changed & ~outcome.decided[cell]
    if np.any(by_cleaner):
        return "cleaner", round(float(np.max(outcome.score[cell] * by_cleaner)), 3)
    return "review" if np.any(changed) else "spelling", ""


def _full_log_name(output: Path) -> Path:
    return output.with_name(f"{output.name}.changes.csv")


def _owner(log: Path, output: Path) -> str:
    """Of out.csv, out.parquet and the like, name the one that was written together with the log."""
    copies = [
        path
        for path in output.parent.iterdir()
        if stem_of(path) == stem_of(output)
        and path.is_file()
        and path.suffix.lower() not in (".html", ".htm")
        and not _full_log_name(path).exists()
    ]
    written = log.stat().st_mtime_ns
    return min(copies, key=lambda path: abs(path.stat().st_mtime_ns - written), default=output).name
