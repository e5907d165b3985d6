"""The arguments of the command that a person should run next."""

import shlex
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sklnoise.io.storage import stem_of
from sklnoise.review import AuditReport

_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(("target", "kind", "tags", "groups", "blank", "separator", "worksheet")),
    **dict.fromkeys(("annotators", "source", "reference")),
    **{"order": None, "ignore": [], "no_header": False, "encoding": "utf-8", "method": "default"},
    **{"threshold": None, "noise_rate": None, "candidates": False, "seed": 0},
}
LIVE_SUFFIXES = (".csv", ".tsv")
"""Those of a sheet that the page can keep its decisions in."""


def repeat_arguments(args: Namespace, sheets: Sequence[Path]) -> str:
    """Return the arguments with which another command reads and judges the file alike."""
    words = [str(args.file)]
    for name, default in _DEFAULTS.items():
        if (value := getattr(args, name)) != default:
            values = value if isinstance(value, list) else [] if value is True else [value]
            words += [f"--{name.replace('_', '-')}", *map(str, values)]
    words += [word for path in sheets for word in ("--reviewed", str(path))]
    return shlex.join(words)


def resume_arguments(args: Namespace, report: AuditReport) -> dict[str, Any]:
    """Return the `command` and `sheet` of a report's next step, which goes on in the last sheet."""
    sheets, sheet = list(args.reviewed), default_sheet(args.file)
    if sheets and (
        report.estimate.has_stopped_paying or sheets[-1].suffix.lower() in LIVE_SUFFIXES
    ):
        sheet = sheets.pop()
    return {"command": repeat_arguments(args, sheets), "sheet": str(sheet)}


def default_sheet(file: Path) -> Path:
    """Name pets.review.csv after pets.parquet."""
    return file.with_name(f"{stem_of(file)}.review.csv")
