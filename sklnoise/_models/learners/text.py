"""Linear models of free text: one of its words, and one of its character n-grams."""

import numpy as np
from scipy import sparse

from sklnoise._core.encoding.terms import Characters, Vocabulary, Words
from sklnoise._models.learners.training import Training
from sklnoise._models.learners.wide import WideRidge

_MAX_TRAINING_CHARACTERS = 2_000_000
_MAX_COEFFICIENTS = 1_000_000
_N_MODELS = 6
# Words that are spelt well say most, and characters survive misspelling: the stack weighs them.
_TERMS_AND_LENGTHS = ((Words(with_pairs=True), 5000), (Characters(2, 4), 1000))


class TextRidge:
    """Ridge regression on the TF-IDF of the first `length` characters of each text."""

    def __init__(
        self,
        texts: np.ndarray,
        training: Training,
        terms: Words | Characters,
        length: int,
        n_jobs: int | None,
    ) -> None:
        """`texts` holds strings, in a column for each free-text column of the table."""
        self.length = length
        n_characters = sum(min(len(text), length) for text in texts.flat)
        rows = slice(None, None, 1 + n_characters // _MAX_TRAINING_CHARACTERS)
        texts, training = texts[rows], training.take(rows)
        max_terms = _MAX_COEFFICIENTS // (training.targets.shape[1] * texts.shape[1])
        self.vocabularies = [
            Vocabulary.fit(column, terms, max_terms, min_uses=2) for column in self._cut(texts)
        ]
        self.ridge = WideRidge(self._weigh(texts), training, _N_MODELS, n_jobs)

    def score(self, X: np.ndarray, fold: int) -> list[np.ndarray]:
        return self.ridge.score(self._weigh(X), fold)

    def _cut(self, texts: np.ndarray) -> list[list[str]]:
        return [[text[: self.length] for text in column] for column in texts.T]

    def _weigh(self, texts: np.ndarray) -> sparse.csr_array:
        blocks = map(Vocabulary.weigh, self.vocabularies, self._cut(texts), strict=True)
        return sparse.hstack(list(blocks), format="csr")


def text_learners(texts: np.ndarray, training: Training, n_jobs: int | None) -> list[TextRidge]:
    """Fit the learners of free text, if the table has any."""
    if not texts.shape[1]:
        return []
    return [TextRidge(texts, training, terms, n, n_jobs) for terms, n in _TERMS_AND_LENGTHS]
