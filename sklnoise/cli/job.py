"""A user's file, divided into labels and features as the arguments say."""

import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

import sklnoise
from sklnoise._core.batches import ReferenceCleaner
from sklnoise._core.data import Answers, Target
from sklnoise._core.errors import InputError, OptionError
from sklnoise.cleaners.choice import default_cleaner
from sklnoise.cli.columns import Columns, tag_separator, target_names
from sklnoise.cli.console import judging, working
from sklnoise.cli.parser import METHODS
from sklnoise.io import ReadOptions, Source, open_table
from sklnoise.io.sheet import Line, Review, SheetForm, read_lines
from sklnoise.review.auditing import examine
from sklnoise.review.report import AuditReport


@dataclass(frozen=True, eq=False)
class Job:
    """What every command that takes a file starts from."""

    source: Source
    target: Target
    columns: Columns
    notes: list[str]
    form: SheetForm
    reference: ReferenceCleaner | None

    @classmethod
    def load(
        cls, args: Namespace, lines: Sequence[Line] = (), *, set_aside: Sequence[str] = ()
    ) -> Self:
        """Read `args.file`, for some sheets' `lines`. The columns `set_aside` are no features."""
        if args.file.is_dir():
            raise InputError(f"{args.file} is a folder, which only clean takes. Name one file.")
        options = ReadOptions(
            target_names(args)[0], not args.no_header, args.separator, args.encoding, args.worksheet
        )
        with working("Reading"):
            source = open_table(args.file, options)
            options = replace(options, worksheet=None)
            with _about_reference(args):
                trusted = args.reference and open_table(args.reference, options)
        columns = Columns.of(source.table, args, set_aside, trusted.table.names if trusted else ())
        reference, notes = None, source.notes
        if trusted:
            with _about_reference(args):
                own = Columns.of(trusted.table, args, elsewhere=source.table.names)
                own = own._replace(labels=replace(own.labels, names=columns.labels.names))
                known = own.read_target(args, lines)
                cleaner = make_cleaner(args.method, args, known.kind)
                with judging(cleaner):
                    reference = ReferenceCleaner.learn(
                        cleaner, own.features, known, groups=own.groups
                    )
            notes = notes + [f"In the reference: {n}" for n in (*trusted.notes, *known.notes)]
        target = columns.read_target(args, lines, reference.read_target if reference else None)
        form = SheetForm(
            source, columns.in_target, target, columns.shown, tag_separator(args), args.blank
        )
        return cls(source, target, columns, notes, form, reference)

    def cleaner(self, args: Namespace) -> Any:
        """Return the cleaner that is to judge the file."""
        return self.reference or make_cleaner(args.method, args, self.target.kind)

    def examine(self, cleaner: Any, review: Review) -> AuditReport:
        """Run a cleaner on the labels as given and the decisions, less the rows to be dropped."""
        answers, dropped = review.answers()
        kept = np.flatnonzero(~dropped)
        reviewed = Answers(answers.known[kept], answers.codes[kept]) if review.codes else None
        return examine(
            cleaner,
            self.columns.features,
            review.target.take(kept),
            {"groups": self.columns.groups, "sources": self.columns.sources, "reviewed": reviewed},
            index=self.source.row_numbers,
            shown=self.form.shown,
            notes=self.notes,
            n_dropped=int(dropped.sum()),
        )


def read_sheets(args: Namespace) -> list[Line]:
    """Return the lines of each sheet in `--reviewed`."""
    lines = []
    for path in args.reviewed:
        found = read_lines(path, args.encoding)
        if not any(line.decision for line in found):
            warnings.warn(f"The decision column of {path} is empty. Was it saved?", stacklevel=1)
        lines += found
    return lines


def make_cleaner(method: str, args: Namespace, kind: str, *, strict: bool = True) -> Any:
    """Return the cleaner, with the options that it takes. If `strict`, refuse any others."""
    cleaner = default_cleaner(kind) if method == "default" else getattr(sklnoise, METHODS[method])()
    if kind not in cleaner._kinds:
        raise OptionError(f"{type(cleaner).__name__} does not clean {kind}. Use --method default.")
    asked = {"threshold": args.threshold, "noise_rate": args.noise_rate}
    asked["candidates"] = args.candidates or None
    asked = {name: value for name, value in asked.items() if value is not None}
    if strict and (unknown := sorted(asked.keys() - cleaner.get_params())):
        option = unknown[0].replace("_", "-")
        subject = f"a target of {kind}" if method == "default" else f"--method {method}"
        raise OptionError(f"--{option} does not apply to {subject}.")
    action = args.action or "relabel"
    return set_known(cleaner, **asked, action=action, random_state=args.seed, n_jobs=args.jobs)


def set_known(estimator: Any, **settings: Any) -> Any:
    """Set those of the parameters that the estimator has, and return it."""
    known = estimator.get_params()
    return estimator.set_params(**{name: settings[name] for name in settings if name in known})


@contextmanager
def _about_reference(args: Namespace) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        kind = OptionError if isinstance(error, OptionError) else InputError
        raise kind(f"With the reference {args.reference}: {error}") from error
