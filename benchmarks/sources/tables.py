"""Tables labelled by six planted sources, and tables labelled by real crowds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.harness import data_path, load
from benchmarks.tables.cases import Case, folder_tables
from benchmarks.tables.training import cut
from sklnoise.noise import flip_uniform


class Crowd(NamedTuple):
    table: str
    X: pd.DataFrame
    true: np.ndarray
    answers: pd.DataFrame
    """Class codes, with NaN for no answer."""

    def thinned(self, most: int | None) -> Crowd:
        """Keep at most this many of each row's answers, at random."""
        draws = np.random.default_rng(0).random(self.answers.shape)
        ranks = np.where(self.answers.notna(), draws, 2).argsort().argsort()
        kept = self.answers.where(ranks < (most or ranks.size))
        return self._replace(answers=kept.dropna(axis=1, how="all"))


def source_cases(n_rows: int = 1500) -> Iterator[tuple[Case, np.ndarray]]:
    """Yield each case with its rows' sources. All err on 2%, and source 0 may do worse."""
    for seed, (name, X, y) in enumerate(folder_tables()):
        X, y = cut(X, y, n_rows, seed)
        rng, n_classes = np.random.default_rng(seed), y.max() + 1
        who, usual = rng.integers(6, size=len(y)), flip_uniform(y, 0.02, random_state=seed)
        slips = rng.integers(1, n_classes, len(y)) * (rng.random(len(y)) < 0.5)
        worst = {"fair": usual, "careless": y + slips, "miscoding": usual + 1}
        for noise, labels in worst.items():
            yield Case(name, noise, X, y, np.where(who == 0, labels % n_classes, usual)), who


def crowds() -> Iterator[Crowd]:
    """Yield the eleven tables that have each annotator's classes."""
    for name in ("income94", "leaves", "music_genre"):
        data = load(f"realnoise/{name}")
        X, answers = (pd.DataFrame(data[key].astype(float)) for key in ("X", "annotations"))
        yield Crowd(name, X.add_prefix("x"), data["y_true"], answers.where(answers >= 0))
    for path in sorted(data_path("annotators").glob("*.csv.gz")):
        if "numeric" not in path.name:
            frame = pd.read_csv(path)
            true, classes = pd.factorize(frame.pop("true"), sort=True)
            given = frame.filter(like="annotator_")
            codes = given.apply(classes.get_indexer).where(given.notna())
            yield Crowd(path.name.split(".")[0], frame.drop(columns=given.columns), true, codes)
