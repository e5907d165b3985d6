"""Fit the learners on a table, and collect their opinions on any rows."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sklnoise._core.data import Features
from sklnoise._core.grouping import rows_by_code
from sklnoise._core.progress import Advance
from sklnoise._core.threads import map_threads, row_blocks
from sklnoise._models.folds import FoldFinder
from sklnoise._models.learners.built_in import BuiltInLearners
from sklnoise._models.learners.text import text_learners
from sklnoise._models.learners.training import Training
from sklnoise._models.learners.user import UserClassifier
from sklnoise._models.levels import Labelling, Levels, OwnLabels, columns_of_levels, keys_of
from sklnoise._models.preparation import Preparation
from sklnoise._models.stack import opinions_of

_BLOCK_CELLS = 250_000
_MAX_BLOCK_ROWS = 2048
_SCREENED_ROWS = 20_000


class Block(NamedTuple):
    rows: np.ndarray
    fold: int


def blocks_of(rows: np.ndarray, folds: np.ndarray, n_classes: int) -> list[Block]:
    """Cut `rows` into blocks that each lie in one fold."""
    size = min(_BLOCK_CELLS // n_classes, _MAX_BLOCK_ROWS)
    return [
        Block(rows[own[part]], fold)
        for fold, own in enumerate(rows_by_code(folds[rows]))
        for part in row_blocks(len(own), size)
    ]


class Ensemble:
    """The built-in learners and the caller's, and the fold in which each training row lies."""

    def __init__(
        self,
        features: Features,
        prepared: Preparation,
        training: Training,
        estimators: Sequence[Any],
        class_names: np.ndarray | None,
        rng: np.random.Generator,
        n_jobs: int | None,
        advance: Advance,
    ) -> None:
        standardiser, layout = prepared.standardiser, prepared.layout
        rows = layout.training_rows
        self.standardiser, self.finder = standardiser, FoldFinder(standardiser, layout)
        X = standardiser.transform(features.numbers, n_jobs, rows)
        strings = features.strings
        categories = None if strings is None else standardiser.follow(strings.categories(), -1)
        self.built_in = BuiltInLearners(X, training, rng, n_jobs, advance, categories)
        self.coarseness = self.built_in.viewer.coarseness
        self.text_models = []
        if strings is not None:
            self.text_models = text_learners(strings.texts[rows], training, n_jobs)
        self.own_labels = self._find_own_labels(features, rows, X, training, n_jobs)
        self.user_models = []
        for estimator in estimators:
            seed = int(rng.integers(2**31))
            model = UserClassifier(features, rows, training, estimator, class_names, seed)
            self.user_models.append(model)
            advance()

    def folds_of(self, features: Features, n_jobs: int | None) -> np.ndarray:
        return self.finder.folds_of(features.numbers, n_jobs)

    def opinions(self, features: Features, block: Block) -> list[np.ndarray]:
        """Return (n_rows, n_classes) opinions from models that never saw the block's fold."""
        X = self.standardiser.transform(features.numbers[block.rows])
        opinions = self._built_in_opinions(features, block, X)
        built_in = opinions.copy()
        for user_model in self.user_models:
            opinion = user_model.score(features, block.rows, block.fold)
            if features.misleading is not None and user_model.reads_raw_cells:
                abstains = features.misleading[block.rows, None]
                opinion = np.where(abstains, np.mean(built_in, axis=0), opinion)
            opinions.append(opinion)
        if self.own_labels is None:
            return opinions
        return self.own_labels.apply(opinions, features, block.rows, block.fold)

    def _built_in_opinions(self, features: Features, block: Block, X: Any) -> list[np.ndarray]:
        opinions = self.built_in.score(X, block.fold)
        for model in self.text_models:
            assert features.strings is not None
            opinions += model.score(features.strings.texts[block.rows], block.fold)
        return opinions

    def _find_own_labels(
        self, features: Features, rows: np.ndarray, X: Any, training: Training, n_jobs: int | None
    ) -> OwnLabels | None:
        """Screen the columns against the quick learners, and confirm them against all."""
        if training.multilabel:
            return None
        screened = slice(None, None, 1 + len(rows) // _SCREENED_ROWS)
        columns = columns_of_levels(features, rows[screened])

        def mean_opinion(block: Block, quick: bool) -> np.ndarray:
            if quick:
                return np.mean(self.built_in.score(X[block.rows], block.fold, quick=True), axis=0)
            in_table = Block(rows[block.rows], block.fold)
            return np.mean(self._built_in_opinions(features, in_table, X[block.rows]), axis=0)

        for part, quick in ((screened, True), (slice(None), False)):
            if not columns:
                return None
            blocks = blocks_of(
                np.arange(len(rows))[part], training.folds, training.targets.shape[1]
            )
            scores = np.concatenate(map_threads(partial(mean_opinion, quick=quick), blocks, n_jobs))
            labelling = Labelling.of(training.take(part), scores)
            found = {at: Levels(keys_of(features, rows[part], at), labelling) for at in columns}
            columns = [at for at in columns if found[at].have_own_labels()]
        return OwnLabels({at: found[at] for at in columns}, training) if columns else None


class GivenProbabilities:
    """Stands in for an ensemble when X holds out-of-fold probabilities."""

    coarseness = 0.0

    def __init__(self, class_order: np.ndarray | None) -> None:
        """`class_order` is None for tags."""
        self.class_order = class_order

    def folds_of(self, features: Features, n_jobs: int | None) -> np.ndarray:
        return np.zeros(len(features.numbers), np.intp)

    def opinions(self, features: Features, block: Block) -> list[np.ndarray]:
        proba = features.numbers[block.rows].astype(np.float32)
        if self.class_order is None:
            return [proba]
        return [opinion.T for opinion in opinions_of(proba[:, self.class_order].T)]
