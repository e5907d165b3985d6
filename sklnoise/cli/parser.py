"""The arguments. This module imports nothing heavy, so that `--help` answers at once."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sklnoise import __version__

METHODS = {
    "default": "LabelCleaner",
    "cprc": "CPRC",
    "pmlni": "PMLNI",
    "nlnl": "NLNLClassifier",
    "pencil": "PENCILClassifier",
}
KINDS = ("classes", "tags", "numbers", "ordered")
MODELS = ("boosting", "forest", "logistic", "tree", "neighbors")

_LISTS = {"target": 1, "annotators": 2, "ignore": 1, "blank": 0, "order": 2}
"""The options that may swallow FILE, and the fewest values that each has without it."""
_EXCLUDED = {
    "reference": ("source",),
    "annotators": ("reference", "source", "kind", "order", "tags"),
}
_EXIT_CODES = """exit codes: 0 done, 2 wrong arguments, 3 the input cannot be used, 4 an output
cannot be written, 5 a package is missing, 6 more flagged than --fail-above, 7 --fail-above cannot
tell because a feature has changed, 130 interrupted"""


def parse_arguments(argv: Sequence[str] | None = None) -> argparse.Namespace:
    """Read the command line, in which FILE may also follow a list of columns."""
    parser = build_parser()
    args = parser.parse_args(argv)
    for option, others in _EXCLUDED.items():
        for other in others if getattr(args, option, None) else ():
            if getattr(args, other):
                hint = " Use --ignore for that column." * (other == "source")
                parser.error(f"--{other.replace('_', '-')} does not apply with --{option}.{hint}")
    if getattr(args, "file", "") is None:
        for option, least in _LISTS.items():
            if len(names := getattr(args, option) or []) > least and Path(names[-1]).exists():
                args.file = Path(names.pop())
                return args
        parser.error(f"name an existing file: sklnoise {args.command} FILE --target COL")
    return args


def build_parser() -> argparse.ArgumentParser:
    """Return the parser. A command NAME is run by `sklnoise.cli.commands.NAME.run`."""
    parser = argparse.ArgumentParser(
        prog="sklnoise", description="Find and correct wrong labels in a table.", epilog=_EXIT_CODES
    )
    parser.add_argument("--version", action="version", version=f"sklnoise {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, add_arguments in (
        ("audit", "list the labels that are probably wrong, and change nothing", _add_audit),
        ("review", "decide on the suspects in a browser, while the cleaner learns", _add_review),
        ("clean", "write a copy of a file with the wrong labels fixed", _add_clean),
        ("compare", "test whether cleaning gives a better model", _add_compare),
        ("demo", "plant errors in a real table and clean it", _add_demo),
    ):
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=description)
        add_arguments(command)
        command.add_argument(
            "--seed", type=_number(int, 0, 2**32 - 1), default=0, metavar="N", help="default: 0"
        )
        if name != "review":
            command.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def _add_audit(parser: argparse.ArgumentParser) -> None:
    _add_table(parser)
    _add_cleaner(parser)
    _add_decisions(parser, applied=False)
    add = parser.add_argument_group("output").add_argument
    add("-o", "--sheet", type=Path, help="write the suspects to this .csv or .xlsx, for review")
    add("--report", type=Path, metavar="PAGE", help="write the report to this HTML page")
    add("--top", type=_number(int, 1), metavar="N", help="list N suspects, flagged or not")
    add(
        "--fail-above",
        type=_number(float, 0, 1),
        metavar="SHARE",
        help="exit with 6 if more than this share of the labels is flagged, such as 0.05",
    )


def _add_review(parser: argparse.ArgumentParser) -> None:
    _add_table(parser)
    _add_cleaner(parser)
    _add_decisions(parser, applied=True)
    add = parser.add_argument_group("output").add_argument
    add("--sheet", type=Path, help="the .csv that keeps the decisions (default: FILE.review.csv)")
    add("-o", "--output", type=Path, metavar="OUT", help="the cleaned copy (default: FILE.cleaned)")
    add("--unify-spelling", action="store_true", help="write each label in its commonest spelling")
    add = parser.add_argument_group("page").add_argument
    add("--no-browser", action="store_true", help="print the address, and do not open it")
    add("--port", type=_number(int, 0, 65535), default=0, metavar="N", help="default: a free one")
    parser.set_defaults(report=None)


def _add_clean(parser: argparse.ArgumentParser) -> None:
    _add_table(parser)
    _add_cleaner(parser)
    _add_decisions(parser, applied=True)
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="the cleaned copy")
    add("--report", type=Path, metavar="PAGE", help="also write the report to this HTML page")
    add("--unify-spelling", action="store_true", help="write each label in its commonest spelling")
    add = parser.add_argument_group("when FILE is a folder of Parquet files").add_argument
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster (default: local threads)")
    add("--sample-rows", type=_number(int, 1), metavar="N", help="rows to fit on (default: 100000)")


def _add_compare(parser: argparse.ArgumentParser) -> None:
    _add_table(parser, annotators=False)
    _add_cleaner(parser, several=True)
    add = parser.add_argument_group("comparison").add_argument
    add("--model", choices=MODELS, default="boosting", help="the classifier (default: boosting)")
    add("--scoring", metavar="NAME", help="a scikit-learn scorer (default: accuracy, or f1_micro)")
    add("--folds", type=_number(int, 2), default=5, metavar="N", help="default: 5")
    add("--repeats", type=_number(int, 1), default=2, metavar="N", help="default: 2")
    add("--time", metavar="COL", help="train on earlier rows and test on later ones")


def _add_demo(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--noise",
        type=_number(float, 0, 0.8),
        default=0.2,
        metavar="SHARE",
        help="the share of training labels to make wrong (default: 0.2)",
    )
    add("--write", type=Path, metavar="FILE", help="instead, write a .csv to try the commands on")


def _add_decisions(parser: argparse.ArgumentParser, *, applied: bool) -> None:
    add = parser.add_argument_group("decisions").add_argument
    add(
        "--reviewed",
        type=Path,
        action="append",
        default=[],
        metavar="SHEET",
        help="a review sheet, whose decisions stand and teach the cleaner; repeat it for several. "
        "For a folder, the column that holds the answers",
    )
    if applied:
        add("--only-reviewed", action="store_true", help="change nothing but what was decided")


def _add_table(parser: argparse.ArgumentParser, *, annotators: bool = True) -> None:
    file = parser.add_argument("file", type=Path, metavar="FILE", help="CSV, Parquet, xlsx, jsonl")
    parser.set_defaults(annotators=None, reference=None)
    file.required = False  # `parse_arguments` looks for it further
    names: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "COL"}
    columns = parser.add_argument_group("columns")
    add = columns.add_argument
    one_of = columns.add_mutually_exclusive_group(required=True).add_argument
    one_of("-t", "--target", **names, help="the labels; or several 0/1 tag columns")
    if annotators:
        one_of("--annotators", **names, help="a column of answers for each annotator, with gaps")
    add("--kind", choices=KINDS, help="what the target holds (default: inferred)")
    add("--order", nargs="+", metavar="GRADE", help="the target's grades, from lowest to highest")
    add("--tags", metavar="SEP", help="the target holds tags divided by SEP ('none': it does not)")
    add("--groups", metavar="COL", help="rows of one group do not vouch for each other")
    add("--source", metavar="COL", help="where each label came from: a person, branch or date")
    add("--ignore", **names, default=[], help="columns not to use as features")
    add(
        "--blank",
        nargs="*",
        metavar="TEXT",
        help="what marks a row as unlabelled, besides an empty cell (default: NA n/a ? null ...)",
    )
    add = parser.add_argument_group("reading").add_argument
    add("--no-header", action="store_true", help="the columns have no names: use 0, 1, 2, ...")
    add("--separator", metavar="CHAR", help="between fields, or 'tab' (default: found in FILE)")
    add("--encoding", default="utf-8", metavar="NAME", help="such as cp1252 (default: utf-8)")
    add("--worksheet", metavar="NAME", help="in a workbook (default: the one with the target)")


def _add_cleaner(parser: argparse.ArgumentParser, *, several: bool = False) -> None:
    add = parser.add_argument_group("cleaner").add_argument
    if several:
        add("--method", choices=METHODS, nargs="+", help="default: all that are quick and apply")
    else:
        add("--reference", type=Path, metavar="TABLE", help="learn from this table, and judge FILE")
        add("--method", choices=METHODS, default="default", help="the default suits the target")
    add(
        "--action",
        choices=(*["auto"] * several, "relabel", "drop", "weight", "soft"),
        default=None if several else "relabel",
        help="what cleaning does; soft also gives each class a probability"
        + " (default: relabel)" * (not several),
    )
    add(
        "--threshold",
        type=_number(float, 0, 1),
        metavar="P",
        help="flag a label that is wrong with a probability above P (default: 0.5)",
    )
    add(
        "--noise-rate",
        type=_number(float, 0, 1),
        metavar="SHARE",
        help="your rough belief about the share of wrong labels, such as 0.1; a prior, not a quota",
    )
    add("--candidates", action="store_true", help="tags may be false, but none is missing")
    add("--jobs", type=_number(int, 1), default=-1, metavar="N", help="threads (default: all)")


def _number(kind: type, low: float, high: float = float("inf")) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not low <= (value := kind(text)) <= high:
            bounds = f"at least {low}" if high == float("inf") else f"from {low} to {high}"
            raise argparse.ArgumentTypeError(f"must be {bounds}, not {text}")
        return value

    return number
