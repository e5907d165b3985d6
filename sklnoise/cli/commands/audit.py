"""`sklnoise audit`: report the suspects, and change nothing."""

import shlex
from argparse import Namespace
from functools import partial
from pathlib import Path

from sklnoise._core.errors import OptionError, require
from sklnoise.cli.console import judging, print_json, working
from sklnoise.cli.exit_codes import Exit
from sklnoise.cli.job import Job, read_sheets
from sklnoise.cli.next_step import repeat_arguments, resume_arguments
from sklnoise.cli.outputs import check_outputs, check_page, refuse_to_lose_decisions
from sklnoise.io.drafts import Writer, write_together
from sklnoise.io.sheet import read_review
from sklnoise.io.storage import default_output
from sklnoise.review import AuditReport, Suspect

_N_PRINTED = 5


def run(args: Namespace) -> Exit:
    """Audit `args.file`."""
    _check_sheet_format(args.sheet)
    check_outputs([args.sheet, args.report], [args.file, args.reference, *args.reviewed])
    spare_sheets = partial(refuse_to_lose_decisions, [args.sheet, args.report], args.encoding)
    spare_sheets()
    check_page(args.report)
    lines = read_sheets(args)
    job = Job.load(args, lines)
    cleaner = job.cleaner(args)
    review = read_review(lines, job.form)
    with judging(cleaner):
        report = job.examine(cleaner, review)

    resume = resume_arguments(args, report)
    writers: dict[Path, Writer] = {}
    if args.sheet:
        writers[args.sheet] = lambda path: job.form.write(path, _worth_checking(report, args.top))
    if args.report:
        writers[args.report] = lambda path: report.to_html(
            path, title=args.file.name, top=args.top, **resume
        )
    with working("Writing"):
        write_together(writers, as_private_as=args.file, last_check=spare_sheets)

    if args.json:
        print_json(report.to_dict(args.top) | {"written": list(map(str, writers))})
    else:
        print(report)
        if suspects := report.ranked(args.top or min(report.n_flagged, _N_PRINTED)):
            print("\nMost suspect:", *map(_describe, suspects), sep="\n")
        print("", *(f"Wrote {path}." for path in writers), sep="\n")
        print(*_after_sheet(args) if args.sheet else report.next_step(**resume), sep="\n  ")
        if not args.sheet:
            print("To review in a spreadsheet, add --sheet review.csv to this command.")
    return Exit.DONE if args.fail_above is None else _gate(report, args.fail_above)


def _gate(report: AuditReport, most: float) -> Exit:
    if report.noise_mask[report.target.rows].mean() > most:
        return Exit.TOO_NOISY
    # A changed feature hides the errors that only it could show.
    return Exit.CHANGED_FEATURES if report.cleaner.result_.changed_columns else Exit.DONE


def _worth_checking(report: AuditReport, top: int | None) -> list[Suspect]:
    """Return the cleaner's choice. Unless its length is set, no flagged label goes unlisted."""
    if top:
        return report.to_review(top)
    listed = {(each.position, each.tag): each for each in report.suspects}
    chosen = report.to_review(report.n_to_review)
    return [*listed.values(), *(each for each in chosen if (each.position, each.tag) not in listed)]


def _after_sheet(args: Namespace) -> tuple[str, str]:
    command = repeat_arguments(args, [*args.reviewed, args.sheet])
    return (
        "Fill in the sheet's decision column with keep, accept, drop or the right label. Then:",
        f"sklnoise clean {command} -o {shlex.quote(str(default_output(args.file)))}",
    )


def _check_sheet_format(path: Path | None) -> None:
    if path and path.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        raise OptionError("Name the sheet .csv, .tsv or .xlsx. For an HTML page, use --report.")
    if path and path.suffix.lower() == ".xlsx":
        require("openpyxl", "excel", "Excel files")


def _describe(suspect: Suspect) -> str:
    tag = "" if suspect.tag is None else f", tag {suspect.tag!r}"
    return (
        f"  row {suspect.row}{tag}: {suspect.given!r} -> {suspect.suggested!r} "
        f"({suspect.probability:.2f}{', not flagged' * (not suspect.flagged)})"
        f"{f' {suspect.remark}' * bool(suspect.remark)}"
    )
