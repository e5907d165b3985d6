import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

from sklnoise import LabelCleaner
from sklnoise._models.learners.text import text_learners
from sklnoise._models.learners.training import Training
from sklnoise.noise import flip_uniform

LETTERS = list("abcdefghijklmnopqrstuvwxyz")


def products(n_rows):
    """Return a brand and a noun of the class, with a tenth of the letters mistyped."""
    rng = np.random.default_rng(0)
    words, true = rng.choice(LETTERS, (160, 7)), rng.integers(4, size=n_rows)
    spelt = words[np.c_[rng.integers(60, 160, n_rows), 15 * true + rng.integers(15, size=n_rows)]]
    typed = np.where(rng.random(spelt.shape) < 0.1, rng.choice(LETTERS, spelt.shape), spelt)
    return [" ".join(map("".join, row)) for row in typed], true


def test_misspelt_text_ranks_errors_as_well_as_character_ngrams_do():
    texts, true = products(800)
    y = flip_uniform(true, 0.15, random_state=0)
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5)).fit_transform(texts)
    weak_penalty = {"sample_weight": np.full(len(y), 10)}
    proba = cross_val_predict(
        LogisticRegression(), grams, y, params=weak_penalty, method="predict_proba"
    )
    peer = LabelCleaner(estimator="precomputed").fit(proba, y)
    frame = pd.DataFrame({"name": texts})
    ours = LabelCleaner().fit(frame, y)
    found = [average_precision_score(y != true, each.noise_score_) for each in (ours, peer)]
    assert found[0] >= found[1] > 0.8


def test_a_fitted_row_is_checked_as_it_was_scored():
    texts, true = products(300)
    frame, y = pd.DataFrame({"name": texts}), flip_uniform(true, 0.15, random_state=0)
    # Without groups, a fit also compares the labels of near copies, which a check cannot.
    cleaner = LabelCleaner().fit(frame, y, groups=np.arange(300))
    checked = cleaner.check(frame, y, adapt=False).noise_score
    np.testing.assert_allclose(checked, cleaner.noise_score_, atol=1e-4)


@pytest.mark.parametrize("which", [0, 1])
def test_a_text_learner_cannot_recall_the_labels_of_the_fold_that_it_scores(which):
    texts = np.array([f"{text} {text}" for text in products(600)[0]], object)[:, None]
    y = np.random.default_rng(1).integers(2, size=600)
    targets, weights = np.eye(2, dtype=np.float32)[y], np.ones(600, np.float32)
    training = Training(targets, weights, np.arange(600) // 100, 6, multilabel=False)
    right = text_learners(texts, training, 1)[which].score(texts, 0)[0].argmax(axis=1) == y
    assert right[:100].mean() < 0.62 < 0.85 < right[100:].mean()


def test_tags_are_judged_by_text_too():
    texts, true = products(800)
    tags = np.c_[true == 0, true < 2, true % 2].astype(int)
    wrong = np.random.default_rng(0).random(tags.shape) < 0.05
    scores = LabelCleaner().fit(pd.DataFrame({"name": texts}), tags ^ wrong).noise_score_
    assert average_precision_score(wrong.ravel(), scores.ravel()) > 0.7


def test_text_in_which_no_word_repeats_is_harmless():
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    names = ["".join(rng.choice(LETTERS, 20)) for _ in y]
    frame = pd.DataFrame({"size": 8 * y + rng.normal(size=60), "name": names})
    assert not LabelCleaner().fit(frame, y).noise_mask_.any()
