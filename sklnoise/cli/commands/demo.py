"""`sklnoise demo`: plant errors in a real table, clean it, and measure what that did."""

import shlex
from argparse import Namespace
from typing import Any

from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

from sklnoise import CPRC, LabelCleaner
from sklnoise._core.errors import OptionError, OutputError
from sklnoise.cli.console import print_json, working
from sklnoise.cli.exit_codes import Exit
from sklnoise.cli.sample import N_PETS, sample_table
from sklnoise.noise import flip_uniform

_MODELS = {"1-NN": KNeighborsClassifier(1), "logistic": LogisticRegression(max_iter=1000)}


def run(args: Namespace) -> Exit:
    """Clean scikit-learn's handwritten digits with each cleaner."""
    if args.write:
        return _write_sample(args)
    X, y = load_digits(return_X_y=True)
    X, X_test, y_true, y_test = train_test_split(
        X / 16, y, test_size=0.3, stratify=y, random_state=args.seed
    )
    given = flip_uniform(y_true, args.noise, random_state=args.seed)
    planted = given != y_true

    def measure(labels: Any) -> dict[str, Any]:
        return {
            "changed": int((labels != given).sum()),
            "errors_found": int((labels != given)[planted].sum()),
            "errors_left": int((labels != y_true).sum()),
            "test_accuracy": {
                name: model.fit(X, labels).score(X_test, y_test) for name, model in _MODELS.items()
            },
        }

    with working("Cleaning (the first run also compiles)"):
        results = {"no cleaning": measure(given)}
        for cleaner in (LabelCleaner(random_state=args.seed, verbose=False), CPRC()):
            results[type(cleaner).__name__] = measure(cleaner.fit(X, given).labels_)

    if args.json:
        print_json({"n_train": len(X), "n_planted": int(planted.sum()), "results": results})
        return Exit.DONE
    print(
        f"Handwritten digits, from scikit-learn: {planted.sum()} of {len(X):,} training labels "
        f"were made wrong.\nAccuracy is on {len(X_test)} other rows, with their true labels.\n"
    )
    accuracies = (f"{name} accuracy" for name in _MODELS)
    print(_line("", "changed", "errors found", "errors left", *accuracies))
    for name, result in results.items():
        *counts, accuracy = result.values()
        print(_line(name, *counts, *(f"{share:.1%}" for share in accuracy.values())))
    print("\nNext, on a table of your own: sklnoise audit FILE --target COLUMN --report page.html")
    return Exit.DONE


def _write_sample(args: Namespace) -> Exit:
    path, (text, n_wrong) = args.write, sample_table(args.seed)
    if path.suffix.lower() != ".csv":
        raise OptionError(f"The sample is a CSV file. Name it {path.stem}.csv.")
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror}. Choose another name.") from error
    if args.json:
        print_json({"file": str(path), "n_rows": N_PETS, "n_planted": n_wrong})
    else:
        print(f"Wrote {path}: {N_PETS} made-up pets, {n_wrong} of them with a wrong kind.")
        print(f"Next: sklnoise audit {shlex.quote(str(path))} --target kind")
    return Exit.DONE


def _line(name: str, *cells: Any) -> str:
    widths = (8, 14, 13, 15, 19)
    return f"{name:12}" + "".join(f"{c:>{width}}" for c, width in zip(cells, widths, strict=True))
