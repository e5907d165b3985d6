"""Write the cleaned copy and its log, for `clean` and for `review`."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sklnoise._core.actions import WEIGHT_COLUMN, act
from sklnoise._core.data import Target
from sklnoise._core.errors import InputError, OptionError
from sklnoise._core.soft_targets import soft_targets
from sklnoise._core.wording import plural
from sklnoise.cli.change_log import log_path, write_log
from sklnoise.cli.edits import Outcome, plan_changes
from sklnoise.cli.job import Job
from sklnoise.cli.next_step import resume_arguments
from sklnoise.cli.outputs import check_outputs, check_page, refuse_to_lose_decisions
from sklnoise.io import check_same_format
from sklnoise.io.drafts import Writer, write_together
from sklnoise.io.sheet import Review
from sklnoise.review import AuditReport


class Written(NamedTuple):
    """What was done, for a program and for a person."""

    facts: dict[str, Any]
    lines: list[str]


def check_copy(args: Namespace, sheets: Sequence[Path]) -> Path:
    """Refuse outputs that cannot or must not be written, and return the path of the log."""
    inputs = [args.file, args.reference, *sheets]
    check_outputs([args.output], inputs)
    check_same_format(args.file, args.output)
    log = log_path(args.output)
    check_outputs([args.output, log, args.report], inputs)
    refuse_to_lose_decisions([args.output, args.report], args.encoding)
    check_page(args.report)
    return log


def check_new_columns(job: Job, action: str) -> None:
    """Refuse, before the fit, an action that would add no column, or one which the file has."""
    if action == "soft" and not job.target.titles:
        raise OptionError(
            f"--action soft gives each class a probability, and {job.target.kind} have none."
        )
    for name in [job.target.new_column, *_new_columns(action, job.target)]:
        if name in job.source.table.names:
            raise InputError(f"The file has a column {name} already. Rename or remove it.")


def write_copy(
    job: Job, review: Review, report: AuditReport | None, args: Namespace, sheets: Sequence[Path]
) -> Written:
    """Apply the decisions and, to the rest, the action of the report's cleaner."""
    log, outcome = check_copy(args, sheets), _decide(review, report, args.action)
    changes = plan_changes(job, outcome, unify_spelling=args.unify_spelling)
    writers: dict[Path, Writer] = {log: lambda path: write_log(path, job, outcome, changes)}
    if report and args.report:
        resume = resume_arguments(args, report)
        writers[args.report] = lambda path: report.to_html(path, title=args.file.name, **resume)
    writers[args.output] = lambda path: job.source.write(path, changes)
    write_together(writers, as_private_as=args.file)

    n_rows = job.source.table.n_rows
    counts = {
        "n_rows": n_rows,
        "n_blank": n_rows - len(review.target.rows),
        "n_reviewed": len({cell[0] for cell in review.codes}),
        "n_relabelled": len(changes.cells) + len(outcome.relabelled_in_new_column()),
        "n_dropped": len(changes.dropped),
        "n_weighted": int(np.sum(outcome.added.get(WEIGHT_COLUMN, 1) < 1)),
    }
    done = f"relabelled {counts['n_relabelled']:,}, dropped {counts['n_dropped']:,}"
    if args.action == "weight":
        done += f", gave {counts['n_weighted']:,} a lower {WEIGHT_COLUMN}"
    elif outcome.added:
        done += f", added {plural(len(outcome.added), 'column')} of probabilities"
    if new_column := job.target.new_column:
        done = f"put the labels in a new column {new_column}; against the majority it {done}"
    lines = [f"Applied the decisions on {plural(counts['n_reviewed'], 'row')}."] * bool(sheets)
    lines.append(f"Wrote {args.output}: of {plural(n_rows, 'row')}, {done}.")
    lines.append(f"Wrote {log}: each change, with the label as it was given.")
    lines += [f"Wrote {args.report}."] * bool(args.report)
    if report and args.action in ("relabel", "soft"):
        is_unchanged = outcome.codes == review.target.codes
        if n_kept := int((report.noise_mask[review.target.rows] & is_unchanged).sum()):
            lines.append(f"Flagged but kept, as no other label is likely enough: {n_kept:,}.")
    return Written(counts | {"written": list(map(str, writers))}, lines)


def _decide(review: Review, report: AuditReport | None, action: str) -> Outcome:
    target = review.target
    (known, codes), dropped = review.answers()
    decided, judged = (known.T | dropped).T, np.flatnonzero(~dropped)
    if report is None:
        return Outcome(target, codes, dropped, decided, np.zeros(codes.shape), {}, {})

    acted = act(action, report.target, report.cleaner.result_)
    codes[judged], dropped[judged] = acted.codes, acted.dropped
    added = []
    if acted.weights is not None:
        added = [report.target.spread(acted.weights, 1.0)]
    elif action == "soft":
        added = [report.target.spread(each, np.nan) for each in soft_targets(report.cleaner).T]
    score = report.noise_score[target.rows]
    columns = dict(zip(_new_columns(action, target), added, strict=True))
    flagged = np.argwhere(report.noise_mask[report.target.rows]).tolist()
    remarks = {
        int(report.target.rows[cell[0]]): remark
        for cell in flagged
        if (remark := report.target.remark(tuple(cell), report.cleaner.result_))
    }
    return Outcome(target, codes, dropped, decided, score, columns, remarks)


def _new_columns(action: str, target: Target) -> list[str]:
    if action == "soft":
        return [f"label_proba_{title}" for title in target.titles]
    return [WEIGHT_COLUMN] * (action == "weight")
