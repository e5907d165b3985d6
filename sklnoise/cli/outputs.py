"""The files that a command cannot or must not write."""

import os
from collections.abc import Sequence
from pathlib import Path

from sklnoise._core.errors import OptionError, OutputError
from sklnoise.io import FORMATS
from sklnoise.io.sheet import holds_work
from sklnoise.io.storage import split_suffix, stem_of


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path | None]) -> None:
    """Refuse, before any work is done, the paths that cannot or must not be written."""
    paths = [path for path in outputs if path]
    for path in paths:
        folder = path.resolve().parent
        if any(_same_file(path, source) for source in inputs if source):
            problem = "it is an input, which is never overwritten. Choose another name."
        elif sum(_same_file(path, other) for other in paths) > 1:
            problem = "it is named for two outputs. Give each its own name."
        elif path.exists() and not path.is_file():
            problem = "it is a folder or a device. Name a file."
        elif not folder.is_dir():
            problem = f"the folder {folder} does not exist."
        elif not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
            problem = "it or its folder is read-only."
        else:
            continue
        raise OutputError(f"Cannot write {path}: {problem}")


def check_page(path: Path | None) -> None:
    """Refuse a table's name for the report, which would replace that table with HTML."""
    if path and split_suffix(path)[0] in FORMATS:
        raise OptionError(
            f"--report writes an HTML page. Name it {stem_of(path)}.html, or list the suspects in "
            "a table with sklnoise audit --sheet."
        )


def refuse_to_lose_decisions(outputs: Sequence[Path | None], encoding: str) -> None:
    """Stop if one of these outputs is a sheet that someone has begun to fill in."""
    for path in outputs:
        if path and holds_work(path, encoding):
            raise OutputError(
                f"{path} is a review sheet that has been edited. Choose another name. To go on "
                "from its decisions, also pass it as --reviewed."
            )


def _same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()
