"""`sklnoise compare`: does cleaning this file give a better model?"""

from argparse import Namespace
from typing import Any

import numpy as np
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import get_scorer_names
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from sklnoise._core.data import Features, Target
from sklnoise._core.data.rows import read_groups
from sklnoise._core.data.sources import Sources
from sklnoise._core.encoding import TableEncoder
from sklnoise._core.encoding.columns import Dates, Numbers
from sklnoise._core.encoding.kinds import read_kinds
from sklnoise._core.errors import InputError, OptionError
from sklnoise._core.names import find_column, suggest
from sklnoise._core.reasons.explainer import scale_features
from sklnoise.cli.console import print_json, working
from sklnoise.cli.exit_codes import Exit
from sklnoise.cli.job import Job, make_cleaner, set_known
from sklnoise.review import compare_cleaning

_RIVALS = {"classes": ["cprc"], "tags": ["pmlni"]}
_MODELS = {
    "boosting": (HistGradientBoostingClassifier, HistGradientBoostingRegressor),
    "forest": (RandomForestClassifier, RandomForestRegressor),
    "logistic": (LogisticRegression, Ridge),
    "tree": (DecisionTreeClassifier, DecisionTreeRegressor),
    "neighbors": (KNeighborsClassifier, KNeighborsRegressor),
}


def run(args: Namespace) -> Exit:
    """Compare cleaners on `args.file`."""
    if args.scoring and args.scoring not in get_scorer_names():
        hint = suggest(args.scoring, get_scorer_names())
        raise OptionError(f"There is no scorer {args.scoring!r}. {hint}")
    job = Job.load(args, set_aside=[] if args.time is None else [args.time])
    target, columns = job.target, job.columns
    methods = args.method or ["default", *_RIVALS.get(target.kind, ())]
    strict = len(methods) == 1
    cleaners = {each: make_cleaner(each, args, target.kind, strict=strict) for each in methods}
    for cleaner in cleaners.values():
        set_known(cleaner, verbose=False, kind=target.kind)
    facts: dict[str, Any] = {}
    if columns.groups is not None:
        facts["groups"] = read_groups(columns.groups, target.n_rows, target.rows)
    if columns.sources is not None:
        facts["sources"] = Sources.of(columns.sources.take(target.rows)).codes
    if args.time is not None:
        facts["time"] = _read_times(job, args.time)

    with working("Cross-validating"):
        table, encoder = columns.features.take(target.rows), TableEncoder()
        X = encoder.fit_transform(table, target.key_columns())
        if args.model in ("logistic", "neighbors"):
            X = scale_features(Features(X, table, encoder))
        comparison = compare_cleaning(
            _make_model(args, target),
            X,
            target.codes.astype(int if len(target.names) else float),
            cleaners=cleaners,
            scoring=args.scoring,
            cv=args.folds,
            n_repeats=args.repeats,
            random_state=args.seed,
            **facts,
        )
    ignored, notes = encoder.ignored_columns_, [*job.notes, *target.notes]
    if not len(target.names):
        score = args.scoring or "neg_mean_absolute_error"
        notes.append(f"The target was read as numbers, and the score is {score}.")
    if args.json:
        print_json(comparison.to_dict() | {"ignored_columns": ignored, "notes": notes})
    else:
        left_out = [f"Left out {name!r} ({why})." for name, why in ignored.items()]
        print(comparison, *left_out, *notes, sep="\n")
    return Exit.DONE


def _make_model(args: Namespace, target: Target) -> Any:
    classifier, regressor = _MODELS[args.model]
    model = (classifier if len(target.names) else regressor)()
    settings = {"random_state": args.seed, "early_stopping": False}
    settings |= {"forest": {"n_jobs": args.jobs}, "logistic": {"max_iter": 1000}}.get(
        args.model, {}
    )
    set_known(model, **settings)
    one_output_only = args.model in ("boosting", "logistic")
    return OneVsRestClassifier(model) if target.has_parts and one_output_only else model


def _read_times(job: Job, name: str) -> np.ndarray:
    table = job.source.table
    [reading] = read_kinds(table.select([find_column(table.names, name)]).take(job.target.rows))
    if isinstance(reading.encoder, Numbers | Dates) and reading.encoder.width:
        times = reading.encoder.encode(reading.values)[:, 0]
        if not np.isnan(times).any():
            return times
    raise InputError(
        f"--time needs a number or a date such as 2024-12-31 in every labelled row of {name!r}."
    )
