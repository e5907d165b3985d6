"""Clean a folder of Parquet files into another."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import dask
import numpy as np
import pyarrow as pa
from dask.delayed import delayed

from sklnoise._core.actions import WEIGHT_COLUMN
from sklnoise._core.errors import InputError, OutputError
from sklnoise.distributed.columns import Columns
from sklnoise.distributed.judges import SAMPLE_ROWS, Judge, check_cleaner, fit_judge
from sklnoise.distributed.kinds import settle_kind
from sklnoise.distributed.parquet_pieces import (
    Piece,
    check_same_columns,
    data_columns,
    find_files,
    read_footer,
)
from sklnoise.distributed.verdict import Verdict
from sklnoise.io.parquet_copy import Storage, take_rows, with_cells


class CleanedFolder(NamedTuple):
    """The result of :func:`clean_parquet`.

    Attributes
    ----------
    n_rows : int
        The rows read.
    n_blank : int
        Those without a label, which are copied as they are.
    n_flagged : int
        The labels flagged; for tags, the cells.
    cleaner : estimator
        The fitted cleaner. Its per-row attributes describe the sample only, whose files and rows
        are in its ``sample_index_``.
    """

    n_rows: int
    n_blank: int
    n_flagged: int
    cleaner: Any


def clean_parquet(
    source: str | PathLike[str],
    output: str | PathLike[str],
    target: Any,
    cleaner: Any = None,
    *,
    changes: str | PathLike[str] | None = None,
    kind: str | None = None,
    features: Any = None,
    groups: Any = None,
    reviewed: Any = None,
    blank: Any = (),
    sample_rows: int = SAMPLE_ROWS,
    random_state: Any = 0,
) -> CleanedFolder:
    """Write a cleaned copy of a folder of Parquet files.

    The copy has the same subfolders, file names, schemas and row order, except that a large file
    becomes several numbered ones. It appears only once it is complete. The work runs on the
    current Dask client, whose workers must see the folders under the same paths, or on threads if
    there is none.

    Parameters
    ----------
    source : path
        A folder of Parquet files at any depth, or one file. It is only read. Keys in the names
        of subfolders, such as ``year=2020``, count as columns.
    output : path
        The folder to create.
    target, cleaner, kind, features, groups, reviewed, blank, sample_rows, random_state
        As for :func:`clean_frame`.
    changes : path, default=None
        A further folder to create, with a row for each flagged label: ``file``, ``row`` (from 0
        in that file), ``column``, ``given``, ``new`` and ``noise_score``.

    Returns
    -------
    cleaned : CleanedFolder

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import pandas as pd
    >>> from sklearn.datasets import load_iris
    >>> from sklnoise.distributed import clean_parquet
    >>> table = load_iris(as_frame=True).frame
    >>> table.loc[::15, "target"] = 2  # wrong in the first hundred rows
    >>> with tempfile.TemporaryDirectory() as name:
    ...     source, output = pathlib.Path(name, "iris.parquet"), pathlib.Path(name, "clean")
    ...     table.to_parquet(source)
    ...     cleaned = clean_parquet(source, output, "target")
    ...     cleaned.n_rows, int(pd.read_parquet(output).target[0])
    (150, 0)
    """
    source = Path(source).resolve()
    folders = [Path(folder).resolve() for folder in (output, changes) if folder is not None]
    files = find_files(source)
    _check_destinations(source, folders)
    footers = dask.compute(*(delayed(read_footer)(name, path) for name, path in files.items()))
    schemas = {name: schema for name, (schema, _) in zip(files, footers, strict=True)}
    names = data_columns(*next(iter(schemas.items())))
    columns = Columns.choose(names, target, features, groups, blank, reviewed)
    check_same_columns(schemas, columns.used, columns.targets)
    pieces = [piece for _, file_pieces in footers for piece in file_pieces]

    labels = [delayed(Piece.read_frame)(each, columns.targets, columns.targets) for each in pieces]
    cleaner, columns = settle_kind(cleaner, kind, labels, columns)
    cleaner = check_cleaner(cleaner, [name for each in schemas.values() for name in each.names])
    with ExitStack() as stack:
        stages = [stack.enter_context(_staged(folder, pieces)) for folder in folders]
        partitions = [
            delayed(Piece.read_frame)(piece, columns.used, columns.labels) for piece in pieces
        ]
        judge, fitted = fit_judge(cleaner, partitions, columns, sample_rows, random_state)
        counts = dask.compute(*(delayed(_clean_piece)(piece, judge, *stages) for piece in pieces))
    n_rows, n_blank, n_flagged = np.sum(counts, axis=0).tolist()
    return CleanedFolder(n_rows, n_blank, n_flagged, fitted)


def _check_destinations(source: Path, folders: list[Path]) -> None:
    for index, folder in enumerate(folders):
        for other in (source, *folders[:index]):
            if folder.is_relative_to(other) or other.is_relative_to(folder):
                raise OutputError(f"{folder} overlaps {other}. Choose a folder outside it.")
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise FileExistsError(f"{folder} already exists. Remove it, or choose another folder.")


@contextmanager
def _staged(folder: Path, pieces: list[Piece]) -> Iterator[Path]:
    """Yield a hidden folder, whose subfolder "done" becomes `folder` if all goes well."""
    if len({piece.output_name for piece in pieces}) < len(pieces):
        raise InputError("A large file's numbered parts would take another file's name. Rename it.")
    stage = folder.with_name(f".{folder.name}.{uuid.uuid4().hex}")
    try:
        for piece in pieces:
            subfolders = Path(piece.output_name).parents
            (stage / "done" / subfolders[0]).mkdir(parents=True, exist_ok=True)
            for subfolder, original in zip(subfolders, piece.path.parents, strict=False):
                _keep_as_private(stage / "done" / subfolder, original)
        yield stage
        if folder.exists():
            folder.rmdir()
        (stage / "done").rename(folder)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def _clean_piece(
    piece: Piece, judge: Judge, output: Path, changes: Path | None = None
) -> tuple[int, int, int]:
    targets = judge.columns.targets
    verdict = judge(piece.read_frame(judge.columns.used, judge.columns.labels))
    table, storage = piece.read_to_copy(drops_rows=verdict.action == "drop")
    _write(_cleaned(table, verdict, targets), storage, output, piece)
    if changes is not None:
        _write(_changes(table, verdict, targets, piece), storage, changes, piece)
    return len(table), len(table) - len(verdict.given), int(verdict.noise_mask_.sum())


def _write(table: pa.Table, storage: Storage, stage: Path, piece: Piece) -> None:
    # A worker may die half-way, or be taken for dead and write beside its successor.
    partial = stage / uuid.uuid4().hex
    partial.touch()
    _keep_as_private(partial, piece.path)
    with storage.writer(partial, table.schema) as writer:
        writer.write_table(table)
    partial.replace(stage / "done" / piece.output_name)


def _keep_as_private(copy: Path, original: Path) -> None:
    copy.chmod(copy.stat().st_mode & (original.stat().st_mode | 0o7700))


def _cleaned(table: pa.Table, verdict: Verdict, targets: list[str]) -> pa.Table:
    changes = verdict.edits()
    for index, name in enumerate(targets):
        position, here = table.schema.get_field_index(name), changes.target == index
        column = with_cells(table[name], changes.row[here], changes.new[here])
        table = table.set_column(position, table.field(position), column)
    if verdict.action == "drop":
        return take_rows(table, verdict.kept_rows())
    if verdict.action == "weight":
        return table.append_column(WEIGHT_COLUMN, pa.array(verdict.weights()))
    return table


def _changes(table: pa.Table, verdict: Verdict, targets: list[str], piece: Piece) -> pa.Table:
    changes, kind = verdict.changes(), table[targets[0]].type
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return pa.table(
        {
            "file": pa.repeat(piece.file, len(changes.row)),
            "row": piece.first_row + changes.row,
            "column": pa.array(targets).take(changes.target),
            "given": pa.array(changes.given).cast(kind),
            "new": pa.array(changes.new).cast(kind),
            "noise_score": changes.score,
        }
    )
