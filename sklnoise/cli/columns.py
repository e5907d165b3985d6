"""Divide a file's columns as the arguments say, and read its target."""

from argparse import Namespace
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Self

from sklnoise._core.data import Target, TargetOptions, read_target
from sklnoise._core.data.classes import AmbiguousTargetError
from sklnoise._core.data.reading import KINDS
from sklnoise._core.data.tags import holds_tags
from sklnoise._core.encoding import Column, Table, Text
from sklnoise._core.encoding.parsing import MISSING, fold
from sklnoise._core.errors import InputError, OptionError
from sklnoise._core.names import find_column, matching
from sklnoise.io.sheet import Line, is_format_1

_FIRST_KINDS = ("classes", "tags")
"""All that sheets of format 1 and the methods other than the default know."""


class Columns(NamedTuple):
    """The parts of a table."""

    in_target: list[int]
    labels: Table
    features: Table
    shown: Table
    """The columns to show beside a suspect: all but the target."""
    groups: Column | None
    sources: Column | None

    @classmethod
    def of(
        cls,
        table: Table,
        args: Namespace,
        set_aside: Sequence[str] = (),
        elsewhere: Sequence[str] = (),
    ) -> Self:
        """Divide a table. It may lack a column that is no feature, if that is named `elsewhere`."""

        def find(*names: str | None) -> list[int]:
            return [
                find_column(table.names, name)
                for name in names
                if name is not None
                and (matching(table.names, name) or not matching(elsewhere, name))
            ]

        in_target = list(
            dict.fromkeys(find_column(table.names, name) for name in target_names(args))
        )
        in_groups, in_source = find(args.groups), find(args.source)
        if {*in_groups, *in_source} & {*in_target}:
            raise OptionError("--groups and --source must name another column than the labels.")
        unused = {*in_groups, *in_source, *find(*args.ignore, *set_aside)}
        named = Table(_distinct_names(table.names), table.columns, table.n_rows)
        others = [at for at in range(len(table.names)) if at not in in_target]
        others = [at for at in others if table.names[at] or not _is_empty(table.columns[at])]
        features = named.select([at for at in others if at not in unused])
        groups, sources = (table.columns[at[0]] if at else None for at in (in_groups, in_source))
        labels = table.select(in_target)
        return cls(in_target, labels, features, named.select(others), groups, sources)

    def read_target(
        self, args: Namespace, lines: Sequence[Line], read: Callable[..., Target] | None = None
    ) -> Target:
        """Read the labels so as to suit some sheets' `lines`, or with a reference's `read`."""
        blank = MISSING if args.blank is None else frozenset(map(fold, args.blank))
        order = args.order and tuple(args.order if args.order[1:] else args.order[0].split(","))
        options = TargetOptions(args.kind, True, tag_separator(args), blank, order=order)
        kinds: Collection[str] = KINDS
        if args.annotators:
            options, kinds = options._replace(kind="annotators", tag_separator=""), ["annotators"]
        elif args.kind or order:
            pass
        elif any(map(is_format_1, lines)):
            options = options._replace(kind=_FIRST_KINDS[holds_tags(self.labels, options)])
        elif args.method not in ("default", ["default"], None):
            kinds = _FIRST_KINDS
        try:
            if read is not None:
                return read(self.labels, self.features, options)
            return read_target(self.labels, self.features, options, kinds)
        except AmbiguousTargetError as error:
            raise InputError(
                f"{error.cause} Add --tags '{error.separator}' if they are, or --tags none if each "
                "whole cell is one class."
            ) from error


def target_names(args: Namespace) -> list[str]:
    """Return the columns that hold the labels."""
    return args.target or args.annotators


def tag_separator(args: Namespace) -> str | None:
    """Return `--tags` as a target's reader takes it."""
    return "" if args.tags == "none" else args.tags


def _distinct_names(names: Sequence[str]) -> list[str]:
    seen: set[str] = set()
    distinct = []
    for at, name in enumerate(names):
        distinct.append(name if name and name not in seen else f"{name} (column {at})".strip())
        seen.add(name)
    return distinct


def _is_empty(column: Column) -> bool:
    return isinstance(column, Text) and not any(map(str.strip, column.levels))
