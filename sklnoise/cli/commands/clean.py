"""`sklnoise clean`: write a copy of a file with its labels fixed."""

from argparse import Namespace

from sklnoise._core.errors import OptionError
from sklnoise.cli.cleaning import check_copy, check_new_columns, write_copy
from sklnoise.cli.console import judging, print_json, working
from sklnoise.cli.exit_codes import Exit
from sklnoise.cli.folder import clean_folder
from sklnoise.cli.job import Job, read_sheets
from sklnoise.io.sheet import read_review


def run(args: Namespace) -> Exit:
    """Clean `args.file`."""
    if args.file.is_dir() or args.scheduler or args.sample_rows:
        return clean_folder(args)
    if args.only_reviewed and (not args.reviewed or args.report):
        raise OptionError(
            "--only-reviewed needs --reviewed SHEET, and runs no cleaner to --report on."
        )
    check_copy(args, args.reviewed)
    lines = read_sheets(args)
    job = Job.load(args, lines)
    cleaner = job.cleaner(args)
    check_new_columns(job, args.action)
    review = read_review(lines, job.form)
    with judging(cleaner):
        report = None if args.only_reviewed else job.examine(cleaner, review)
    with working("Writing"):
        written = write_copy(job, review, report, args, args.reviewed)

    if args.json:
        print_json((report.to_dict() if report else {}) | written.facts)
    else:
        print(*[report, ""] * bool(report), *written.lines, sep="\n")
    return Exit.DONE
