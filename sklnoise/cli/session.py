"""A review in progress: what the page reads and asks for, from any of its threads."""

import threading
from argparse import Namespace
from typing import Any

from sklnoise._core.caching import LastCall
from sklnoise._core.errors import InputError, OptionError, OutputError
from sklnoise.cli.change_log import log_path
from sklnoise.cli.cleaning import check_copy, check_new_columns, write_copy
from sklnoise.cli.console import judging
from sklnoise.cli.job import Job, read_sheets, set_known
from sklnoise.cli.next_step import LIVE_SUFFIXES, default_sheet
from sklnoise.cli.outputs import check_outputs
from sklnoise.io.sheet import Decision, LiveSheet, Review, read_lines
from sklnoise.io.storage import default_output
from sklnoise.review import AuditReport, Suspect


class Session:
    """The sheet, and a cleaner that learns from it. Any method may raise `InputError`."""

    report: AuditReport
    """That of the latest fit."""

    def __init__(self, job: Job, cleaner: Any, sheet: LiveSheet, args: Namespace) -> None:
        self.sheet, self.output = sheet.path, args.output
        self.summary: list[str] = []
        """What `finish` last said."""
        self._job, self._cleaner, self._live, self._args = job, cleaner, sheet, args
        self._editing, self._fitting = threading.Lock(), threading.RLock()
        self._learnt: Review | None = None
        set_known(cleaner, memory=LastCall())
        self.possible_sources = self.refit().possible_sources
        """Sought once, since the search takes a fit or more."""
        set_known(cleaner, verbose=False)

    def decisions(self) -> list[Decision]:
        """Return all the decisions, with this run's last and in order."""
        with self._editing:
            return self._live.decisions()

    def decide(self, suspect: Suspect, label: Any, *, new: bool = False) -> Decision:
        """Store a suspect's right label, or None to drop its row. `new` allows a new class."""
        with self._editing:
            return self._live.decide(suspect, label, new=new)

    def undo(self) -> Decision | None:
        """Take back this run's last decision, and return it."""
        with self._editing:
            return self._live.undo()

    def refit(self) -> AuditReport:
        """Learn from the decisions so far. More may be made meanwhile."""
        with self._fitting:
            if (review := self._live.review) is not self._learnt:
                self.report, self._learnt = self._job.examine(self._cleaner, review), review
            return self.report

    def finish(self) -> list[str]:
        """Write the cleaned file as `clean` would, and say what was done."""
        with self._fitting, self._editing:
            self._live.check_unchanged()
            report = None if self._args.only_reviewed else self.refit()
            sheets = [*self._args.reviewed, self.sheet]
            written = write_copy(self._job, self._live.review, report, self._args, sheets)
            self.summary = written.lines
            return self.summary


def open_session(args: Namespace) -> Session:
    """Check the arguments, read the file and any decisions so far, and fit."""
    _name_outputs(args)
    check_outputs([args.sheet, args.output], [args.file, args.reference, *args.reviewed])
    check_copy(args, [*args.reviewed, args.sheet])
    earlier, is_begun = read_sheets(args), args.sheet.exists() and args.sheet.stat().st_size
    job = Job.load(args, earlier + (read_lines(args.sheet, args.encoding) if is_begun else []))
    cleaner = job.cleaner(args)
    check_new_columns(job, args.action)
    sheet = LiveSheet(args.sheet, job.form, earlier, args.encoding, as_private_as=args.file)
    with judging(cleaner):
        return Session(job, cleaner, sheet, args)


def _name_outputs(args: Namespace) -> None:
    if not args.file.is_file():
        raise InputError(f"There is no file {args.file}. A review takes one file, not a folder.")
    args.sheet = args.sheet or default_sheet(args.file)
    if args.sheet.suffix.lower() not in LIVE_SUFFIXES:
        raise OptionError(
            "The page saves each decision at once, so --sheet must be a .csv or .tsv. To go on "
            "from a workbook's decisions, pass it as --reviewed."
        )
    args.reviewed = [path for path in args.reviewed if path.resolve() != args.sheet.resolve()]
    if args.output is None:
        args.output = default_output(args.file)
        if args.output.exists() and not log_path(args.output).exists():
            raise OutputError(f"{args.output} exists. Name the cleaned copy with -o.")
