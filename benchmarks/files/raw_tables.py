"""Plant errors in eight real, messy files, and count what `sklnoise clean` leaves.

python -m benchmarks.files.raw_tables
"""

import contextlib
import csv
import io
import json
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks import harness
from sklnoise.cli import main as sklnoise
from sklnoise.noise import flip_uniform

NOISE, SEEDS = 0.1, range(3)
VERDICTS = {"can be trusted": " (trust)", "Check the": " (check)", "Cannot tell": " (cannot tell)"}


class RawFile(NamedTuple):
    name: str
    target: str
    separator: str = ","
    has_header: bool = True


FILES = (
    RawFile("adult-test", "14", has_header=False),
    RawFile("bank-additional", "y", ";"),
    RawFile("horse-colic", "23", has_header=False),
    RawFile("penguins_raw", "Species"),
    RawFile("telco_churn", "Churn"),
    RawFile("titanic", "Survived"),
    RawFile("winequality-red", "quality", ";"),
    RawFile("wisc_bc_data", "diagnosis"),
)


def read_cells(path: Path, file: RawFile) -> np.ndarray:
    with path.open(newline="", encoding="utf-8") as text:
        return np.array(list(filter(None, csv.reader(text, delimiter=file.separator))), object)


def label_cells(cells: np.ndarray, file: RawFile) -> tuple[slice, int]:
    column = list(cells[0]).index(file.target) if file.has_header else int(file.target)
    return slice(int(file.has_header), None), column


def clean(path: Path, file: RawFile, folder: Path, method: str) -> tuple[np.ndarray, Any]:
    """Return the cleaned labels and the verdict, having checked that no other cell changed."""
    arguments = ["clean", str(path), "--target", file.target, "-o", str(folder / "out.csv")]
    arguments += ["--method", method, "--jobs", "1", "--json"]
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        if sklnoise(arguments + ["--no-header"] * (not file.has_header)):
            raise SystemExit(f"{file.name} was refused.")
    before, after = read_cells(path, file), read_cells(folder / "out.csv", file)
    labels = label_cells(before, file)
    before[labels] = after[labels]
    if not np.array_equal(before, after):
        raise SystemExit(f"{file.name} changed outside its labels.")
    return after[labels], json.loads(printed.getvalue())["verdict"]


def measure(file: RawFile, folder: Path) -> dict[str, Any]:
    original = harness.data_path(f"raw/{file.name}.csv")
    cells = read_cells(original, file)
    labels, noisy = label_cells(cells, file), folder / "noisy.csv"
    true = cells[labels].copy()
    left, cprc_left, verdicts = [], [], []
    for seed in SEEDS:
        cells[labels] = flip_uniform(true, NOISE, random_state=seed)
        with noisy.open("w", newline="", encoding="utf-8") as text:
            csv.writer(text, delimiter=file.separator).writerows(cells)
        cleaned, verdict = clean(noisy, file, folder, "default")
        left.append((cleaned != true).sum())
        verdicts.append(next((VERDICTS[start] for start in VERDICTS if start in verdict), ""))
        cprc_left.append((clean(noisy, file, folder, "cprc")[0] != true).sum())
    return {
        "File": file.name,
        "Rows": f"{len(true):,}",
        "Errors planted": f"{(cells[labels] != true).sum():,}",
        "Left by the default, for each seed": "; ".join(
            map("{:,}{}".format, left, verdicts, strict=True)
        ),
        "Left by CPRC, mean": f"{np.mean(cprc_left):,.0f}",
        "Changed by the default with none planted": (
            clean(original, file, folder, "default")[0] != true
        ).sum(),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        harness.publish("raw-tables", [measure(file, Path(folder)) for file in FILES])


if __name__ == "__main__":
    main()
