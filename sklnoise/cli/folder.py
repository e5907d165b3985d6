"""`sklnoise clean` for a folder of Parquet files, on local threads or on a Dask cluster."""

import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sklnoise._core.encoding.parsing import MISSING
from sklnoise._core.errors import InputError, OptionError, OutputError, require
from sklnoise._core.names import find_column
from sklnoise._core.wording import plural
from sklnoise.cli.console import print_json, working
from sklnoise.cli.exit_codes import Exit
from sklnoise.cli.job import make_cleaner, set_known

_FOR_ONE_FILE = (
    *("report", "only_reviewed", "unify_spelling", "no_header", "separator"),
    *("reference", "source", "annotators", "order", "worksheet"),
)


def clean_folder(args: Namespace) -> Exit:
    """Clean `args.file` into the folder `args.output`."""
    _check_arguments(args)
    for package in ("dask.dataframe", "distributed"):
        require(package, "dask", "Folders")
    from sklnoise.distributed import clean_parquet

    def cleaner_for(kind: str) -> Any:
        # The partitions already run side by side, each on one thread.
        return set_known(make_cleaner(args.method, args, kind), n_jobs=None, verbose=False)

    cleaner = cleaner_for if args.method == "default" else cleaner_for("tags")
    output = args.output.resolve()
    changes = output.with_name(f"{output.name}.changes")
    options = _columns(args) | {"changes": changes, "kind": args.kind, "random_state": args.seed}
    options["blank"] = MISSING if args.blank is None else args.blank
    if args.sample_rows:
        options["sample_rows"] = args.sample_rows
    try:
        with _workers(args), working("Cleaning"):
            result = clean_parquet(args.file, output, cleaner=cleaner, **options)
    except OSError as error:
        raise OutputError(str(error)) from error
    _report(result, args, changes)
    return Exit.DONE


def _check_arguments(args: Namespace) -> None:
    if args.file.is_file() and args.file.suffix.lower() not in (".parquet", ".pq"):
        raise OptionError(f"--scheduler and --sample-rows apply to Parquet, not to {args.file}.")
    given = [name for name in _FOR_ONE_FILE if getattr(args, name)]
    given += ["tags"] * (args.tags not in (None, "none"))
    given += ["action soft"] * (args.action == "soft")
    if given:
        raise OptionError(
            f"--{given[0].replace('_', '-')} applies to one file, not to a folder or cluster."
        )
    if args.method not in ("default", "pmlni"):
        raise OptionError(
            f"--method {args.method} needs all the rows on one machine. Use default or pmlni."
        )


def _columns(args: Namespace) -> dict[str, Any]:
    """Find the columns that the arguments name, however they are spelt."""
    from sklnoise.distributed.parquet_pieces import column_names

    try:
        names = column_names(args.file)
        answers = list(map(str, args.reviewed))
        if sheets := [name for name in answers if name not in names and Path(name).is_file()]:
            raise OptionError(
                f"A review sheet applies to one file. For a folder, add the answers in {sheets[0]} "
                "to the table as a column, and give --reviewed that column's name."
            )
        target, ignored, groups, reviewed = (
            list(dict.fromkeys(names[find_column(names, name)] for name in typed))
            for typed in (args.target, args.ignore, [args.groups] if args.groups else [], answers)
        )
    except OSError as error:
        raise InputError(str(error)) from error
    features = [name for name in names if name not in {*target, *ignored, *groups, *reviewed}]
    facts = {"groups": groups[0] if groups else None, "reviewed": reviewed or None}
    return {"target": target, "features": features} | facts


@contextmanager
def _workers(args: Namespace) -> Iterator[None]:
    import dask
    from distributed import Client, KilledWorker

    if args.scheduler is None:
        with dask.config.set(scheduler="threads", num_workers=args.jobs if args.jobs > 0 else None):
            yield
        return
    try:
        client = Client(args.scheduler)
    except (OSError, ValueError) as error:
        raise OptionError(f"No Dask scheduler answers at {args.scheduler!r}: {error}") from error
    with client:
        if not client.nthreads():
            warnings.warn("The cluster has no workers yet; waiting for one.", stacklevel=1)
        try:
            yield
        except KilledWorker as error:
            raise InputError(
                "One task killed several workers, most likely by running out of memory. Lower "
                "--sample-rows, write smaller row groups, or give the workers more."
            ) from error


def _report(result: Any, args: Namespace, changes: Path) -> None:
    ignored = getattr(result.cleaner, "ignored_columns_", {})
    diagnosis = getattr(result.cleaner, "diagnosis_", None)
    kind = getattr(result.cleaner, "kind", None)
    if args.json:
        counts = {name: getattr(result, name) for name in ("n_rows", "n_blank", "n_flagged")}
        written = [str(args.output), str(changes)]
        print_json(
            counts | {"ignored_columns": ignored, "diagnosis": diagnosis, "written": written}
        )
        return
    lines = [diagnosis] if diagnosis else []
    lines += [f"Left out the column {name!r}: {why}." for name, why in ignored.items()]
    if result.n_blank:
        lines.append(f"Copied {plural(result.n_blank, 'row')} without a label as they were.")
    noun = "value" if kind == "numbers" else "label"
    lines += [f"The target was read as {kind}."] * (kind in ("numbers", "ordered"))
    flagged = f"{plural(result.n_flagged, noun)} flagged (--action {args.action})"
    lines.append(f"Wrote {args.output}: {plural(result.n_rows, 'row')} read, {flagged}.")
    lines.append(f"Wrote {changes}: each flagged {noun}, as it was given.")
    print("\n".join(lines))
